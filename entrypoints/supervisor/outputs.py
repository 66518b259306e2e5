"""The files that training must write, and when a program that would go on can be stopped."""

import hashlib
import os
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from supervisor import procfs
from supervisor.sources import matching_files

_CLOCK_SLACK = 2.0  # seconds; some file systems keep coarse times
_WITH_THE_LINE = 0.75  # seconds by which a save can seem to come before the line that it follows
_NO_MODEL = re.compile(r"\.(json|jsonl|ya?ml|toml|cfg|ini|txt|log|csv|tsv|py|args)$|tfevents")


@dataclass(frozen=True)
class Written:
    problems: tuple[str, ...] = ()  # one for each pattern that this run has not satisfied
    paths: frozenset[str] = frozenset()
    size: int = 0
    is_the_epochs: bool = False  # rather than, say, the settings that the program began by saving


class Outputs:
    """A file counts if it is not empty, was written since the start, and holds something new."""

    def __init__(self, folder: str, patterns: Sequence[str], started: float) -> None:
        self._folder = folder
        self._patterns = patterns
        self._started = started
        before = [file for pattern in patterns for file in matching_files(folder, pattern)]
        self._old = {(status.st_size, _digest(path)) for path, status in before}
        self._old_sizes = {size for size, _ in self._old}
        self._is_old = {path: (_stamp(status), True) for path, status in before}

    def check(self, epoch: float, logs: Container[tuple[int, int]] = ()) -> Written:
        """`logs` are the inodes of log files, which no wildcard turns into a model."""
        problems, sizes, is_the_epochs = [], {}, True
        for pattern in self._patterns:
            named = os.path.join(self._folder, pattern)
            files = {
                path: status
                for path, status in matching_files(self._folder, pattern)
                if path == named or (status.st_dev, status.st_ino) not in logs
            }
            new = {path: s.st_size for path, s in files.items() if self._is_new(path, s)}
            sizes.update(new)
            if not new:
                problems.append(_problem(pattern, files.values()))
            is_the_epochs &= named in new or any(_is_saved(p, files[p], epoch) for p in new)
        return Written(tuple(problems), frozenset(sizes), sum(sizes.values()), is_the_epochs)

    def _is_new(self, path: str, status: os.stat_result) -> bool:
        if status.st_size == 0 or status.st_mtime < self._started - _CLOCK_SLACK:
            return False
        if status.st_size not in self._old_sizes:
            return True
        stamp, old = self._is_old.get(path, (None, False))
        if stamp != _stamp(status):
            old = (status.st_size, _digest(path)) in self._old
            self._is_old[path] = (_stamp(status), old)
        return not old


def _is_saved(path: str, status: os.stat_result, epoch: float) -> bool:
    name = os.path.basename(path)
    looks_like_one = "model" in name or not _NO_MODEL.search(name)
    return status.st_mtime > epoch - _WITH_THE_LINE * looks_like_one


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_ctime_ns


def _digest(path: str) -> bytes:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                digest.update(block)
    except OSError:
        return b""
    return digest.digest()


def _problem(pattern: str, files: Iterable[os.stat_result]) -> str:
    sizes = [status.st_size for status in files]
    if not sizes:
        return f"nothing matches {pattern}"
    if not any(sizes):
        return f"{pattern} is empty"
    return (
        f"{pattern} holds only what was there before the run "
        "(keep old results out of the image with .dockerignore)"
    )


def being_written(paths: Iterable[str], pids: Iterable[int]) -> set[str]:
    """Those of the paths that any of the processes has open for writing."""
    real = set(map(os.path.realpath, paths))
    return {
        path
        for pid in (pids if real else ())
        for descriptor, path in procfs.open_files(pid).items()
        if path in real and procfs.is_writing(pid, descriptor)
    }


class Settling:
    """The wait between "the epoch is done and the outputs exist" and stopping the program.

    The grace starts over while the outputs grow, unless training has visibly gone on: a program
    that adds a checkpoint every epoch never stops growing.
    """

    def __init__(self, grace: float, stall: float) -> None:
        self._grace, self._stall = grace, stall
        self._since: float | None = None
        self._grew_at = 0.0
        self._size = self._reports = 0
        self._went_on = False
        self._always_open: set[str] | None = None

    def update(self, now: float, size: int, reports: int) -> None:
        """`reports` counts the lines so far that gave an epoch or a loss."""
        if self._since is None:
            self._since, self._grew_at, self._size, self._reports = now, now, size, reports
        if size > self._size and not self._went_on:
            self._grew_at, self._size = now, size
        self._went_on |= reports > self._reports

    def due(self, now: float) -> bool:
        """The outputs have stopped growing, or have shown that they never will."""
        return self._since is not None and (
            now - self._grew_at >= self._grace or self._overdue(now)
        )

    def allows_stop(self, now: float, open_files: set[str], working: bool) -> bool:
        """Not inside a save. A file that stays open as training goes on, a table say, is none."""
        self._always_open = open_files.intersection(
            open_files if self._always_open is None else self._always_open
        )
        excused = self._always_open if self._went_on and working and self._overdue(now) else set()
        return open_files <= excused

    def _overdue(self, now: float) -> bool:
        return self._since is not None and now - self._since >= self._grace + self._stall
