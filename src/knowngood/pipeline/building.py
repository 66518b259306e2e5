"""Building images, and recording how each build went."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from knowngood.cuda.causes import CAUSES
from knowngood.cuda.explain import explain_lines
from knowngood.evidence.records import Attempt, Identity
from knowngood.images import bootstrap as base_image
from knowngood.images import build, existing
from knowngood.images.render import Context
from knowngood.matrix.plan import Cell
from knowngood.pipeline import rendering
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.errors import HostError, KnownGoodError
from knowngood.system.text import printable

_LOG_BYTES = 200_000
_HOST_CAUSES = {"disk-full", "network-error", "runner-error"}


class BuildFailed(KnownGoodError):
    """Through no fault of the host's."""


def candidate_tag(project: Project, cell: Cell) -> str:
    return f"{cell.target.id}-{project.inputs(cell)[:12]}"


def job_for(project: Project, cell: Cell, *, bootstrap: bool) -> build.Build:
    """Writes the context, and makes any bootstrap base that it needs."""
    assert cell.recipe
    context = rendering.context_of(project, cell)
    make_bases(project, context, bootstrap=bootstrap)
    return build.Build(
        id=cell.target.id,
        folder=rendering.write(project, cell, project.context_folder(cell), bootstrap=bootstrap),
        tag=f"{project.destination.candidates}:{candidate_tag(project, cell)}",
        dockerfile=context.dockerfile,
        size=cell.recipe.size,
        log=project.state / "builds" / f"{cell.target.id}.log",
        context=context.top,
        arguments=context.arguments,
    )


def make_bases(project: Project, context: Context, *, bootstrap: bool) -> None:
    for each in context.bases:
        if bootstrap and each.suite:
            base_image.ensure(project.engine, each.suite)


def base_in_engine(project: Project, cell: Cell, *, bootstrap: bool) -> str:
    """The image that the cell is built on, ready to run."""
    assert cell.recipe
    wanted = cell.recipe.stack.steps[-1].base
    base = next(b for b in rendering.context_of(project, cell).bases if b.arg == wanted.arg)
    if bootstrap and base.suite:
        return base_image.ensure(project.engine, base.suite)
    if not project.engine.image(base.reference):
        project.engine.pull(base.reference)
    return base.reference


def run(project: Project, cells: Sequence[Cell], *, bootstrap: bool) -> None:
    """Build these cells, one per target, whatever the evidence says."""
    by_target = {cell.target.id: cell for cell in cells}

    def record(built: build.Built) -> None:
        log = _tail(built.job.log)
        project.store.add(_attempt(project, by_target[built.job.id], built, log), log)

    _make(project, [(c, job_for(project, c, bootstrap=bootstrap)) for c in cells], record)


def _make(
    project: Project, jobs: Sequence[tuple[Cell, build.Build]], done: Callable[[build.Built], None]
) -> None:
    for cell, job in jobs:
        if cell.target.existing:
            done(_adopt(project, job, project.lock.pinned(cell.target.existing)))
    ours = [job for cell, job in jobs if not cell.target.existing]
    build.build_all(project.engine, ours, on_done=done)


def _adopt(project: Project, job: build.Build, pinned: str) -> build.Built:
    console.say(f"{job.id}: taking {pinned} as it is")
    try:
        image, size = existing.adopt(project.engine, pinned)
        repository, _, tag = job.tag.rpartition(":")
        project.engine.tag(image.digest, repository, tag)
    except HostError as error:
        return build.Built(job, error=str(error), host_fault=True)
    return build.Built(job, image.digest, image.config, size)


def unrecorded(project: Project, cell: Cell, *, bootstrap: bool) -> Identity:
    """The cell's image in the engine, for a run that is no evidence."""
    known = project.judge.built(project.inputs(cell))
    if known and project.engine.image(known.digest):
        return known
    job = job_for(project, cell, bootstrap=bootstrap)
    results: list[build.Built] = []
    job = replace(job, tag=f"{project.destination.candidates}:{cell.target.id}-trial")
    _make(project, [(cell, job)], results.append)
    attempt = _attempt(project, cell, results[0], _tail(job.log))
    if attempt.image is None:
        kind = HostError if attempt.verdict == "inconclusive" else BuildFailed
        raise kind("\n".join([f"{attempt.reason} The log is {job.log}.", *attempt.lines]))
    return attempt.image


def _attempt(project: Project, cell: Cell, built: build.Built, log: str) -> Attempt:
    attempt = Attempt(
        inputs=project.inputs(cell),
        target=cell.target.id,
        stage="build",
        verdict="passed",
        subject=project.subject(cell),
        seconds=round(built.seconds, 1),
    )
    if built.image_id and built.config_digest:
        image = Identity("engine", built.image_id, built.config_digest)
        return replace(attempt, image=image, size=built.size)
    reason, *lines = printable(built.error or "The build gave no image.").splitlines()
    found = explain_lines([*log.splitlines(), reason])
    # The builder says whose fault it was. The log only names it, and must agree.
    cause = "runner-error" if built.host_fault else "build-error"
    agrees = found.cause is not None and (found.cause in _HOST_CAUSES) == built.host_fault
    if agrees and found.cause:
        cause = found.cause
    job = built.job
    where = [f"--file={job.folder / 'Dockerfile'}"] * (job.context != ".")
    folder = shlex.join([*job.options, *where, str(job.folder / job.context)])
    return replace(
        attempt,
        verdict="inconclusive" if built.host_fault else "failed",
        cause=cause,
        reason=reason,
        fix=found.fix if agrees else CAUSES[cause].fix,
        lines=tuple(lines[-12:]),
        replay=f"{project.engine.docker_command} build --network=host {folder}",
    )


def _tail(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _LOG_BYTES))
            return printable(file.read().decode(errors="replace"))
    except OSError:
        return ""
