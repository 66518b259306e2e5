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
_NARROW = set("fijlrt.,-1 ")
_PADDING = 6


def files(report: Report) -> dict[str, str]:
    badges = {"all": _tally(report.known_good.name, report.entries)}
    for name, entries in report.by_name.items():
        badges[f"framework/{name}"] = _tally(name, entries)
    for entry in report.entries:
        badges[f"cell/{entry.id}"] = badge(entry.id, entry.status, _COLOURS[entry.status])
    return {f"{BADGES}/{name}.svg": svg for name, svg in badges.items()}


def _tally(label: str, entries: Sequence[CellReport]) -> str:
    counts = words.count(entry.status for entry in entries)
    parts = [f"{n} {status}" for status, n in counts.items() if status != "excluded"]
    colour = next(colour for status, colour in _COLOURS.items() if status in counts)
    return badge(label, ", ".join(parts) or "excluded", colour)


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
