"""The gate's standard output: JSON lines, bounded however much the workload prints."""

import threading
from collections import deque
from collections.abc import Sequence
from typing import Any, TextIO

from knowngood.gate.protocol import event as _encode

_BUDGET = 512 * 1024  # bytes, for the head of the log and again for its tail
_LONGEST = 2000
_TAIL_LINES = 2000
_MOST_NOTES = 200


def shorten(line: str) -> str:
    if len(line) <= _LONGEST:
        return line
    return f"{line[: _LONGEST // 2]} [...] {line[-_LONGEST // 2 :]}"


class Events:
    """The head of the log is sent as it comes. Of the rest, the tail is sent before the report."""

    def __init__(self, stream: TextIO, *, unbounded: bool = False) -> None:
        self._stream, self._lock = stream, threading.Lock()
        self._room = 1 << 62 if unbounded else _BUDGET
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._held = self._notes = 0

    def send(self, event: str, **values: Any) -> None:
        self._write([_encode(event, **values)])

    def note(self, text: str) -> None:
        self._notes += 1
        if self._notes <= _MOST_NOTES:
            self.send("note", text=text)

    def log(self, lines: Sequence[str]) -> None:
        head: list[str] = []
        while self._room > 0 and len(head) < len(lines):
            head.append(_encode("log", text=shorten(lines[len(head)])))
            self._room -= len(head[-1])
        self._write(head)
        if len(head) < len(lines):
            if not self._held:
                self.send("note", text="The output is long; the rest is held until the end.")
            self._held += len(lines) - len(head)
            self._tail.extend(map(shorten, lines[len(head) :][-_TAIL_LINES:]))

    def report(self, **values: Any) -> None:
        tail, room = [], _BUDGET
        while self._tail and room > 0:
            tail.append(_encode("log", text=self._tail.pop()))
            room -= len(tail[-1])
        if self._held > len(tail):
            tail.append(_encode("log", text=f"[{self._held - len(tail):,} lines left out]"))
        self._write(tail[::-1])
        self.send("report", **values)

    def _write(self, encoded: list[str]) -> None:
        if encoded:
            with self._lock:
                self._stream.write("".join(encoded))
                self._stream.flush()
