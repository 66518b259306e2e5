"""Everything that the workload says, from all its sources, read once and passed to each reader."""

import os
import threading
import time
from collections import deque

from supervisor.crashes import Crashes
from supervisor.errors import Errors
from supervisor.events import Events
from supervisor.progress import Progress
from supervisor.sources import LogFiles, Pipe, Source

_TAIL = 12
_UNFINISHED_AFTER = 1.0  # seconds


class RecordedLog:
    """The tracer's thread reads it too, to learn what was said before a process ended."""

    def __init__(self, events: Events, scratch: str) -> None:
        self._events = events
        self.faults_path = os.path.join(scratch, ".faults")
        self.stdout, self.stderr = Pipe("stdout"), Pipe("stderr")
        self.faults = Pipe("faults", self.faults_path)  # written by hook/sitecustomize.py
        self.pipes = (self.stdout, self.stderr, self.faults)
        self._logs = LogFiles(scratch, ())
        self._unfinished: dict[Source, tuple[int, float]] = {}
        self.progress: Progress | None = None
        self.crashes, self.errors = Crashes(), Errors()
        self._lock = threading.RLock()
        self.tail: deque[str] = deque(maxlen=_TAIL)

    def begin(self, logs: LogFiles, progress: Progress | None) -> None:
        """Start on a command. Only the one that trains has progress to read."""
        with self._lock:
            self._logs, self.progress = logs, progress
            self.crashes, self.errors = Crashes(), Errors()
            self.tail.clear()

    @property
    def epoch_done(self) -> bool:
        return self.progress is not None and self.progress.epoch_line is not None

    def received(self) -> int:
        return sum(source.received for source in self._sources())

    def log_size(self) -> int:
        return sum(file.received + file.unread() for file in list(self._logs.files.values()))

    def read_streams(self) -> int:
        """Returns how many bytes were waiting."""
        with self._lock:
            before = self.stdout.received + self.stderr.received
            for pipe in (self.stdout, self.stderr):
                self._take(pipe, pipe.read())
            return self.stdout.received + self.stderr.received - before

    def read_all(self) -> None:
        """Faults are read first and taken last, so that what preceded them has been seen."""
        with self._lock:
            faults = self.faults.read()
            self.read_streams()
            self._logs.discover()
            for file in self._logs.files.values():
                self._take(file, file.read())
            self._take(self.faults, faults)
            self._read_unfinished()

    def finish(self, to_the_end: bool) -> None:
        with self._lock:
            self.read_all()
            for file in self._logs.files.values():
                while to_the_end and file.unread():
                    self._take(file, file.read())
            for source in self._sources():
                self._take(source, source.flush())

    def _sources(self) -> list[Source]:
        return [*self.pipes, *self._logs.files.values()]

    def _take(self, source: Source, lines: list[str]) -> None:
        if not lines:
            return
        self._events.log(lines)
        self.tail.extend(lines[-_TAIL:])
        if self.progress and source is not self.faults:
            self.progress.read(source.name, lines)
        self.crashes.read(source.name, lines, self.epoch_done)
        self.errors.read(source.name, lines)

    def _read_unfinished(self) -> None:
        """An epoch may be announced with no newline. Its loss waits for the line's end."""
        if self.progress is None or self.epoch_done:
            return
        now = time.monotonic()
        for source in self._sources():
            received, since = self._unfinished.get(source, (-1, now))
            if received != source.received:
                self._unfinished[source] = (source.received, now)
            elif now - since >= _UNFINISHED_AFTER:
                self.progress.read_epochs(source.unfinished())
