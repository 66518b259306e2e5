"""Building a cell again from nothing, to see whether the same image comes out."""

from dataclasses import dataclass, replace

from knowngood.images import build
from knowngood.matrix.plan import Cell
from knowngood.pipeline import building
from knowngood.pipeline.project import Project
from knowngood.system.errors import HostError, InputError, KnownGoodError


@dataclass(frozen=True)
class Comparison:
    id: str
    digest: str
    rebuilt: str
    same_digest: bool
    differences: tuple[str, ...]


def run(project: Project, cell: Cell, *, bootstrap: bool) -> Comparison:
    """The rebuild is thrown away, and leaves no evidence."""
    if cell.target.existing:
        raise InputError(f"{cell.id} is an existing image, so there is nothing to rebuild.")
    original = _original(project, cell)
    job = building.job_for(project, cell, bootstrap=bootstrap)
    job = replace(job, tag=f"{job.tag}-verify")
    (built,) = build.build_all(project.engine, [job], no_cache=True)
    if built.image_id is None:
        kind = HostError if built.host_fault else KnownGoodError
        raise kind(f"{cell.target.id} no longer builds: {built.error}\nThe log is {job.log}")
    try:
        same = built.image_id == original
        differences = () if same else tuple(build.compare(project.engine, original, built.image_id))
        return Comparison(cell.target.id, original, built.image_id, same, differences)
    finally:
        project.engine.untag(job.tag)


def _original(project: Project, cell: Cell) -> str:
    """The engine's id for the image that the evidence is about."""
    inputs = project.inputs(cell)
    built, candidate = project.judge.built(inputs), project.judge.image(inputs)
    found = project.engine.image(built.digest) if built else None
    if found is None and candidate and candidate.kind == "manifest":
        reference = f"{project.destination.candidates}@{candidate.digest}"
        project.engine.pull(reference)
        found = project.engine.image(reference)
    if found is None:
        raise InputError(f"{cell.id} has no image to compare with. Run `knowngood build` first.")
    return found.id
