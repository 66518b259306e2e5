"""The catalogue: every published build of PyTorch, JAX and TensorFlow.

It says what exists; a framework's layer says how to install it. `data/listed.json` is what the
publishers' indexes list, written by `scripts/refresh_catalogue.py`. `data/documented.json` adds
what only their documentation says.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from knowngood.system.mirrors import TORCH_INDEX

FRAMEWORKS = ("jax", "tensorflow", "torch")
PYPI, PYTORCH, CONDA = SOURCES = ("pypi", "pytorch", "conda-forge")
DATA = Path(__file__).with_name("data")
_CPU = "cpu"
_FOR_THE_CPU = (CONDA, PYTORCH, PYPI)  # smallest first: PyPI's wheel carries CUDA


@dataclass(frozen=True)
class FrameworkBuild:
    framework: str
    release: str
    cuda: str | None  # None for the CPU
    source: str
    day: date | None = None  # when the release came out
    pythons: tuple[str, ...] = ()  # oldest first; empty if unknown
    companions: Mapping[str, str] = field(default_factory=dict, hash=False)  # "" is any version
    archs: tuple[str, ...] = ()  # empty if unknown, or if all is compiled at run time
    listed: bool = False  # it was seen in its source's index
    guessed: bool = False  # it is newer than the catalogue, and taken to be like the newest there

    @property
    def variant(self) -> str:
        """As PyTorch names it: cpu or cu118."""
        return f"cu{self.cuda.replace('.', '')}" if self.cuda else _CPU

    @property
    def suffix(self) -> str:
        """What follows the release in the version of a wheel on PyTorch's own index."""
        return f"+{self.variant}" if self.source == PYTORCH else ""

    @property
    def index_pages(self) -> tuple[str, ...]:
        """All that is read of PyTorch's own index, which also has old copies of other packages."""
        packages = (self.framework, *self.companions) if self.source == PYTORCH else ()
        return tuple(f"{self.variant}/{package}/" for package in packages)

    @property
    def settled(self) -> date | None:
        """The day by which all that came out with it was there."""
        return self.day and self.day + timedelta(days=2)

    @property
    def install(self) -> str:
        """The command that installs it outside an image."""
        name, release, cuda = self.framework, self.release, self.cuda
        if self.source == CONDA:
            build = f"cuda{cuda.replace('.', '')}" if cuda else _CPU
            return f'conda install -c {CONDA} "pytorch={release}={build}*"'
        if self.source == PYTORCH:
            index = f"{TORCH_INDEX}/{self.variant}"
            return f"pip install {name}=={release}{self.suffix} --extra-index-url {index}"
        if name == "jax" and cuda:
            return f'pip install "jax[cuda{cuda.partition(".")[0]}]=={release}"'
        if name == "tensorflow" and cuda:
            if Version(release) >= Version("2.15"):
                return f'pip install "tensorflow[and-cuda]=={release}"'
            name += "-gpu" * (Version(release) < Version("2.1"))
            libraries = f"conda install -c {CONDA} cudatoolkit={cuda} cudnn"
            return f"{libraries} && pip install {name}=={release}"
        return f"pip install {name}=={release}"

    def conda_spec(self, companion: str) -> str:
        """conda-forge does not always pair the same patch releases."""
        minor = ".".join(self.companions[companion].split(".")[:2])
        return f"{companion}={minor}" if minor else companion


@cache
def builds(framework: str) -> tuple[FrameworkBuild, ...]:
    """The newest release first; of one release and CUDA version, the one to take first."""
    if framework not in FRAMEWORKS:
        return ()
    first = _load("documented")[framework]["first"]

    def rank(build: FrameworkBuild) -> tuple[Version, bool, int]:
        order = SOURCES if build.cuda else _FOR_THE_CPU
        is_first = [build.release, build.cuda, build.source] in first
        return Version(build.release), is_first, -order.index(build.source)

    releases = _load("listed")[framework]["releases"]
    found = (build for release in releases for build in _builds(framework, release))
    return tuple(sorted(found, key=rank, reverse=True))


def default_release(framework: str, cuda: str | None) -> str | None:
    """What a cell gets that names no release. Refreshing the catalogue never moves it."""
    defaults: dict[str, str] = _load("listed")[framework]["defaults"]
    return defaults.get(cuda or _CPU)


def guessed(framework: str, release: str) -> tuple[FrameworkBuild, ...]:
    """For a release newer than the catalogue, builds like those of the newest that it has."""
    known = builds(framework)
    if not known or Version(release) <= Version(known[0].release):
        return ()
    unknown: dict[str, Any] = {"day": None, "listed": False, "guessed": True}
    return tuple(
        replace(build, release=release, companions=dict.fromkeys(build.companions, ""), **unknown)
        for build in known
        if build.release == known[0].release
    )


def archs_of(
    framework: str, release: str, cuda: str | None, source: str, *, windows: bool = False
) -> tuple[str, ...]:
    """For Windows, empty unless that build is known to serve more GPUs."""
    table = "windows_archs" if windows else "archs"
    for rule in _load("documented").get(framework, {}).get(table, ()) if cuda else ():
        ranges = ((release, rule.get("releases", "")), (cuda or "", rule.get("cuda", "")))
        if rule.get("source", source) == source and all(_within(*each) for each in ranges):
            return tuple(rule["archs"].split())
    return ()


def unplanned(framework: str, release: str) -> dict[str, tuple[str, ...]]:
    """By CUDA version, the GPU code of builds that no layer installs; empty where it is unknown."""
    last = f"{release}.99" if release.replace(".", "", 1).isdigit() else release  # 1.3 is 1.3.1
    rows = _documented(framework, "unplanned", last)
    return {cuda: tuple(row["archs"].split()) for row in rows for cuda in row["cudas"].split()}


def left_out(framework: str, release: str) -> str | None:
    """Why a release that has CUDA code has no CUDA build here."""
    return next((row["reason"] for row in _documented(framework, "left_out", release)), None)


def _documented(framework: str, table: str, release: str) -> Iterator[Any]:
    rows = _load("documented").get(framework, {}).get(table, ())
    return (row for row in rows if _within(release, row["releases"]))


def _builds(framework: str, release: str) -> Iterator[FrameworkBuild]:
    entry = _load("listed")[framework]["releases"][release]
    listed = {(source, cuda) for source in SOURCES for cuda in entry.get(source, "").split()}
    documented = {
        (source, cuda)
        for releases, sources in _load("documented")[framework]["builds"]
        if _within(release, releases)
        for source, cudas in sources.items()
        for cuda in cudas.split()
    }
    for source, place in sorted(listed | documented):
        cuda = None if place == _CPU else place
        pythons = entry.get(f"{source} {place}", entry["pythons"])
        yield FrameworkBuild(
            *(framework, release, cuda, source, date.fromisoformat(entry["day"])),
            pythons=tuple(pythons.split()),
            companions=entry.get("companions", {}),
            archs=archs_of(framework, release, cuda, source),
            listed=(source, place) in listed or source == PYPI,
        )


@cache
def _within(version: str, specifier: str) -> bool:
    return SpecifierSet(specifier).contains(version, prereleases=True)


@cache
def _load(name: str) -> Any:
    return json.loads((DATA / f"{name}.json").read_bytes())
