"""For `knowngood try`: tells of each file that the workload writes."""

import contextlib
import os
import time
from collections.abc import Iterator

from supervisor.events import Events

_MOST_FILES = 2000
_SHARE = 0.05  # of one core


class Writes:
    def __init__(self, folder: str, events: Events) -> None:
        self._folder, self._events = folder, events
        self._seen = dict(self._stamps(folder))
        self._next = time.monotonic()
        self._told = 0

    def tell(self, *, now: bool = False) -> None:
        began = time.monotonic()
        if began < self._next and not now:
            return
        for path, stamp in self._stamps(self._folder):
            if self._seen.get(path) != stamp and stamp[1] and self._told < _MOST_FILES:
                self._seen[path], self._told = stamp, self._told + 1
                name = os.path.relpath(path, self._folder)
                self._events.send("wrote", path=name, size=stamp[1])
        self._next = began + (time.monotonic() - began) / _SHARE

    def _stamps(self, folder: str) -> Iterator[tuple[str, tuple[int, int]]]:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(folder)):
                if entry.is_file(follow_symlinks=False):
                    yield entry.path, (entry.stat().st_mtime_ns, entry.stat().st_size)
                elif entry.is_dir(follow_symlinks=False) and _may_hold_results(entry):
                    yield from self._stamps(entry.path)


def _may_hold_results(folder: "os.DirEntry[str]") -> bool:
    is_system = folder.path in ("/proc", "/sys", "/dev", "/usr", "/opt")
    return folder.name != "__pycache__" and not is_system and os.access(folder, os.W_OK)
