"""Badges for the matrix, each framework and each cell."""

from collections.abc import Mapping, Sequence
from html import escape

from knowngood.evidence.judge import Status
from knowngood.results.report import words
from knowngood.results.report.model import CellReport, Report
from knowngood.results.report.output import BADGES, STAMP

# Worst first: a badge takes the colour of its worst cell, so green means that all passed.
_COLOURS: Mapping[Status, str] = {
    "failed": "#c62828",
    "flaky": "#a85a00",
    "inconclusive": "#7048b8",
    "untested": "#1f66b8",
    "pending": "#68707c",
    "passed": "#19753c",
    "excluded": "#68707c",
}
_BAD_TAG = "; a tag is bad"
_NARROW = set("fijlrt.,-1 ")
_PADDING = 6


def files(report: Report) -> dict[str, str]:
    bad = {move.target for move in report.tags_to_avoid.values()}
    badges = {"all": _tally(report.known_good.name, report.entries, is_bad=bool(bad))}
    for name, entries in report.by_name.items():
        is_bad = any(target.startswith((f"{name}-cpu", f"{name}-cuda")) for target in bad)
        badges[f"framework/{name}"] = _tally(name, entries, is_bad=is_bad)
    for entry in report.entries:
        warning = _BAD_TAG if entry.objection else ""
        colour = _COLOURS["failed" if warning else entry.status]
        badges[f"cell/{entry.id}"] = badge(entry.id, entry.status + warning, colour)
    return {f"{BADGES}/{name}.svg": svg for name, svg in badges.items()}


def _tally(label: str, entries: Sequence[CellReport], *, is_bad: bool) -> str:
    counts = words.count(entry.status for entry in entries)
    message = ", ".join(f"{n} {status}" for status, n in counts.items() if status != "excluded")
    if (is_bad or any(entry.objection for entry in entries)) and "failed" not in counts:
        return badge(label, (message or "excluded") + _BAD_TAG, _COLOURS["failed"])
    colour = next(colour for status, colour in _COLOURS.items() if status in counts)
    return badge(label, message or "excluded", colour)


def badge(label: str, message: str, colour: str) -> str:
    left, right = _width(label), _width(message)
    title = escape(f"{label}: {message}")
    return (
        f"<!-- {STAMP} -->\n"
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" '
        f'aria-label="{title}">\n<title>{title}</title>\n'
        f'<rect width="{left + right}" height="20" rx="3" fill="{colour}"/>\n'
        f'<path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#444b55"/>\n'
        '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">\n'
        f"{_text(label, 0, left)}\n{_text(message, left, right)}\n</g>\n</svg>\n"
    )


def _width(text: str) -> int:
    """An estimate. `textLength` makes the text fit it, whatever font the reader has."""
    return round(sum(4.3 if letter in _NARROW else 7.1 for letter in text)) + 2 * _PADDING


def _text(text: str, start: int, width: int) -> str:
    place = f'x="{start + _PADDING}" y="14" textLength="{width - 2 * _PADDING}"'
    return f"<text {place}>{escape(text)}</text>"
