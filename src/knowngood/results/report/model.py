"""All that the outputs say, gathered once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from knowngood.cuda.causes import CAUSES
from knowngood.evidence.judge import Status
from knowngood.evidence.records import Attempt, Publication, Record
from knowngood.matrix.target import CPU
from knowngood.results.known_good import KnownGood
from knowngood.results.report import words
from knowngood.results.report.changes import Change
from knowngood.results.status.view import View


@dataclass(frozen=True)
class CellReport:
    view: View
    change: Change | None
    stages: tuple[Attempt, ...]  # for the current inputs, the attempt that tells of each stage
    history: tuple[Record, ...]  # newest first, over all inputs
    older: int  # how many records the history leaves out
    dockerfile: str | None
    usable: Publication | None  # what its tag names or, if that is bad, the last good one

    @property
    def id(self) -> str:
        return self.view.cell.id

    @property
    def status(self) -> Status:
        return self.view.standing.status

    @property
    def reason(self) -> str:
        if self.status != "passed":
            return self.view.standing.reason or words.STATUSES[self.status].meaning
        gpu, drivers = self.view.cell.target.gpu, ", ".join(self.view.drivers)
        host = "the CPU" if gpu == CPU else f"{gpu}, with driver {drivers}"
        return f"Trained one epoch on {host}."

    @property
    def fault(self) -> Attempt | None:
        """The attempt that went wrong, if one decides the status."""
        attempt = self.view.standing.attempt
        return attempt if attempt and self.status in ("failed", "flaky", "inconclusive") else None

    @property
    def fix(self) -> str | None:
        general = CAUSES.get(self.view.standing.cause or "")
        return (self.fault and self.fault.fix) or (general.fix if general else None)

    @property
    def objection(self) -> str | None:
        """What stands against the image that the cell's tag names."""
        return self.view.published.objection if self.view.published else None


@dataclass(frozen=True)
class Report:
    entries: tuple[CellReport, ...]
    known_good: KnownGood
    latest: str  # the time of the newest evidence; empty if there is none
    notices: tuple[str, ...]
    commands: dict[str, str]  # by digest, the line that runs each usable image
    tags_to_avoid: Mapping[str, Publication]  # the moving tags that name a revoked image

    @cached_property
    def counts(self) -> dict[Status, int]:
        return words.count(entry.status for entry in self.entries)

    @cached_property
    def by_name(self) -> dict[str, list[CellReport]]:
        """The entries of each framework, or of each `name:`, in the order of the matrix."""
        groups: dict[str, list[CellReport]] = {}
        for entry in self.entries:
            groups.setdefault(entry.view.cell.target.name, []).append(entry)
        return groups

    @property
    def bad_tags(self) -> list[CellReport]:
        return [entry for entry in self.entries if entry.objection]

    def changed(self, kind: str) -> list[CellReport]:
        """Newest first."""
        found = [(e.change.at, e) for e in self.entries if e.change and e.change.kind == kind]
        return [entry for _, entry in sorted(found, key=lambda pair: pair[0], reverse=True)]
