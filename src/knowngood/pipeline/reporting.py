"""Gathering what a report says, from a project."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from knowngood.evidence.ledger import Ledger
from knowngood.evidence.records import Attempt, Publication, Record
from knowngood.gate.run_line import run_line
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.results.known_good import Image, KnownGood, Mount, Needs, target_of
from knowngood.results.report import write_files
from knowngood.results.report.changes import change_of
from knowngood.results.report.model import CellReport, Report
from knowngood.results.status.published import fallback
from knowngood.results.status.view import View
from knowngood.system.engine import Engine
from knowngood.system.errors import HostError

HISTORY = 30


def write(
    project: Project, cells: Sequence[Cell], folder: Path, notices: Sequence[str], *, offline: bool
) -> Report:
    """known-good.json covers the whole matrix, whichever cells the rest shows."""
    report = gather(project, cells, notices, offline=offline)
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


def gather(
    project: Project, cells: Sequence[Cell], notices: Sequence[str], *, offline: bool
) -> Report:
    entries = tuple(_entry(project, view) for view in project.views(cells))
    known, ledger = published(project), project.store.ledger
    commands = dict(_run_lines(project, (*known.fallbacks, *known.images), offline=offline))
    bad_tags = _bad_tags(project, known)
    return Report(entries, known, ledger.latest, tuple(notices), commands, bad_tags)


def _run_lines(
    project: Project, images: Sequence[Image], *, offline: bool
) -> Iterator[tuple[str, str]]:
    """By digest, as `run` prints them. That of another's image depends on its configuration."""
    engine = _engine(project) if images and not project.matrix.registry else None
    cells = {cell.target.id: cell for cell in project.plan.cells}
    for image in images:
        if not (image.foreign and offline and project.matrix.registry):
            with suppress(HostError):
                job = project.job(cells[target_of(image.cell)], image.reference)
                yield image.digest, run_line(job, image.reference, engine=engine)


def _engine(project: Project) -> Engine | None:
    """With no registry, a line must reach the engine that holds the image, if one is running."""
    with suppress(HostError):
        return project.engine
    return None


def _bad_tags(project: Project, known: KnownGood) -> dict[str, Publication]:
    repository, revoked = project.destination.published, {each.digest for each in known.revoked}
    holders = {
        tag: project.judge.holder(repository, tag) for tag in project.store.ledger.tags(repository)
    }
    return {
        tag: held
        for tag, held in holders.items()
        if held and held.image.digest in revoked and not tag.endswith(held.image.short)
    }


def _usable(project: Project, view: View) -> Publication | None:
    if view.published and view.published.objection:
        return fallback(view.cell, view.published.record, project.judge)
    return view.published.record if view.published else None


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
        usable=_usable(project, view),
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
