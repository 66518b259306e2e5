"""What installed packages say that they need of each other."""

import re
from collections.abc import Callable, Iterator

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from knowngood.cuda.doctor.setup import Package, Setup


def needs(package: Package, setup: Setup, of: Callable[[str], bool]) -> Iterator[Requirement]:
    """Only for the names that `of` accepts: parsing is slow, and an environment has thousands."""
    python = {"python_version": setup.python or "", "python_full_version": f"{setup.python}.99"}
    for text in package.requires or ():
        name = canonicalize_name(re.split(r"[^\w.-]", text, maxsplit=1)[0])
        if not of(name):
            continue
        try:
            needed = Requirement(text)
            if needed.marker is None or needed.marker.evaluate({"extra": "", **python}):
                needed.name, needed.marker = name, None
                yield needed
        except (InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
            continue


def is_met(needed: Requirement, present: Package) -> bool:
    return not present.number or needed.specifier.contains(present.version, prereleases=True)
