"""Real engines on private sockets. Each is stopped and deleted when its block ends."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from knowngood.system.engine import connect, programs
from knowngood.system.engine.daemon import Daemon, remove_mounted
from knowngood.system.errors import HostError
from tests.support import tools

# Names the folder of the one engine that all pytest-xdist workers share.
FOLDER_VARIABLE = "KNOWNGOOD_TEST_ENGINE"
_CONTAINERS_CONF = """\
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
"""
_REGISTRIES_CONF = """\
[[registry]]
location = "127.0.0.1"
insecure = true
"""


def scratch_folder():
    """Room for an engine's images. /tmp will not do: on Debian 13 it is held in memory."""
    return Path(tempfile.mkdtemp(prefix="knowngood-test-", dir="/var/tmp"))


@contextmanager
def docker(*, old=False, folder=None):
    """A Daemon, with `.host`, `.stop()` and `.start()`: Docker 26, or with `old` Docker 20.10."""
    unpacked = None
    if old:
        tools.apt("libdevmapper1.02.1")
        unpacked = tools.unpacked("docker-20.10", "docker.io", "containerd", "tini")
    daemon = Daemon(folder or scratch_folder(), unpacked, containerd_store=not old)
    try:
        daemon.start()
        yield daemon
    finally:
        daemon.destroy()


@contextmanager
def podman(cdi=None):
    """The address of a Podman service. It finds CDI files in the folder `cdi`."""
    tools.apt("runc", "podman")
    folder = scratch_folder()
    host = f"unix://{folder}/podman.sock"
    (folder / "containers.conf").write_text(_CONTAINERS_CONF)
    (folder / "registries.conf").write_text(_REGISTRIES_CONF)
    env = {
        **os.environ,
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "CONTAINERS_REGISTRIES_CONF": str(folder / "registries.conf"),
    }
    places = [f"--{name}={folder / name}" for name in ("root", "runroot", "tmpdir")]
    command = ["podman", *places, "--storage-driver=overlay", "system", "service", "--time=0", host]
    if cdi:  # Podman 4 looks only in fixed places, so this one is changed for it alone.
        Path("/var/run/cdi").mkdir(exist_ok=True)
        bind = 'mount --bind "$0" /var/run/cdi && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", bind, cdi, *command]
    with (folder / "log").open("wb") as log:
        service = subprocess.Popen(command, env=env, stdout=log, stderr=log)
    try:
        _wait_for(host, service, folder / "log")
        yield host
    finally:
        service.terminate()
        service.wait()
        remove_mounted(folder)


def client_folder(folder):
    """Fill a folder for use as DOCKER_CONFIG, with buildx, and with `docker` in its `bin`."""
    programs.install()
    for place, name in (("bin", "docker"), ("cli-plugins", "docker-buildx")):
        (folder / place).mkdir(parents=True)
        (folder / place / name).symlink_to(programs.find(name))
    return folder


def _wait_for(host, service, log):
    deadline = time.monotonic() + 60
    while service.poll() is None and time.monotonic() < deadline:
        try:
            connect(host).api.close()
        except HostError:
            time.sleep(0.1)
        else:
            return
    raise RuntimeError(f"Podman did not start:\n{log.read_text()}")


def is_throwaway(engine):
    """Whether it is deleted whole after the tests. Removing its images singly would be slow."""
    return engine.host == Daemon(Path(os.environ[FOLDER_VARIABLE])).host
