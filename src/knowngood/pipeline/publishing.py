"""Publishing what has passed."""

from collections.abc import Sequence

from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.pipeline.signing import sign
from knowngood.publish.publisher import Publisher
from knowngood.publish.tags import promotions
from knowngood.system.errors import KnownGoodError


def publisher(project: Project, *, retarget: bool = False, rollback: bool = False) -> Publisher:
    return Publisher(
        project.destination.tag_store(),
        project.store,
        project.judge,
        project.checkout,
        project.source.name,
        retarget,
        rollback,
    )


def run(
    project: Project, cells: Sequence[Cell], *, retarget: bool, rollback: bool
) -> list[KnownGoodError]:
    """Returns what went wrong. One tag's trouble stops no other."""
    # Others must see our evidence before our tags, and we must see a failure that came in late.
    project.push_evidence()
    project.pull_evidence()
    mover = publisher(project, retarget=retarget, rollback=rollback)
    inputs = {cell.target.id: project.inputs(cell) for cell in cells if cell.recipe}
    errors = []
    earned = promotions(cells, inputs, project.judge, project.plan)
    for promotion in earned:
        try:
            mover.promote(promotion)
        except KnownGoodError as error:
            errors.append(error)
    try:
        mover.restore()
    except KnownGoodError as error:
        errors.append(error)
    return errors + sign(project, earned)
