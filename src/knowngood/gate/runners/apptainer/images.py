"""Images as Apptainer needs them: one file per digest."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from knowngood.system.errors import HostError
from knowngood.system.registry import credentials
from knowngood.system.registry.addresses import Address, is_loopback

_KEPT_DAYS = 30
_CONVERSION_SECONDS = 4 * 3600


@dataclass(frozen=True)
class Images:
    """Converted on the submitting machine: no GPU waits for it, and no node needs credentials."""

    folder: Path
    plain_http: bool = False

    def source(self, reference: str) -> list[str]:
        """The arguments with which Apptainer reads the image from its registry."""
        is_plain = self.plain_http or is_loopback(reference)
        return [*["--no-https"] * is_plain, f"docker://{reference}"]

    def fetch(self, reference: str, say: Callable[[str], None], stop: Event) -> Path:
        """The image's file. If `stop` is set meanwhile, it may not exist."""
        path = self.folder / f"{reference.rpartition(':')[2]}.sif"
        while not stop.is_set():
            with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0.5):
                if not path.exists():
                    self._drop_unused()
                    say(f"converting {reference} for Apptainer, once")
                    self._convert(reference, path, stop)
                with suppress(OSError):  # it may be a colleague's
                    os.utime(path)
                break
        return path

    def _drop_unused(self) -> None:
        for path in (*self.folder.glob("*.sif"), *self.folder.glob("*.partial")):
            seconds = _KEPT_DAYS * 86400 if path.suffix == ".sif" else _CONVERSION_SECONDS
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - seconds:
                    path.unlink()

    def _convert(self, reference: str, path: Path, stop: Event) -> None:
        partial = path.with_suffix(f".{os.getpid()}.partial")
        *options, source = self.source(reference)
        command = ["apptainer", "--quiet", "build", "--force", "--disable-cache"]
        command += [*_quick_compression(), *options]
        # Unpacking takes the image's whole size, and /tmp is often held in memory.
        roomy = os.environ.get("APPTAINER_TMPDIR") or os.environ.get("TMPDIR") or "/var/tmp"
        try:
            with tempfile.TemporaryDirectory(prefix="knowngood-", dir=roomy) as scratch:
                env = {**os.environ, **_login(reference), "APPTAINER_TMPDIR": scratch}
                complaint = _run([*command, str(partial), source], env, stop)
            if complaint is None:
                partial.replace(path)
            elif not stop.is_set():
                raise HostError(f"Apptainer cannot convert {reference}: {complaint}")
        finally:
            partial.unlink(missing_ok=True)


def _quick_compression() -> list[str]:
    """The default level takes several times as long. Only Apptainer 1.4 and later let us choose."""
    try:
        usage = subprocess.run(["apptainer", "build", "--help"], capture_output=True).stdout
    except FileNotFoundError as error:
        raise HostError("apptainer is not on PATH. Load its module first.") from error
    return ["--mksquashfs-args=-Xcompression-level 1"] if b"--mksquashfs-args" in usage else []


def _login(reference: str) -> dict[str, str]:
    """Unlike arguments, variables are hidden from other users."""
    login = credentials.login(Address.parse(reference))
    if login is None:
        return {}
    return {
        "APPTAINER_DOCKER_USERNAME": login.username or "<token>",
        "APPTAINER_DOCKER_PASSWORD": login.password or login.identity_token,
    }


def _run(command: list[str], env: Mapping[str, str], stop: Event) -> str | None:
    """None if it succeeds, else its last words."""
    deadline = time.monotonic() + _CONVERSION_SECONDS
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        while process.poll() is None:
            if stop.wait(0.2) or time.monotonic() > deadline:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                return "it took too long."
        log.seek(0)
        return " ".join(log.read().split())[-600:] if process.returncode else None
