"""Crashes that no exit status shows, because a script or a parent process swallowed it."""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass

_PHRASES = {
    "Segmentation fault": signal.SIGSEGV,
    "Aborted": signal.SIGABRT,
    "Bus error": signal.SIGBUS,
    "Illegal instruction": signal.SIGILL,
    "Floating point exception": signal.SIGFPE,
    "Floating-point exception": signal.SIGFPE,
}
FAULTS = frozenset({*_PHRASES.values(), signal.SIGSYS, signal.SIGTRAP})

_PHRASE = "|".join(_PHRASES)
_SIGN = re.compile(
    rf"Fatal Python error: (?P<python>{_PHRASE})"
    rf"|(?!Aborted$)(?P<sh>{_PHRASE})(?: \(core dumped\))?$"
    rf"|\S+: line \d+: +\d+ (?P<bash>{_PHRASE})"
    r"|knowngood: a child process died of signal (?P<number>\d+)$"
    r"|(?P<uncaught>knowngood: uncaught )"
)
_TRACEBACK = "Traceback (most recent call last):"
_WORKER = re.compile(r"Process \S+:")  # how multiprocessing heads the traceback of a worker
_STACK_LINES = 120


@dataclass(frozen=True)
class Crash:
    signal: int | None  # None for an uncaught exception, or a failing exit
    line: str | None = None
    command: str | None = None  # this and `status` are known if the tracer saw it
    status: int = 0


class Crashes:
    """Keeps the first crash, and the stack that Python printed for it."""

    def __init__(self) -> None:
        self.first: Crash | None = None
        self._last: dict[str, str] = {}  # line, by source
        self._stack: list[str] = []
        self._stack_source: str | None = None
        self.traced = False  # then what a shell prints of a signal is not needed, and not believed

    def read(self, source: str, lines: Sequence[str], epoch_done: bool) -> None:
        stack_from = 0
        for match in filter(None, map(_SIGN.match, lines)):
            kind, line = match.lastgroup, match.string
            if kind == "python" and self._stack_source is None:
                self._stack_source, stack_from = source, lines.index(line)
            if kind == "number":
                self.add(Crash(int(match[kind]), line))
            elif kind == "python" or (kind in ("sh", "bash") and not self.traced):
                self.add(Crash(_PHRASES[match[kind]], line))
            elif kind == "uncaught" and epoch_done:
                # Earlier, it is a step that the script chose to go on without: `fetch || true`.
                self.add(Crash(None, line))
        if not epoch_done:  # later, it is the noise that healthy data loaders make as they end
            self._read_workers(source, lines)
        if source == self._stack_source:
            self._stack += lines[stack_from : stack_from + _STACK_LINES - len(self._stack)]

    def _read_workers(self, source: str, lines: Sequence[str]) -> None:
        if _TRACEBACK in lines:
            for before, line in zip([self._last.get(source, ""), *lines], lines, strict=False):
                if line == _TRACEBACK and _WORKER.fullmatch(before):
                    self.add(Crash(None, before))
        self._last[source] = lines[-1]

    def add(self, crash: Crash) -> None:
        """A fatal signal outranks an exception, which is often only its echo."""
        if self.first is None or (self.first.signal is None and crash.signal is not None):
            self.first = crash

    def stack(self) -> str | None:
        return "\n".join(line[:500] for line in self._stack) or None
