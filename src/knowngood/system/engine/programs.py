"""Our own copy of Docker: Debian 13's, which also runs on Debian 12, unpacked in the cache.

It is the first in Debian that builds reproducibly. Unpacking rather than installing it starts no
system service, needs no root, and leaves any other Docker on the machine alone.
"""

import sys
from pathlib import Path

from knowngood.system import folders
from knowngood.system.engine import apt

START = f"{sys.executable} -m knowngood.engine start"
_PACKAGES = ("docker.io", "containerd", "docker-cli", "docker-buildx", "tini")


def install() -> Path:
    return apt.unpack("trixie", _PACKAGES, _root())


def find(name: str) -> Path | None:
    """One of the programs, if they have been unpacked."""
    return next((path / name for path in search_path(_root()) if (path / name).is_file()), None)


def search_path(root: Path) -> list[Path]:
    """Where the programs of unpacked Docker packages are."""
    return [root / "usr/sbin", root / "usr/bin", root / "usr/libexec/docker/cli-plugins"]


def _root() -> Path:
    return folders.cache() / "programs" / "docker"
