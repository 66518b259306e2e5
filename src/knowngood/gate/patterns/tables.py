"""Logs that name their columns once, and then print rows of numbers."""

import re
from dataclasses import dataclass, replace

from knowngood.gate.patterns.lines import (
    NUMBER,
    Count,
    Line,
    Loss,
    is_held_out,
    progress_of,
    rank_of,
)


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...]
    is_csv: bool

    @classmethod
    def under(cls, text: str) -> "Table | None":
        """The table that this line is the header of, if any."""
        if "loss" not in text.lower() or re.search(r"[=]|: |\s\d", text):
            return None
        is_csv = "," in text
        names = re.split(r"," if is_csv else r"\s{2,}|[\t|│]", text.strip("|│ \t"))
        names = [name.strip() for name in names if is_csv or name.strip()]
        if len(names) == 1:
            names = names[0].split()
        return cls(tuple(names), is_csv) if len(names) > 1 else None

    def row(self, line: Line) -> Line:
        """The line with its cells named, if it is a row."""
        cell = r"(?:^|(?<=,))[^,]*" if self.is_csv else r"[^\s|│]+"
        cells = list(re.finditer(cell, line.text))
        if len(cells) < 2 or not re.match(r"[\s|│,]*\d+(?![\d:-])", line.text):
            return line
        line = replace(line, shape=self.names, losses=())
        for index, (name, found) in enumerate(zip(self.names, cells, strict=False)):
            line = self._with_cell(line, index, name, found)
        return line

    def _with_cell(self, line: Line, index: int, name: str, cell: re.Match[str]) -> Line:
        rank = rank_of(name)
        if rank is not None and re.fullmatch(NUMBER, cell[0], re.I):
            loss = Loss(name, cell.start(), cell.span(), is_held_out(name), rank, self._skip(index))
            return replace(line, losses=(*line.losses, loss))
        if not (number := re.match(r"\d+(?:\.\d+)?", cell[0])):
            return line
        count = Count(float(number[0]), 0, (cell.start(), cell.start() + number.end()))
        if name.lower() in ("epoch", "ep", "e"):
            return replace(line, epoch=count, progress=progress_of(line.text, besides=cell.span()))
        if name.lower() in ("step", "iter", "iteration", "batch", "#"):
            return replace(line, step=count)
        return line

    def _skip(self, cells: int) -> str:
        if self.is_csv:
            return rf"^(?:[-+.\w]*,){{{cells}}}"
        return rf"^[\s|│]*(?:\d[^\s|│]*[\s|│]+){{{cells}}}"
