"""The first Python error that ended a process. What a script does after it is often an echo."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

_PREFIX = re.compile(r"\[rank\d+\]: ?")
_TRACEBACK = "Traceback (most recent call last):"
_CONTEXT = 4  # lines before the exception's own


@dataclass(frozen=True)
class Error:
    command: str
    lines: tuple[str, ...]  # the last names the exception


class Errors:
    def __init__(self) -> None:
        self.first: Error | None = None
        self._open: dict[str, list[str]] = {}  # the traceback that is being printed, by source
        self._latest: tuple[float, tuple[str, ...]] | None = None

    def read(self, source: str, lines: Sequence[str]) -> None:
        if source not in self._open and not any(line.endswith(_TRACEBACK) for line in lines):
            return
        for line in (_PREFIX.sub("", line, 1) for line in lines):
            if line.endswith(_TRACEBACK):
                self._open[source] = []
            elif source in self._open:
                self._open[source] = [*self._open[source][-_CONTEXT:], line]
                if not line[:1].isspace():
                    self._latest = time.monotonic(), tuple(self._open.pop(source))

    def claim(self, command: str, born: float) -> bool:
        """A process has failed. Returns whether a traceback was printed while it lived."""
        latest, self._latest = self._latest, None
        if latest is None or latest[0] < born:
            return False
        self.first = self.first or Error(command, latest[1])
        return True
