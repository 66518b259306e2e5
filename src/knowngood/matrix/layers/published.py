"""Which of the catalogue's builds a cell gets, and on which Python; or why there is none."""

from collections.abc import Iterable, Sequence
from datetime import date

from packaging.version import InvalidVersion, Version

from knowngood.cuda import catalogue
from knowngood.cuda.catalogue import CONDA, FrameworkBuild
from knowngood.matrix.layers.choose import within
from knowngood.matrix.layers.layer import Build, Layer
from knowngood.matrix.layers.recipe import Request, Unavailable

PYTHONS = tuple(f"3.{minor}" for minor in range(6, 15))


def choose_published(layer: Layer, request: Request) -> tuple[FrameworkBuild, Build]:
    """The build, and the row of the layer that installs it."""
    name, cuda, python = request.framework, request.cuda, request.minor_python
    place = f"CUDA {cuda}" if cuda else "the CPU"
    release, _, variant = (request.release or "").partition("+")
    known = _known(request, release, variant)
    fitting = [build for build in known if build.cuda == cuda]
    if not fitting and not any(_is(build, release) for build in known):
        raise Unavailable(f"{name} has no build for {place}. It has builds for: {_places(known)}.")
    if release:
        here, fitting = fitting, [build for build in fitting if _is(build, release)]
        if not fitting:
            elsewhere = _places(build for build in known if _is(build, release))
            raise Unavailable(
                f"{name} {release} has no build for {place}{_releases(here)}."
                + (f" {release} has builds for: {elsewhere}." if elsewhere else "")
            )
        if variant and variant != fitting[0].variant:
            raise Unavailable(f"{name} {request.release} is not the build for {place}.")
    fitting = _best_first(fitting, request)
    for build in fitting:
        row = next((row for row in layer.builds if _installs(row, build)), None)
        if row and (not python or (_admits(build, python) and within(python, row.pythons))):
            return build, row
    pythons = sorted({each for build in fitting for each in build.pythons}, key=Version)
    raise Unavailable(
        f"{name}{release and ' '}{release} has no build for {place} and Python {python}. "
        f"Set workload.python to one of: {', '.join(pythons)}."
    )


def python_for(row: Build, build: FrameworkBuild | None, as_of: date | None) -> str:
    """The layer's own choice; with `as_of`, the newest that was well established by then."""
    usual = row.python or "3.11"
    if not as_of and (build is None or _admits(build, usual)):
        return usual
    offered = [p for p in (build and build.pythons) or PYTHONS if within(p, row.pythons)]
    newest = Version(min(usual, python_of(as_of), key=Version) if as_of else usual)
    return next((p for p in reversed(offered) if Version(p) <= newest), (*offered, usual)[0])


def python_of(day: date) -> str:
    """Python 3.N has come out in October of 2011 + N since 3.8, and packages follow in a year."""
    return f"3.{min(max(day.year - 2013 + (day.month > 10), 6 + (day.year > 2018)), 14)}"


def _known(request: Request, release: str, variant: str) -> list[FrameworkBuild]:
    name = request.framework
    try:
        newer = catalogue.guessed(name, release) if release else ()
    except InvalidVersion:
        raise Unavailable(f'"{release}" is not a release of {name}.') from None
    own = [build for build in request.own_builds if build.framework == name]
    known = [*own, *catalogue.builds(name), *newer]
    if request.source:
        known = [build for build in known if build.source == request.source]
        if not known:
            raise Unavailable(f"No build of {name} comes from {request.source}.")
    # Only the publisher's own builds are called +cu118 or +cpu.
    return [build for build in known if not variant or build.source != CONDA]


def _best_first(builds: list[FrameworkBuild], request: Request) -> list[FrameworkBuild]:
    """The wanted release; then older ones, newest first; then newer ones, oldest first."""
    if request.as_of:
        out = [each.release for each in builds if each.day and each.day <= request.as_of]
        wanted = max(out, key=Version, default="0")
    else:
        wanted = catalogue.default_release(request.framework, request.cuda) or "9999"
    older = [each for each in builds if Version(each.release) <= Version(wanted)]
    newer = [each for each in builds if Version(each.release) > Version(wanted)]
    older.sort(key=lambda each: Version(each.release), reverse=True)
    return older + sorted(newer, key=lambda each: Version(each.release))


def _installs(row: Build, build: FrameworkBuild) -> bool:
    return (
        (not row.source or build.source in row.source)
        and row.fits_cuda(build.cuda)
        and within(build.release, row.releases)
    )


def _admits(build: FrameworkBuild, python: str) -> bool:
    """conda-forge rebuilds old releases for new Pythons, so there the solver has the last word."""
    return python in build.pythons or not build.pythons or build.source == CONDA


def _is(build: FrameworkBuild, release: str) -> bool:
    return bool(release) and Version(build.release) == Version(release)


def _places(builds: Iterable[FrameworkBuild]) -> str:
    cudas = sorted({build.cuda for build in builds}, key=lambda cuda: Version(cuda or "0"))
    return ", ".join(cuda or "cpu" for cuda in cudas)


def _releases(builds: Sequence[FrameworkBuild]) -> str:
    releases = sorted({build.release for build in builds}, key=Version)
    if len(releases) > 6:
        return f", which has releases from {releases[0]} to {releases[-1]}"
    return f", which has: {', '.join(releases)}" if releases else ""
