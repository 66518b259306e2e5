"""Fits a project's dependency files to one cell: what was pinned for another machine gives way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from knowngood.images.lock import conda, names
from knowngood.images.lock.framework import Framework
from knowngood.images.lock.pip import Describe
from knowngood.images.lock.wanted import Computed, Requirements, Wanted
from knowngood.matrix.layers import Needs
from knowngood.system.errors import InputError


@dataclass
class Fitted:
    pip: list[Wanted] = field(default_factory=list)
    constraints: list[Wanted] = field(default_factory=list)
    conda: list[Wanted] = field(default_factory=list)
    overrides: list[Wanted] = field(default_factory=list)  # they hold whatever others require
    notes: list[str] = field(default_factory=list)


def fit(
    files: Requirements, needs: Needs, framework: Framework, python: str, describe: Describe
) -> Fitted:
    """`needs` holds the matrix's own lists."""
    fitted = Fitted(notes=list(files.notes))
    is_patch_apart = files.python and (files.python.pin or "").startswith(
        python.rpartition(".")[0] + "."
    )
    if files.python and python not in files.python.specifier and not is_patch_apart:
        fitted.notes.append(
            f"{files.python.where}: asks for {files.python.text}, and the cell has Python "
            f"{python}. Set `python` in the matrix to change that."
        )
    for option in files.options:
        if option not in files.options_for(framework.build):
            fitted.notes.append(f"{option.where}: {option.text} gives way to the cell's build.")
    listed = [Wanted(spec, "the matrix's pip") for spec in needs.pip]
    for spec in needs.conda:
        wanted = Wanted(spec, "the matrix's conda", conda=True)
        is_the_cells = wanted.name in {*framework.releases, *framework.companions}
        if is_the_cells and framework.build:
            listed.append(wanted.for_pip())
        else:
            fitted.conda.append(wanted)
    computed = [w for project in files.computed for w in _computed(project, python, describe)]
    for wanted in (*listed, *files.packages, *computed, *_from_conda(files.conda, fitted)):
        fitted.pip += _for_cell(wanted, framework, fitted.notes)
    for wanted in files.constraints:
        fitted.constraints += _for_cell(wanted, framework, [])
    return fitted


def _computed(project: Computed, python: str, describe: Describe) -> Iterator[Wanted]:
    image = {"python_version": python.rpartition(".")[0], "python_full_version": python}
    image |= {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}
    for requirement in map(Requirement, describe(f"./{project.shown}").requires):
        marker, requirement.marker = requirement.marker, None
        if not marker or any(marker.evaluate(image | {"extra": e}) for e in ("", *project.extras)):
            yield Wanted(str(requirement), project.where)


def _from_conda(entries: tuple[Wanted, ...], fitted: Fitted) -> Iterator[Wanted]:
    """Python packages come from PyPI, so that none of them brings a second framework along."""
    kept = []
    for wanted in entries:
        name = canonicalize_name(wanted.written_name)
        if names.CUDA_FROM_CONDA.fullmatch(name):
            fitted.notes.append(f"{wanted.where}: {wanted.text} gives way to the cell's CUDA.")
        elif not (names.CONDA_PLUMBING.fullmatch(name) or names.SYSTEM_WHEEL.fullmatch(name)):
            kept.append(wanted)
    unsure = [each.written_name for each in kept if not names.is_known_on_pypi(each.written_name)]
    native = conda.without_python(unsure) if unsure else set()
    recorded = []
    for wanted in kept:
        if wanted.written_name not in native:
            yield wanted.for_pip()
        elif wanted.recorded:
            recorded.append(wanted)
        else:
            fitted.conda.append(wanted)
    if recorded:
        fitted.notes.append(
            f"{recorded[0].where}: left out what conda installed that is no Python package "
            f"({', '.join(each.written_name for each in recorded)}). Wheels bring their own "
            "libraries. Add any program that the code runs to workload.conda."
        )


def _for_cell(wanted: Wanted, cell: Framework, notes: list[str]) -> list[Wanted]:
    if "git://github.com/" in wanted.text:  # GitHub has closed that protocol
        wanted = replace(wanted, text=re.sub(r"(git\+)?git://", "git+https://", wanted.text))
    name, said, framework = wanted.name, f"{wanted.where}: {wanted.text}", cell.releases
    if cell.build and "jax" in framework and name in names.TIED_TO_JAX:
        notes += [f"{said} gives way to the cell's JAX."] * bool(wanted.specifier)
        return []
    if (version := cell.companions.get(name)) and (wanted.specifier or "://" in wanted.text):
        if version not in wanted.specifier or _is_a_build(wanted):
            notes.append(f"{said} gives way to the one that goes with torch {framework['torch']}.")
        return [wanted.unpinned()]
    if name in framework:
        _require_release(wanted, framework[name], notes, is_named=cell.is_named)
        return []
    if wanted.recorded and names.SYSTEM_WHEEL.fullmatch(name):
        notes.append(f"{said} belongs to another machine, and is left out.")
        return []
    if wanted.recorded and framework and names.CUDA_WHEEL.fullmatch(name):
        notes.append(f"{said} gives way to the cell's CUDA.")
        return []
    if "torch" in framework and name in names.TIED_TO_TORCH and _is_anothers(wanted):
        notes.append(f"{said} gives way to the one that goes with torch {framework['torch']}.")
        return [wanted.unpinned()]
    return [wanted]


def _is_a_build(wanted: Wanted) -> bool:
    return "+" in wanted.text or "://" in wanted.text


def _is_anothers(wanted: Wanted) -> bool:
    return bool(wanted.specifier) and (wanted.recorded or "+" in wanted.text)


def _require_release(wanted: Wanted, release: str, notes: list[str], *, is_named: bool) -> None:
    """A release that someone chose must be the cell's, unless the matrix names another."""
    marker = wanted.parsed.marker if wanted.parsed else None
    said = f"{wanted.where}: {wanted.text}"
    if SpecifierSet(str(wanted.specifier), prereleases=True).contains(release):
        if _is_a_build(wanted):
            notes.append(f"{said} gives way to the cell's build of that release.")
    elif wanted.recorded or marker or is_named:
        notes.append(f"{said} gives way to the cell's {wanted.name} {release}.")
    else:
        raise InputError(
            f"{said} cannot be installed with {wanted.name}=={release}, which this cell has. "
            "Name the release in the matrix's `framework`, or loosen that line."
        )
