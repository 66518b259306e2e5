"""A private Docker engine: its own data, socket and containerd namespace, and no networking."""

import ctypes
import hashlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from knowngood.system import folders
from knowngood.system.engine import apt, programs
from knowngood.system.engine.owner import start_time
from knowngood.system.errors import HostError

_WAIT_SECONDS = 120
_MNT_DETACH = 2
_CANNOT_HOLD_LAYERS = ("overlay", "nfs", "cifs", "lustre", "gpfs", "beegfs", "9p", "fuse")
_OCTAL = re.compile(rb"\\([0-7]{3})")


@dataclass(frozen=True)
class Daemon:
    folder: Path
    unpacked: Path | None = None
    """Docker packages to run instead of our own."""
    containerd_store: bool = True

    @property
    def name(self) -> str:
        return "knowngood-" + hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:8]

    @property
    def runtime(self) -> Path:
        """Apart from `folder`, which may be deep: a socket's path is limited to 107 bytes."""
        return Path("/run") / self.name

    @property
    def socket(self) -> Path:
        return self.runtime / "docker.sock"

    @property
    def host(self) -> str:
        return f"unix://{self.socket}"

    @property
    def log(self) -> Path:
        return self.folder / "dockerd.log"

    def pid(self) -> int | None:
        """The running daemon's. A stale file, whose PID another process now has, gives None."""
        with suppress(OSError, ValueError):
            pid, started = (self.runtime / "started").read_text().split()
            if start_time(int(pid)) == started:
                return int(pid)
        return None

    def start(self) -> None:
        """Return once it answers. It outlives this process, until `stop`."""
        if os.geteuid() != 0:
            raise HostError("Only root can start a private engine.")
        with apt.locked(self.name):
            if self.pid() is None:
                self._launch()
            deadline = time.monotonic() + _WAIT_SECONDS
            while not self._answers():
                if self.pid() is None or time.monotonic() > deadline:
                    self.stop()
                    ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
                    raise HostError(f"The private engine did not start. {self.log} ends:\n{ending}")
                time.sleep(0.1)

    def stop(self) -> bool:
        """Stop it and its containers; its images stay. False if it was not running."""
        pid = self.pid()
        if pid is None:
            return False
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + _WAIT_SECONDS
        while self.pid() and time.monotonic() < deadline:
            time.sleep(0.05)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        remove_mounted(self.runtime)
        return True

    def destroy(self) -> None:
        """Stop it and delete everything that it holds."""
        self.stop()
        remove_mounted(self.runtime)
        remove_mounted(self.folder)

    def _launch(self) -> None:
        _check_file_system(self.folder)
        if not shutil.which("runc", path=_path()):
            apt.install("runc")
        path = _path(*programs.search_path(self.unpacked or programs.install()))
        self.folder.mkdir(parents=True, exist_ok=True)
        self.runtime.mkdir(exist_ok=True)
        (self.runtime / "docker.pid").unlink(missing_ok=True)
        settings = self.folder / "daemon.json"
        settings.write_text(json.dumps(self.settings(), indent=2))
        with self.log.open("wb") as log:
            process = subprocess.Popen(
                ["dockerd", "--config-file", settings],
                env={**os.environ, "PATH": path},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.runtime / "started").write_text(f"{process.pid} {start_time(process.pid)}")

    def settings(self) -> dict[str, object]:
        settings: dict[str, object] = {
            "hosts": [self.host],
            "data-root": str(self.folder / "data"),
            "exec-root": str(self.runtime / "exec"),
            "pidfile": str(self.runtime / "docker.pid"),
            "containerd-namespace": self.name,
            "containerd-plugins-namespace": f"{self.name}-plugins",
            **dict.fromkeys(("iptables", "ip6tables", "ip-forward", "ip-masq"), False),
        }
        # "none" makes dockerd delete docker0, so another engine's bridge is left as it is.
        if "docker0" not in (name for _, name in socket.if_nameindex()):
            settings["bridge"] = "none"
        if self.containerd_store:
            settings["features"] = {"containerd-snapshotter": True}
        return settings

    def _answers(self) -> bool:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(str(self.socket))
            connection.sendall(b"GET /_ping HTTP/1.0\r\n\r\n")
            return b" 200 " in connection.recv(64)
        return False


def private() -> Daemon:
    """The engine that `./dev run` starts for a user who has none."""
    return Daemon(folders.data() / "engine")


def _path(*first: Path) -> str:
    return os.pathsep.join([*map(str, first), *os.get_exec_path(), "/usr/sbin", "/sbin"])


def remove_mounted(folder: Path) -> None:
    """Delete a folder, first detaching what an engine left mounted inside it."""
    for point, _ in reversed(_mounts()):
        if point.is_relative_to(folder):
            ctypes.CDLL(None).umount2(bytes(point), _MNT_DETACH)  # A bare Debian has no `umount`.
    shutil.rmtree(folder, ignore_errors=True)


def _check_file_system(folder: Path) -> None:
    kinds = dict(_mounts())
    kind = next((kinds[path] for path in (folder, *folder.parents) if path in kinds), "")
    if kind.startswith(_CANNOT_HOLD_LAYERS):
        raise HostError(
            f"An engine cannot keep its layers in {folder}, which is on {kind}. "
            "Set KNOWNGOOD_HOME to a folder on a local disk."
        )


def _mounts() -> list[tuple[Path, str]]:
    """Each mount point, with its kind of file system."""
    rows = (line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines())
    return [(Path(os.fsdecode(_OCTAL.sub(_unescape, row[1]))), row[2].decode()) for row in rows]


def _unescape(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)])
