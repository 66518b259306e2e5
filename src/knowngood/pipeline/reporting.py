"""Gathering what a report says, from a project."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from knowngood.evidence.ledger import Ledger
from knowngood.evidence.records import Attempt, Record
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.results.known_good import KnownGood, Mount, Needs
from knowngood.results.report import write_files
from knowngood.results.report.changes import change_of
from knowngood.results.report.model import CellReport, Report
from knowngood.results.status.view import View
from knowngood.system.errors import HostError

HISTORY = 30


def write(
    project: Project, cells: Sequence[Cell], folder: Path, notices: Sequence[str] = ()
) -> Report:
    """known-good.json covers the whole matrix, whichever cells the rest shows."""
    report = gather(project, cells, notices)
    write_files(report, project.store, folder)
    return report


def merge(project: Project) -> HostError | None:
    """Bring in the registry's evidence. Returns what prevented that, if anything did."""
    try:
        if project.matrix.registry:
            with project.exclusive():
                project.pull_evidence()
    except HostError as error:
        return error
    return None


def published(project: Project) -> KnownGood:
    data = tuple(Mount(each.target, each.writable) for each in project.mounts)
    needs = Needs(project.matrix.gate.gpus, data, tuple(project.workload.outputs))
    return replace(project.known_good(), needs=needs)


def gather(project: Project, cells: Sequence[Cell], notices: Sequence[str]) -> Report:
    entries = tuple(_entry(project, view) for view in project.views(cells))
    return Report(entries, published(project), project.store.ledger.latest, tuple(notices))


def _entry(project: Project, view: View) -> CellReport:
    cell, ledger = view.cell, project.store.ledger
    attempts = [attempt for attempt in ledger.history(cell.target.id) if _concerns(attempt, cell)]
    stages = {attempt.stage: attempt for attempt in attempts if attempt.inputs == view.inputs}
    if decisive := view.standing.attempt:
        stages[decisive.stage] = decisive
    records = [*attempts, *_acts(ledger, attempts, cell, project.destination.published)]
    records.sort(key=lambda record: (record.at, record.id), reverse=True)
    dockerfile = None
    if cell.recipe and project.renderer.is_locked(cell.recipe):
        dockerfile = project.renderer.render(cell.recipe).dockerfile
    return CellReport(
        view=view,
        change=change_of(view, project.judge),
        stages=tuple(stages.values()),
        history=tuple(records[:HISTORY]),
        older=len(records[HISTORY:]),
        dockerfile=dockerfile,
    )


def _concerns(attempt: Attempt, cell: Cell) -> bool:
    """Cells that differ in driver share all their attempts but the trainings."""
    if attempt.stage != "training" or attempt.cell == cell.id:
        return True
    return cell.driver in (None, attempt.branch)


def _acts(
    ledger: Ledger, attempts: Sequence[Attempt], cell: Cell, repository: str
) -> Iterator[Record]:
    """What was done about these attempts: dismissals, publications and withdrawals."""
    yield from filter(None, map(ledger.dismissal, attempts))
    for inputs in {attempt.inputs for attempt in attempts}:
        yield from (p for p in ledger.publications(repository, inputs) if p.cell == cell.id)
        if withdrawal := ledger.withdrawal(inputs):
            yield withdrawal
