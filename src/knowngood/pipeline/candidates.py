"""Making sure that each cell has a candidate: built, inspected and, with a registry, pushed."""

import time
from collections.abc import Sequence
from dataclasses import replace

from knowngood.cuda.causes import CAUSES
from knowngood.evidence.records import Attempt, Identity, Stage
from knowngood.matrix.plan import Cell
from knowngood.pipeline.destination import Registry
from knowngood.pipeline.project import Project, one_per_target
from knowngood.system import console
from knowngood.system.errors import HostError

_HANDLED_HERE = ("build", "inspection", "push")


def ensure(
    project: Project, cells: Sequence[Cell], *, bootstrap: bool, rebuild: bool, retest: bool = False
) -> None:
    """An image that is gone is made again, unless a failure leaves nothing to do with it."""
    wanted = one_per_target(cell for cell in cells if rebuild or _has_work(project, cell, retest))
    missing = [cell for cell in wanted if rebuild or not _is_in_place(project, cell)]
    unbuilt = [cell for cell in missing if rebuild or not _is_in_engine(project, cell)]
    if unbuilt:
        from knowngood.pipeline import building

        building.run(project, unbuilt, bootstrap=bootstrap)
    for cell in missing:
        if _obstacle(project, cell) == "inspection":
            _inspect(project, cell)
        if isinstance(project.destination, Registry) and _obstacle(project, cell) in ("push", None):
            _push(project, project.destination, cell)


def _has_work(project: Project, cell: Cell, retest: bool) -> bool:
    standing = project.standing(cell)
    if cell.recipe is None or standing.cause == "withdrawn":
        return False
    if standing.needs or standing.status == "passed":
        return True
    return retest and standing.attempt is not None and standing.attempt.stage not in _HANDLED_HERE


def _obstacle(project: Project, cell: Cell) -> str | None:
    """The stage that must come before training; "failed" if one has; None if the image is ready."""
    unready = project.judge.readiness(cell, project.inputs(cell))
    return (unready.needs or "failed") if unready else None


def _is_in_place(project: Project, cell: Cell) -> bool:
    image = project.judge.image(project.inputs(cell))
    if image is None or _obstacle(project, cell):
        return False
    return project.destination.holds(image, passed=project.standing(cell).status == "passed")


def _is_in_engine(project: Project, cell: Cell) -> bool:
    built = project.judge.built(project.inputs(cell))
    if built is None or _obstacle(project, cell) == "build":
        return False
    return project.engine.image(built.digest) is not None


def _blank(project: Project, cell: Cell, stage: Stage) -> tuple[Attempt, Identity]:
    built = project.judge.built(project.inputs(cell))
    assert built
    inputs = project.inputs(cell)
    return Attempt(inputs=inputs, target=cell.target.id, stage=stage, verdict="passed"), built


def _inspect(project: Project, cell: Cell) -> None:
    from knowngood.cuda.inspection import inspect_image

    assert cell.recipe
    attempt, built = _blank(project, cell, "inspection")
    console.say(f"{cell.target.id}: inspecting its GPU code")
    started = time.monotonic()
    try:
        found = inspect_image(
            project.engine,
            built.digest,
            gpu=cell.target.gpu,
            required=cell.recipe.gpu_libraries,
            optional=cell.recipe.optional_libraries,
            cuda=cell.target.cuda if cell.target.is_foreign else None,
        )
    except HostError as error:
        attempt = replace(attempt, verdict="inconclusive", cause="runner-error", reason=str(error))
    else:
        attempt = replace(attempt, reason=found.reason, lines=found.warnings[:20])
        if found.verdict == "fails" and found.cause:
            attempt = replace(
                attempt,
                verdict="failed",
                cause=found.cause,
                fix=CAUSES[found.cause].fix,
                replay=f"knowngood inspect {built.digest} --gpu {cell.target.gpu}",
            )
    project.store.add(replace(attempt, image=built, seconds=round(time.monotonic() - started, 1)))


def _push(project: Project, registry: Registry, cell: Cell) -> None:
    from knowngood.pipeline.building import candidate_tag

    attempt, built = _blank(project, cell, "push")
    name = registry.candidates
    # Two machines may build the same inputs differently. Each candidate keeps a tag of its own.
    tag = f"{candidate_tag(project, cell)}-{built.short[:6]}"
    console.say(f"{cell.target.id}: pushing to {name}")
    try:
        attempt = replace(attempt, image=registry.push(built, tag))
    except HostError as error:
        attempt = replace(attempt, verdict="inconclusive", cause="push-refused", reason=str(error))
    project.store.add(replace(attempt, repository=name))
