"""Which of the packages in a failure do not suit each other, by what they ask for and by age."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from packaging.requirements import Requirement

from knowngood.cuda.doctor.requirements import is_met, needs
from knowngood.cuda.doctor.setup import Package, Setup
from knowngood.cuda.postmortem import calendar
from knowngood.cuda.postmortem.cast import Cast

_APART = timedelta(days=365)  # most packages warn for about so long before they drop a name
_NAMED = 3
# Those whose objects other packages handle, so that they break them without being in the traceback.
_RESTLESS = (
    *("torch", "tensorflow", "keras", "jax", "flax", "transformers", "diffusers", "datasets"),
    *("pytorch-lightning", "lightning", "gym", "gymnasium", "pydantic", "protobuf", "pillow"),
    *("numpy", "scipy", "pandas", "scikit-learn", "matplotlib", "networkx", "pyarrow"),
)


class Gap(NamedTuple):
    """A package, and those that it uses which came out long after it."""

    old: Package
    day: date
    newer: tuple[Package, ...]
    users: tuple[Package, ...]  # those that lead to it in the traceback
    is_seen: bool  # the failure itself involves the newer ones

    def describe(self) -> str:
        about = "" if calendar.is_listed(self.old) else "about "
        newer = ", ".join(map(str, self.newer[:_NAMED]))
        return f"{self.old} is from {about}{self.day:%Y-%m}, a year or more before {newer}."

    @property
    def pins(self) -> list[str]:
        """What it met of them. Empty where nothing tells which of them broke it."""
        then = ((each.name, calendar.newest(each.name, by=self.day)) for each in self.newer)
        return [f'"{name}<={release}"' for name, release in then if release and self.is_seen]

    @property
    def whole_environment(self) -> str:
        """setuptools is named, since older packages use it without saying so."""
        name, options = self.old.name, f"--exclude-newer {self.day + timedelta(days=1)}"
        if not calendar.is_listed(self.old):  # it may be later than the guess
            options += f" --exclude-newer-package {name}=false"
        wanted = [f"{name}=={self.old.release}", *(each.name for each in self.users), "setuptools"]
        return f"uv pip install {options} {' '.join(wanted)}"


def unmet(cast: Cast, setup: Setup) -> str | None:
    """The fix for a requirement that one package in the failure has of another, if one is unmet."""
    present = {each.name: each for each in cast.all}
    for package in reversed(cast.running):
        for needed in needs(package, setup, present.__contains__):
            if not is_met(needed, present[needed.name]):
                wanted = f"{needed.name}{needed.specifier}"
                return (
                    f"{package} requires {wanted}, and {present[needed.name]} is installed. Run: "
                    f'pip install "{wanted}". Or install the {package.name} that is made for yours.'
                )
    return None


def gap(cast: Cast, setup: Setup) -> Gap | None:
    """The innermost package that is older than one that it reaches; or else, than its needs."""
    dated = [(each, day) for each in reversed(cast.running) if (day := _day(each, setup))]
    for package, day in dated:
        reached = [each for each in reversed(cast.all) if each not in cast.before(package)]
        if newer := _newer([*cast.named, *reached], day):
            return Gap(package, day, newer, cast.before(package), is_seen=True)
    for package, day in dated[:1]:
        names = [each.name for each in needs(package, setup, _RESTLESS.__contains__)]
        if newer := _newer(setup.has(*names), day):
            return Gap(package, day, newer, cast.before(package), is_seen=False)
    return None


def is_vouched_for(found: Gap, setup: Setup) -> bool:
    """Whether a package of the newer ones' own time relies on the old one, as it would not if the
    two clashed. A framework calls whatever it is handed, so its word counts for nothing."""
    days = filter(None, (_day(each, setup) for each in found.users if each.name not in _RESTLESS))
    return any(not _newer(found.newer, day) for day in days)


def in_the_way(name: str, bound: str, setup: Setup) -> Iterator[str]:
    """The packages that must move too, since they refuse the release which a pin would bring."""
    release = calendar.newest(name, within=bound)
    for package, needed in _asking_for(name, setup) if release else ():
        if not is_met(needed, Package(name, release or "")):
            # A little-known one may have no older release, and can go with what brought it in.
            users = [] if calendar.is_listed(package) else list(_asking_for(package.name, setup))
            yield from [user.name for user, _ in users] or [package.name]


def _asking_for(name: str, setup: Setup) -> Iterator[tuple[Package, Requirement]]:
    for package in setup.packages.values():
        yield from ((package, needed) for needed in needs(package, setup, name.__eq__))


def _day(package: Package, setup: Setup) -> date | None:
    """No release is older than what it requires, whatever its builder suggests."""
    day = calendar.day(package)
    if day is None or calendar.is_listed(package):
        return day
    return max([day, *filter(None, map(calendar.first_day, needs(package, setup, bool)))])


def _newer(packages: Iterable[Package], day: date) -> tuple[Package, ...]:
    """Patch releases take nothing away, so the series must be another."""
    return tuple(
        each
        for each in dict.fromkeys(packages)
        if calendar.is_listed(each)
        and (calendar.day(each) or day) - day >= _APART
        and Package(each.name, calendar.newest(each.name, by=day) or "").number[:2]
        not in (each.number[:2], ())
    )
