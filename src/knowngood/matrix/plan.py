"""From a matrix to its cells, with what cannot work ruled out. Needs no engine."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from knowngood.cuda import compat
from knowngood.matrix.file import MatrixFile
from knowngood.matrix.layers import Catalog, Recipe, Unavailable
from knowngood.matrix.model import Block, Exclusion
from knowngood.matrix.target import CPU, Target
from knowngood.system.errors import InputError, did_you_mean

MAX_CELLS = 50_000
INTERMITTENT_REPEAT = 3


@dataclass(frozen=True)
class Cell:
    target: Target
    driver: int | None  # a branch; None is `any`
    recipe: Recipe | None = None  # None when excluded
    cause: str | None = None
    reason: str | None = None
    warnings: tuple[str, ...] = ()
    repeat: int = 1

    @property
    def id(self) -> str:
        return f"{self.target.id}-r{self.driver}" if self.driver else self.target.id

    def suits(self, driver: str) -> bool:
        """Whether the image should work under this driver, a branch or a full version."""
        if self.target.cuda is None or self.recipe is None:
            return True
        answer = compat.check(
            self.target.cuda,
            self.target.gpu,
            driver,
            self.recipe.archs,
            ptx_cuda=self.recipe.ptx_cuda,
        )
        return answer.verdict != "fails"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "framework": self.target.framework,
            "name": self.target.name,
            "cuda": self.target.cuda,
            "gpu": self.target.gpu,
            "driver": str(self.driver or "any"),
            "status": "pending" if self.recipe else "excluded",
            "cause": self.cause,
            "reason": self.reason,
            "warnings": list(self.warnings),
            "repeat": self.repeat,
        }


@dataclass(frozen=True)
class Plan:
    cells: tuple[Cell, ...]  # in the order of the file
    warnings: tuple[str, ...]

    @property
    def first_name(self) -> str:
        """The first framework that the file names. It owns the short tags."""
        return self.cells[0].target.name

    def select(self, patterns: Sequence[str]) -> tuple[Cell, ...]:
        """The cells that these ids or globs name; all of them if there are none."""
        if not patterns:
            return self.cells
        ids = {cell.id for cell in self.cells}
        chosen: set[str] = set()
        for pattern in map(str.lower, patterns):
            found = {pattern} & ids or {
                cell.id
                for cell in self.cells
                if fnmatchcase(cell.id, pattern) or fnmatchcase(cell.target.id, pattern)
            }
            if not found:
                advice = did_you_mean(pattern, ids) or " `knowngood plan` lists them."
                raise InputError(f'No cell matches "{pattern}".{advice}')
            chosen |= found
        return tuple(cell for cell in self.cells if cell.id in chosen)


_Key = tuple[Target, int | None]


def make_plan(file: MatrixFile, catalog: Catalog) -> Plan:
    exclusions = file.matrix.exclude
    unused = set(range(len(exclusions)))
    judge = _Judge(file, catalog)
    cells = []
    for (target, driver), included in _expand(file).items():
        hits = [n for n, rule in enumerate(exclusions) if _matches(rule, target, driver)]
        if hits and not included:
            unused.difference_update(hits)
            reason = exclusions[hits[0]].reason or f"Excluded at {file.where('exclude', hits[0])}."
            cells.append(Cell(target, driver, cause="excluded-by-user", reason=reason))
        else:
            cells.append(judge.cell(target, driver))
    warnings = [
        f'{file.where("exclude", n)}: this exclude matches no cell of "matrix".'
        for n in sorted(unused)
    ]
    return Plan(tuple(cells), tuple(warnings))


def _expand(file: MatrixFile) -> dict[_Key, bool]:
    """Every combination in the order of the file, and whether `include` names it."""
    blocks = [
        (section, n, block)
        for section in sorted(("matrix", "include"), key=lambda key: file.root.line_of([key]))
        for n, block in enumerate(getattr(file.matrix, section))
    ]
    total = 0
    for section, n, block in blocks:
        per_gpu = len(block.cuda) * len(block.driver)
        total += len(block.framework) * sum(1 if gpu == CPU else per_gpu for gpu in block.gpu)
        if total > MAX_CELLS:
            raise InputError(
                f"{file.where(section, n)}: more than {MAX_CELLS:,} cells. Split the file."
            )
    found: dict[_Key, bool] = {}
    owners: dict[str, tuple[Target, tuple[str, int]]] = {}
    for section, n, block in blocks:
        for target, driver in _product(block):
            owner, first = owners.setdefault(target.id, (target, (section, n)))
            if owner != target:
                raise InputError(
                    f"{file.where(section, n)}: two different images would both be {target.id} "
                    f"(the other is at {file.where(*first)}). Put each in a block of its own, "
                    'and give one a "name:".'
                )
            found[target, driver] = section == "include" or found.get((target, driver), False)
    return found


def _product(block: Block) -> Iterator[_Key]:
    for framework in block.framework:
        identity = (block.name or framework.name, framework.name, framework.version)
        if CPU in block.gpu:
            yield Target(*identity, None, CPU, block.base), None
        for cuda, gpu in itertools.product(block.cuda, block.gpu):
            if gpu != CPU:
                target = Target(*identity, cuda, gpu, block.base)
                yield from ((target, driver) for driver in block.driver)


def _matches(rule: Exclusion, target: Target, driver: int | None) -> bool:
    axes: tuple[tuple[Sequence[object], object], ...] = (
        (rule.gpu, target.gpu),
        (rule.cuda, target.cuda),
        (rule.name, target.name),
        (rule.driver, driver if target.cuda else CPU),
    )
    return all(value in wanted for wanted, value in axes if wanted) and (
        not rule.framework
        or any(
            each.name == target.framework and each.version in (None, target.version)
            for each in rule.framework
        )
    )


class _Judge:
    """Decides whether a combination is worth building."""

    def __init__(self, file: MatrixFile, catalog: Catalog) -> None:
        self._matrix = file.matrix
        self._catalog = catalog
        self._recipes: dict[Target, Recipe | Unavailable] = {}
        self._known_bad = tuple(problem.known_bad() for problem in file.matrix.known_bad)

    def _recipe(self, target: Target) -> Recipe | Unavailable:
        if target not in self._recipes:
            try:
                self._recipes[target] = self._catalog.resolve(target, self._matrix.workload)
            except Unavailable as unavailable:
                self._recipes[target] = unavailable
        return self._recipes[target]

    def _command(self, target: Target) -> str | None:
        workload = self._matrix.workload
        if workload is None:
            return None
        return (workload.cpu_command if target.gpu == CPU else None) or workload.command

    def cell(self, target: Target, driver: int | None) -> Cell:
        recipe = self._recipe(target)
        warnings: tuple[str, ...] = ()
        # Hardware that cannot work is a deeper reason than a framework with no build for it.
        if target.cuda:
            archs, ptx_cuda = (
                (recipe.archs, recipe.ptx_cuda) if isinstance(recipe, Recipe) else (None, None)
            )
            branch = str(driver) if driver else None
            answer = compat.check(target.cuda, target.gpu, branch, archs, ptx_cuda=ptx_cuda)
            if answer.verdict == "fails":
                return Cell(target, driver, cause=answer.cause, reason=answer.reason)
            warnings = answer.warnings
        if isinstance(recipe, Unavailable):
            return Cell(target, driver, cause=recipe.cause, reason=recipe.reason)
        command = self._command(target)
        problems = compat.known_problems(
            target.framework, target.cuda, target.gpu, driver, command, self._known_bad
        )
        for problem in problems:
            if not problem.intermittent:
                cause = problem.cause or "known-bad"
                return Cell(target, driver, cause=cause, reason=problem.reason)
            if not any(problem.reason in warning for warning in warnings):
                warnings = (*warnings, problem.reason)
        repeat = self._matrix.gate.repeat or (INTERMITTENT_REPEAT if problems else 1)
        return Cell(target, driver, recipe, warnings=warnings, repeat=repeat)
