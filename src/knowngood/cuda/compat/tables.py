"""The tables in `data/`, read once into frozen rows.

JSON and named tuples, not YAML and dataclasses: `check` and `inspect` are mostly start-up time.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

Version = tuple[int, ...]


def version(text: str) -> Version:
    """Dotted numbers in a form that compares rightly: 570.26 is older than 570.124.06."""
    return tuple(int(part) for part in text.split("."))


class Toolkit(NamedTuple):
    name: str
    paired: str
    floor: str
    ptx: str
    min_gcc: int | None = None
    gcc: int | None = None
    clang: int | None = None
    released: bool = True
    listed: bool = True  # False: newer than the table, so its figures are only lower bounds

    @property
    def paired_branch(self) -> int:
        return version(self.paired)[0]


class Architecture(NamedTuple):
    sm: int
    generation: str
    first: str
    last: str | None = None
    first_driver: int | None = None
    last_driver: int | None = None
    tegra: bool = False
    listed: bool = True  # False: newer than the table, so its figures are only lower bounds

    def __str__(self) -> str:
        return f"sm{self.sm} ({self.generation})" if self.listed else f"sm{self.sm}"

    def compiled_by(self, toolkit: Toolkit) -> bool:
        if not self.listed:
            return not toolkit.listed
        release = version(toolkit.name)
        return version(self.first) <= release and (not self.last or release <= version(self.last))

    def dropped_by(self, branch: int) -> bool:
        # Windows numbers the releases of branch 470 from 470 to 475.
        return self.last_driver is not None and branch > self.last_driver + 5

    def drivers_from(self, oldest: object) -> str:
        return f"{oldest} to {self.last_driver}" if self.last_driver else f"{oldest} or newer"

    def unknown_to(self, branch: int) -> bool:
        return branch < (self.first_driver or 0)


@cache
def load(name: str) -> Any:
    return json.loads((Path(__file__).with_name("data") / f"{name}.json").read_bytes())


@cache
def toolkits() -> dict[str, Toolkit]:
    """Oldest first."""
    return {name: Toolkit(name, **row) for name, row in load("toolkits")["toolkits"].items()}


@cache
def architectures() -> dict[int, Architecture]:
    rows = load("architectures")["architectures"]
    return {int(sm): Architecture(int(sm), **row) for sm, row in rows.items()}


def newest_toolkit() -> Toolkit:
    return next(reversed(toolkits().values()))


def toolkit(name: str) -> Toolkit:
    """The row of a version that `parse_cuda` returned."""
    return toolkits().get(name) or newest_toolkit()._replace(name=name, listed=False)


def architecture(sm: int) -> Architecture:
    return architectures().get(sm) or Architecture(sm, "", newest_toolkit().name, listed=False)


def ptx_toolkit(isa: Version) -> Toolkit:
    """The first toolkit whose driver compiles this PTX version."""
    for row in toolkits().values():
        if version(row.ptx) >= isa:
            return row
    return newest_toolkit()._replace(listed=False)


def ptx_branch(toolkit: Toolkit) -> int:
    """The oldest driver branch that compiles the toolkit's PTX."""
    return ptx_toolkit(version(toolkit.ptx)).paired_branch


def driver_toolkit(branch: int) -> Toolkit | None:
    """The newest CUDA version that a driver branch fully supports."""
    return next((row for row in reversed(toolkits().values()) if row.paired_branch <= branch), None)


def forward_compatible(toolkit: Toolkit, branch: int) -> bool:
    newest = load("toolkits")["forward_compatibility"].get(str(branch))
    return newest is not None and version(toolkit.name) <= version(newest)
