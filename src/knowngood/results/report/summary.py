"""A job summary in GitHub's Markdown, kept under the 1 MiB that GitHub accepts."""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from knowngood.results.report import words
from knowngood.results.report.grid import Grid, grids
from knowngood.results.report.model import CellReport, Report
from knowngood.results.report.output import STAMP
from knowngood.system.text import printable

_LISTED = 25
_LINES = 8
_LINE_LENGTH = 500
_GRID_CELLS = 5_000
# Punctuation that can start markup, and what would make a link or an emoji of bare text.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#@]|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"<!-- {STAMP} -->"
    yield f"## {_text(report.known_good.name)}"
    counts = report.counts.items()
    yield " · ".join(f"{words.STATUSES[status].symbol} **{n} {status}**" for status, n in counts)
    yield from (f"> Warning: {_text(notice)}" for notice in report.notices)
    if untested := report.counts.get("untested"):
        yield f"**Untested: {untested} not proven on a matching GPU, and so not published.**"
    broke = report.changed("broke")
    yield from _section("Broke since the last run", broke, _problem)
    yield from _section("Published images that went bad", report.bad_tags, _bad_tag)
    others = [
        entry
        for entry in report.entries
        if entry.status in ("failed", "flaky", "inconclusive") and not entry.change
    ]
    yield from _section("Other problems" if broke else "Problems", others, _problem)
    yield from _section("Fixed since the last run", report.changed("fixed"), _title)
    if len(report.entries) <= _GRID_CELLS:
        for grid in grids(report):
            yield from _grid(grid)
    yield from _section("Published", [e for e in report.entries if e.view.tags], _published)


def _section(
    title: str, entries: Sequence[CellReport], item: Callable[[CellReport], str]
) -> Iterator[str]:
    if entries:
        yield f"### {title} ({len(entries)})"
        yield "\n".join(map(item, entries[:_LISTED]))
    if len(entries) > _LISTED:
        yield f"The dashboard has the other {len(entries) - _LISTED}."


def _title(entry: CellReport) -> str:
    return f"- {words.STATUSES[entry.status].symbol} **{_text(entry.id)}**"


def _problem(entry: CellReport) -> str:
    cause = _text(entry.view.standing.cause or "")
    parts = [f"{_title(entry)} {entry.status} ({cause}): {_text(entry.reason)}"]
    if entry.change:
        parts.append(_text(entry.change.text))
    if entry.fault and entry.fault.lines:
        parts.append(_fenced(entry.fault.lines[-_LINES:]))
    if entry.fix:
        parts.append(f"Fix: {_text(entry.fix)}")
    return "\n\n".join(parts).replace("\n", "\n  ").replace("\n  \n", "\n\n")


def _bad_tag(entry: CellReport) -> str:
    return f"- **{_text(entry.id)}**: {_text(entry.objection or '')}"


def _published(entry: CellReport) -> str:
    drivers = _text(", ".join(entry.view.drivers))
    return f"- {_text(entry.view.tags[-1])}" + (f" (driver {drivers})" if drivers else "")


def _grid(grid: Grid) -> Iterator[str]:
    yield f"### {_text(grid.name)}"
    if grid.cpu:
        yield f"CPU: {words.STATUSES[grid.cpu.status].symbol} {grid.cpu.status}"
    if grid.rows:
        rows = [["CUDA", *grid.gpus], ["---"] * (len(grid.gpus) + 1)]
        for cuda, places in grid.rows.items():
            rows.append([cuda, *(", ".join(map(_mark, place)) for place in places)])
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _mark(entry: CellReport) -> str:
    return f"{words.STATUSES[entry.status].symbol}\N{NBSP}{entry.view.cell.driver or 'any'}"


def _text(text: str) -> str:
    """One line that Markdown shows as written, wherever in a line it follows other text."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…"
    return _MARKUP.sub(r"\\\g<0>", html.escape(line, quote=False))


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(printable(line)[:_LINE_LENGTH] for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"
