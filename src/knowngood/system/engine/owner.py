"""Which process owns a container, so that a later run can tell whether it was left behind."""

import hashlib
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

MACHINE = "dev.knowngood.owner.machine"
BOOT = "dev.knowngood.owner.boot"
PROCESS = "dev.knowngood.owner.process"


def owner_labels() -> dict[str, str]:
    """Labels for every container that this process creates."""
    pid = os.getpid()
    return {MACHINE: _machine(), BOOT: _boot(), PROCESS: f"{pid}:{start_time(pid) or ''}"}


def owner_is_gone(labels: Mapping[str, str]) -> bool:
    """True only when certain: another machine's or PID namespace's processes cannot be seen."""
    pid, _, started = labels.get(PROCESS, "").partition(":")
    if labels.get(MACHINE) != _machine() or not pid.isdecimal() or not started:
        return False
    return labels.get(BOOT) != _boot() or start_time(int(pid)) != started


def start_time(pid: int) -> str | None:
    """When a living process started, in clock ticks. It tells a reused PID from the first."""
    fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return fields[19] if fields and fields[0] != "Z" else None


def _machine() -> str:
    # The user is part of it because /proc may hide other users' processes.
    parts = [socket.gethostname(), _read("/etc/machine-id"), str(os.getuid())]
    with suppress(OSError):
        parts.append(os.readlink("/proc/self/ns/pid"))
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _boot() -> str:
    return _read("/proc/sys/kernel/random/boot_id")


def _read(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace").strip()
    except OSError:
        return ""
