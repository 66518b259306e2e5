"""Suggesting `epoch_done`, `loss` and `outputs` from what a training run says and writes.

Lines are classed first. Then patterns are spelled from them, simplest first, and each is checked
against the log itself, so that a suggestion matches what it should there and nothing else.
"""

import re
from collections import Counter, deque
from dataclasses import dataclass

from knowngood.gate.patterns import epochs, losses, outputs
from knowngood.gate.patterns.lines import Line, parse
from knowngood.gate.patterns.tables import Table
from knowngood.system.text import printable

_LONGEST = 2000
_MOST_LINES = 20_000
_EPOCHS = 5  # more of them teach nothing new
_FIRST, _LAST = 30, 3  # how many are kept of a line that is printed over and over in one epoch


@dataclass(frozen=True)
class Suggestion:
    epoch_done: str | None = None
    loss: str | None = None
    outputs: tuple[str, ...] = ()
    why: str = ""  # for `epoch_done`
    is_sure: bool = False
    is_a_step: bool = False


class Reader:
    """Takes a log of any length, line by line, and keeps what a suggestion needs."""

    def __init__(self) -> None:
        self._lines: dict[int, Line] = {}
        self._count = 0
        self._table: Table | None = None
        self._epoch: int | None = None
        self._trained: set[int | None] = set()  # the epochs in which a loss was seen
        self._laps: dict[tuple[str, ...], tuple[int, float]] = {}
        self._seen: Counter[object] = Counter()
        self._recent: dict[object, deque[int]] = {}
        self._files: dict[str, outputs.Written] = {}

    def read(self, text: str) -> None:
        if len(self._trained) > _EPOCHS or len(self._lines) >= _MOST_LINES or not text.strip():
            return
        line = parse(text[:_LONGEST])
        line = self._table.row(line) if self._table else line
        self._table = Table.under(line.text) or self._table
        if line.epoch:
            self._epoch = int(line.epoch.value)
        if line.losses:
            self._trained.add(self._epoch)
        self._keep(line)

    def wrote(self, path: str, size: int) -> None:
        self._files[path] = outputs.Written(path, size, bool(self._trained) or bool(self._epoch))

    def suggest(self, *, saw_files: bool = False) -> Suggestion:
        """Unless the run's files were seen, the outputs are those that the log names."""
        lines = list(self._lines.values())
        series = losses.find(lines)
        ending = epochs.find(lines, series.lines if series else ())
        said = outputs.named_in(line.text for line in lines if not line.is_setting)
        return Suggestion(
            epoch_done=ending.pattern if ending else None,
            loss=series.pattern if series else None,
            outputs=outputs.find(self._files.values() if saw_files else said),
            why=ending.why if ending else "",
            is_sure=bool(ending and ending.is_sure),
            is_a_step=bool(ending and ending.is_a_step),
        )

    def _keep(self, line: Line) -> None:
        lap, done = self._laps.get(line.shape, (0, 0))
        if count := line.progress or line.step:
            lap += count.value < done
            self._laps[line.shape] = lap, count.value
        key = line.shape, self._epoch, lap
        self._count += 1
        self._seen[key] += 1
        self._lines[self._count] = line
        if self._seen[key] > _FIRST:
            recent = self._recent.setdefault(key, deque())
            recent.append(self._count)
            if len(recent) > _LAST:
                del self._lines[recent.popleft()]


def split(text: str) -> list[str]:
    """Lines as the gate sees them: a carriage return ends one too, and colours are gone."""
    return list(filter(None, map(printable, re.split(r"[\r\n]", text))))
