"""Which tags the evidence has earned. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Identity, Publication
from knowngood.matrix.plan import Cell, Plan


@dataclass(frozen=True)
class Promotion:
    cell: Cell
    inputs: str
    image: Identity
    moving: tuple[str, ...]

    @property
    def fixed(self) -> str:
        return fixed_tag(self.cell, self.image)


def fixed_tag(cell: Cell, image: Identity) -> str:
    return f"{cell.id}-{image.short}"


def moving_tags(cell: Cell, first_name: str) -> tuple[str, ...]:
    """The cell's id, after the short tag if it has one."""
    has_short = cell.driver is None and cell.target.name == first_name
    return (cell.target.hardware, cell.id) if has_short else (cell.id,)


def with_driverless(cells: Iterable[Cell], matrix: Iterable[Cell]) -> list[Cell]:
    """The buildable cells, each with its twin of driver `any`, unless the matrix excludes that."""
    listed = {cell.id: cell for cell in matrix}
    found: dict[str, Cell] = {}
    for cell in cells:
        twin = listed.get(cell.target.id) or replace(cell, driver=None)
        found |= {each.id: each for each in (twin, cell) if each.recipe}
    return list(found.values())


def promotions(
    cells: Iterable[Cell], inputs: Mapping[str, str], judge: Judge, plan: Plan
) -> list[Promotion]:
    """`inputs` is by target id."""
    found = []
    for cell in with_driverless(cells, plan.cells):
        standing = judge.standing(cell, inputs[cell.target.id])
        if standing.status == "passed" and standing.image:
            tags = moving_tags(cell, plan.first_name)
            found.append(Promotion(cell, inputs[cell.target.id], standing.image, tags))
    return found


def may_replace(earlier: Publication, bad: Publication) -> bool:
    if (earlier.cell, earlier.workload) != (bad.cell, bad.workload):
        return False
    if bad.subject and not earlier.subject:
        return False  # It may be the same code, built before subjects were recorded.
    ours, theirs = set(bad.origin.project), earlier.origin.project
    return not (ours and theirs and ours.isdisjoint(theirs))
