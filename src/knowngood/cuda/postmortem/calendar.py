"""When packages were released. `scripts/refresh_calendar.py` writes the table."""

import json
import lzma
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from knowngood.cuda.doctor.setup import Package

FILE = Path(__file__).with_name("data") / "calendar.json.xz"
# What a wheel calls the tool that built it, and that tool's name for pip.
BUILDERS = {"bdist_wheel": "wheel", "flit": "flit-core", "poetry": "poetry-core"} | {
    name: name for name in ("setuptools", "hatchling", "poetry-core", "pdm-backend", "maturin")
}
# Wheels are built with their tool's latest release, more often than not. Three in four of a
# thousand came out within this time of it.
_LAG = timedelta(days=150)


def day(package: Package) -> date | None:
    """The day of its release; or, for one that the table lacks, a guess from its builder's."""
    if listed := _releases(package.name).get(package.release):
        return listed
    builder, release = package.builder or ("", "")
    built = _releases(BUILDERS.get(builder, "")).get(release)
    return built + _LAG if built else None


def is_listed(package: Package) -> bool:
    return package.release in _releases(package.name)


def first_day(needed: Requirement) -> date | None:
    """When the requirement could first be met."""
    days = _releases(needed.name)
    return min((days[each] for each in needed.specifier.filter(days)), default=None)


def newest(name: str, *, by: date = date.max, within: str = "") -> str | None:
    try:
        allowed = SpecifierSet(within).filter(_releases(name))
    except InvalidSpecifier:  # a log may ask for one that is not valid today, such as >=1.*
        return None
    return next((each for each in allowed if _releases(name)[each] <= by), None)


@cache
def _releases(name: str) -> dict[str, date]:
    """The highest first."""
    pairs = (pair.split("=") for pair in _table().get(name, "").split())
    return {release: date.fromisoformat(released) for release, released in pairs}


@cache
def _table() -> dict[str, str]:
    return dict(json.loads(lzma.decompress(FILE.read_bytes())))
