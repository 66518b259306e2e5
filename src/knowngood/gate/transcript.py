"""What the supervisor says during one run, kept within a fixed amount of memory."""

import json
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from knowngood.gate.protocol import FORMAT, Hardware, Report
from knowngood.system.text import printable

_T = TypeVar("_T")
_HEAD_LINES = 500
_TAIL_LINES = 2000
_LINE_LENGTH = 2000
_EVENT_BYTES = 4 << 20


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _checked(kind: type[_T], event: object) -> _T:
    found: _T = _adapter(kind).validate_python(event)  # type: ignore[arg-type]
    return found


class Transcript:
    """A runner feeds it the container's output, in chunks of any size."""

    def __init__(self, on_note: Callable[[str], None] = lambda note: None) -> None:
        self.host: Hardware | None = None
        self.reports: list[Report] = []
        self.other_format: object = None  # the version of a report that cannot be read
        self.on_file: Callable[[str, int], None] = lambda path, size: None  # when exploring
        self.on_line: Callable[[str], None] = lambda line: None
        self._on_note = on_note
        self._head: list[str] = []
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._count = 0
        self._partial = {"stdout": b"", "stderr": b""}

    def stdout(self, chunk: bytes) -> None:
        for line in self._whole_lines("stdout", chunk):
            self._event(line)

    def stderr(self, chunk: bytes) -> None:
        for line in self._whole_lines("stderr", chunk):
            self._keep(line)

    def note(self, text: str) -> None:
        """Something worth saying while the run goes on."""
        self._keep(f"knowngood: {text}")
        self._on_note(text)

    @property
    def lines(self) -> list[str]:
        skipped = self._count - len(self._head) - len(self._tail)
        gap = [f"knowngood: {skipped:,} lines left out"] if skipped else []
        rest = (part.decode(errors="replace") for part in self._partial.values() if part)
        return [*self._head, *gap, *self._tail, *(printable(t[:_LINE_LENGTH]) for t in rest)]

    def _whole_lines(self, stream: str, chunk: bytes) -> list[str]:
        *lines, rest = (self._partial[stream] + chunk).split(b"\n")
        self._partial[stream] = rest[:_EVENT_BYTES]
        return [line.decode(errors="replace") for line in lines]

    def _event(self, line: str) -> None:
        try:
            event = json.loads(line)
            kind = event["event"]
            if kind == "log":
                self._keep(str(event["text"]))
            elif kind == "note":
                self.note(str(event["text"]))
            elif kind == "host":
                self.host = self.host or _checked(Hardware, event)
            elif kind == "wrote":
                self.on_file(str(event["path"]), int(event["size"]))
            elif kind == "report" and event["version"] != FORMAT:
                self.other_format = event["version"]
            elif kind == "report":
                self.reports = [*self.reports[:1], _checked(Report, event)]
        except (ValueError, LookupError, TypeError, RecursionError):
            self._keep(line)

    def _keep(self, line: str) -> None:
        self._count += 1
        kept = self._head if len(self._head) < _HEAD_LINES else self._tail
        kept.append(printable(line[:_LINE_LENGTH]))
        self.on_line(kept[-1])
