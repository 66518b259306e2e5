"""The lines of a matrix that would give the remaining nodes an image."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from knowngood.cuda import compat
from knowngood.cuda.compat import names
from knowngood.matrix.plan import Cell, Planner
from knowngood.matrix.target import CPU, Target
from knowngood.results.fleet.coverage import Kind

_COPIED = ("source", "base", "existing", "dockerfile", "python")


@dataclass(frozen=True)
class Advice:
    blocks: tuple[dict[str, Any], ...]  # to add under `matrix:`
    waiting: tuple[str, ...]  # cells that the matrix has for these nodes, and that are not proven
    hopeless: tuple[str, ...]  # hardware for which nothing can be built

    @property
    def lines(self) -> list[str]:
        return [f"  - {_flow(block)}" for block in self.blocks]


@dataclass(frozen=True)
class Adviser:
    planner: Planner
    targets: Sequence[Target]  # those in use, best first: new cells are modelled on them
    cells: Sequence[Cell] = ()

    def advise(self, kinds: Sequence[Kind]) -> Advice:
        drivers: dict[Target, set[int | None]] = {}
        waiting, hopeless = [], []
        listed = {cell.id for cell in self.cells}
        for gpu, driver in dict.fromkeys(_gaps(kinds)):
            cell = self._best(gpu, driver)
            if cell is None:
                hopeless.append(gpu + f" with driver {driver}" * bool(driver))
            elif cell.id in listed:
                waiting.append(cell.id)
            else:
                drivers.setdefault(cell.target, set()).add(cell.driver)
        blocks = (_block(target, branches) for target, branches in drivers.items())
        return Advice(tuple(blocks), tuple(dict.fromkeys(waiting)), tuple(hopeless))

    def _best(self, gpu: str, driver: str | None) -> Cell | None:
        """One that is listed, else the first with no warning, else the first that can work."""
        branch = compat.branch_of(driver)
        listed = {cell.id: cell for cell in self.cells}
        planned = (self.planner.cell(target, branch) for target in self._choices(gpu))
        cells = (listed.get(cell.id, cell) for cell in planned)
        usable = [cell for cell in cells if cell.recipe and (not driver or cell.suits(driver))]
        return min(usable, key=lambda c: (c.id not in listed, bool(c.warnings)), default=None)

    def _choices(self, gpu: str) -> list[Target]:
        """An image that exists needs only a test. After those, CUDA versions that are in use."""
        found = [target for target in self.targets if target.gpu == gpu]
        used = [target.cuda for target in self.targets if target.cuda]
        versions = [None] if gpu == CPU else [*used, *reversed(compat.toolkits_for(gpu))]
        for target in self.targets:
            is_given = target.base or target.is_foreign  # and so is its CUDA
            for cuda in dict.fromkeys(versions):
                if cuda == target.cuda or not is_given:
                    found.append(replace(target, cuda=cuda, gpu=gpu))
        return list(dict.fromkeys(found))


def _gaps(kinds: Sequence[Kind]) -> Iterator[tuple[str, str | None]]:
    for kind in [each for each in kinds if each.generation != CPU] or kinds:
        is_arm = any(names.is_arm(gpu.name) for gpu in kind.host.gpus)
        is_unknown = kind.choice.fit and not kind.host.driver  # it may be proven already
        if not (is_arm or is_unknown):
            yield from ((gpu, None if gpu == CPU else kind.host.driver) for gpu in kind.unproven)


def _block(target: Target, drivers: set[int | None]) -> dict[str, Any]:
    branches = [driver or "any" for driver in sorted(drivers, key=lambda each: each or 0)]
    block = {
        "name": target.name != target.framework and target.name,
        "framework": target.framework + f"=={target.version}" * bool(target.version),
        **{key: getattr(target, key) for key in _COPIED},
        "cuda": target.cuda,
        "gpu": target.gpu,
        "driver": drivers != {None} and (branches if branches[1:] else branches[0]),
        **{key: list(getattr(target, key)) for key in ("pip", "conda", "apt")},
    }
    return {key: value for key, value in block.items() if value}


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    return str(value) if re.fullmatch(r"\w[\w.=-]*", str(value)) else json.dumps(value)
