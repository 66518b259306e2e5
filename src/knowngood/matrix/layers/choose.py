"""Which row of a layer's table fits a request; or, in words, why none does."""

from collections.abc import Iterable, Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from knowngood.matrix.layers.layer import Build, Layer
from knowngood.matrix.layers.recipe import Unavailable


def choose(
    layer: Layer,
    framework: str,
    cuda: str | None,
    base: bool,
    release: str | None = None,
    python: str | None = None,
) -> Build:
    """The first row that fits."""
    wanted = f"CUDA {cuda}" if cuda else "the CPU"
    rows = [row for row in layer.builds if row.base in (None, base)]
    if not rows:
        raise Unavailable(f"{framework} {'cannot take' if base else 'needs'} a `base` image.")

    fitting = [row for row in rows if row.fits_cuda(cuda)]
    if not fitting:
        others = f" It has builds for: {_places(rows)}."
        raise Unavailable(f"{framework} has no build for {wanted}.{others}")

    if release:
        known = _listed(row.releases or row.release or "none" for row in fitting)
        fitting = [row for row in fitting if _has_release(row, release)]
        if not fitting:
            elsewhere = _places([row for row in rows if _has_release(row, release)])
            raise Unavailable(
                f"{framework} {release} has no build for {wanted}, which has: {known}."
                + (f" {release} has builds for: {elsewhere}." if elsewhere else "")
            )

    if python:
        known = _listed(row.pythons for row in fitting)
        fitting = [row for row in fitting if within(python, row.pythons)]
        if not fitting:
            raise Unavailable(
                f"{framework} has no build for {wanted} and Python {python}. "
                f"Set workload.python to one of: {known}."
            )
    return fitting[0]


def within(version: str, specifier: str) -> bool:
    try:
        return Version(version) in SpecifierSet(specifier)
    except InvalidVersion:
        return False


def _has_release(row: Build, release: str) -> bool:
    if row.releases:
        return within(release, row.releases)
    return bool(row.release) and within(release, f"=={row.release}")


def _places(rows: Sequence[Build]) -> str:
    names = {cuda for row in rows for cuda in row.cuda}
    numbered = sorted(names - {"cpu", "any"}, key=Version)
    return _listed([*sorted(names & {"cpu"}), *numbered, *(["any CUDA"] if "any" in names else [])])


def _listed(items: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(item.removeprefix("==") for item in items))
