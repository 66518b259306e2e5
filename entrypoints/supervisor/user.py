"""Who runs the workload. The gate and ordinary use decide it alike, from the mounts.

With KNOWNGOOD_USER=auto the container starts as root, and gives that up for a user who can reach
everything that is mounted.
"""

import contextlib
import os
import stat

from knowngood.gate.permissions import Owner, closed_by
from knowngood.gate.protocol import MOUNT, STAGING
from supervisor import workspace
from supervisor.settings import Workload

_USUAL = (1000, 1000)
_ROOT = (0, 0)
_THE_SYSTEMS = ("/proc", "/sys", "/dev", "/etc", "/run", "/usr", "/lib", "/var", "/tmp", MOUNT)


def settle(workload: Workload) -> None:
    """Put writable data in its place, and become the user."""
    mounts = workspace.mounts()
    copies = workspace.copy_staged(mounts)
    if os.environ.pop("KNOWNGOOD_USER", "") != "auto" or os.getuid() != 0:
        return
    overlays = {path for path, mount in mounts.items() if mount.is_overlay and path != "/"}
    for path in overlays:  # Its top is the engine's own folder, whatever lies beneath.
        inside = next(os.scandir(path), None)
        owner = inside.stat(follow_symlinks=False) if inside else None
        os.chown(path, *((owner.st_uid, owner.st_gid) if owner else _USUAL))
    owners = {
        owner
        for path, mount in mounts.items()
        if path != "/" and not path.startswith(tuple(f"{top}/" for top in _THE_SYSTEMS))
        if path not in _THE_SYSTEMS and not path.startswith(STAGING)
        for owner in closed_by(path, writing=mount.writable)
    }
    user = choose(owners)
    for folder in (workload.folder, *copies):
        _give(folder, user, set(mounts))
    _become(user)


def choose(owners: set[Owner]) -> Owner:
    """An owner comes before root, whom a network file system may refuse."""
    return _ROOT if len({uid for uid, _ in owners}) > 1 else min(owners, default=_USUAL)


def _give(path: str, user: Owner, mounts: set[str]) -> None:
    if path in mounts:
        return
    status = os.lstat(path)
    if status.st_uid != user[0] and user != _ROOT:
        with contextlib.suppress(OSError):  # with a read-only image, it trains in a copy
            os.lchown(path, *user)
    if stat.S_ISDIR(status.st_mode):
        for name in os.listdir(path):
            _give(os.path.join(path, name), user, mounts)


def _become(user: Owner) -> None:
    for stream in range(3):  # so that /dev/stdout can be opened again
        with contextlib.suppress(OSError):
            if stat.S_ISFIFO(os.fstat(stream).st_mode) or os.isatty(stream):
                os.fchown(stream, *user)
    os.setgroups([group for group in os.getgroups() if group])
    os.setgid(user[1])
    os.setuid(user[0])
