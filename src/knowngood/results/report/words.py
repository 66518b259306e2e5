"""How every output spells a status, a time and a tally."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from knowngood.evidence.judge import Status


class Look(NamedTuple):
    symbol: str
    meaning: str


STATUSES: dict[Status, Look] = {
    "passed": Look("✓", "Trained one epoch on matching hardware."),
    "failed": Look("✕", "The build, the inspection or the training failed."),
    "flaky": Look("≈", "The same image both passed and failed on the same kind of host."),
    "inconclusive": Look("?", "The host or the harness failed. It says nothing of the image."),
    "untested": Look("○", "Built, but not proven on a matching GPU, and so not published."),
    "pending": Look("…", "No evidence yet for the current inputs."),
    "excluded": Look("–", "Ruled out before building."),
}


def count(statuses: Iterable[Status]) -> dict[Status, int]:
    """The statuses that occur, in the order of the legend."""
    counts = Counter(statuses)
    return {status: counts[status] for status in STATUSES if counts[status]}


def when(at: str) -> str:
    """A record's time, to the minute."""
    return f"{at[:10]} {at[11:16]} UTC"
