"""Which releases of the most used packages have a module, a name, an attribute or an argument.

`refresh` writes `data/` from the wheels. A line holds an owner (see `interface`), the first release
that has some of its names, the first that has them no more, and those names. A name that comes and
goes with its owner is left out, except in outer modules and base classes.
"""

import lzma
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")
SUFFIX = ".tsv.xz"
ITSELF, NEEDED = ".", "!"
PYTHON, CUDA = "python", "cuda"  # stand for packages, to name the histories of these two
HEADERS = "headers"  # the owner of the toolkit's header files; CUDA owns the names in them


class Span(NamedTuple):
    package: str
    owner: str
    first: str  # empty if the oldest release that was read has it
    gone: str  # empty if the newest has it


@cache
def packages() -> tuple[str, ...]:
    found = {path.name.removesuffix(SUFFIX) for path in DATA.glob(f"*{SUFFIX}")}
    return tuple(sorted(found - {PYTHON, CUDA}))


def span(package: str, owner: str, name: str = ITSELF) -> Span | None:
    return next(spans(package, re.escape(owner), name), None)


def spans(package: str, owners: str, name: str) -> Iterator[Span]:
    """For each owner that a regular expression matches."""
    for found in re.finditer(rf"\n({owners})\t(.*)", _text(package)):
        first, gone, held = found[2].split("\t")
        if name in held.split():
            yield Span(package, found[1], first, gone)


def names(module: str) -> set[str]:
    """All that are recorded of a module, in any release, and its submodules."""
    text = _text(module.partition(".")[0])
    owner = re.escape(module)
    rows = re.findall(rf"\n{owner}(?:\t.*\t(.*)|\.(\w+)\t)", text)
    return {name for row in rows for name in " ".join(row).split()}


@cache
def _text(package: str) -> str:
    if package not in (*packages(), PYTHON, CUDA):
        return ""
    return "\n" + lzma.decompress((DATA / f"{package}{SUFFIX}").read_bytes()).decode()
