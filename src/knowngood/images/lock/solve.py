"""One step's needs, solved on top of what is locked below it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from knowngood.images.lock import apt, conda, fitting, names, pip
from knowngood.images.lock.file import Pins
from knowngood.images.lock.requirements import Requirements, Wanted
from knowngood.images.lock.walk import Below
from knowngood.matrix.layers import Needs, Step
from knowngood.matrix.layers.stack import WORKLOAD_PACKAGES
from knowngood.system import console
from knowngood.system.errors import InputError


def solve(
    step: Step,
    below: Below,
    requirements: Requirements,
    earlier: Sequence[Pins],
    *,
    bootstrap: bool,
) -> Pins:
    """`earlier` holds versions to keep where they still fit."""
    needs = step.needs
    below = tuple(locked for locked in below if locked.step.prefix == step.prefix)
    asked = [*(locked.step.needs for locked in below), needs]
    done = [locked.pins for locked in below]

    framework = _framework(asked[:-1])
    own = fitting.Fitted()
    if needs.requirements:
        python = conda.python_version(line for pins in done for line in pins.conda)
        own = fitting.fit(requirements, framework, python)
        for note in own.notes:
            console.say(note)
        asked[-1] = needs = replace(needs, conda=(*needs.conda, *(c.text for c in own.conda)))

    pins = _solve_conda(asked, done) if needs.conda else Pins()
    if step.name == WORKLOAD_PACKAGES:
        _require_one_build(pins, framework, needs)
    if needs.pip or needs.requirements or pins.replaces:
        wanted = _wanted(asked, own, requirements.options if needs.requirements else ())
        preferred = pip.versions(line for each in earlier for line in each.pip)
        environment = _environment(asked, [*done, pins])
        lines, from_source = pip.solve(wanted, environment, preferred, needs.skip)
        pins = replace(pins, pip=lines, from_source=from_source)
    if needs.sources:
        pins = replace(pins, sources=pip.sources(needs.sources, _environment(asked, [*done, pins])))
    if needs.apt:
        pins = replace(pins, apt=apt.solve(step.base, needs.apt, needs.components, bootstrap))
    return pins


def _solve_conda(asked: Sequence[Needs], done: Sequence[Pins]) -> Pins:
    before = conda.installed(line for pins in done for line in pins.conda)
    specs = [spec for needs in asked for spec in needs.conda]
    cuda = next((needs.cuda for needs in reversed(asked) if needs.cuda), "")
    lines = conda.difference(before, conda.solve(specs, before, cuda, asked[-1].glibc))
    from_pip = pip.versions(line for pins in done for line in pins.pip)
    return Pins(lines, replaces=tuple(sorted(from_pip.keys() & conda.python_packages(lines))))


def _framework(below: Sequence[Needs]) -> dict[str, str]:
    """The releases that the layers below fix."""
    fixed = pip.versions(spec for needs in below for spec in (*needs.pip, *needs.provides))
    named = {names.framework_of(names.on_pypi(name)): fixed[name] for name in fixed}
    provided = pip.versions(pin for needs in below for pin in needs.provides)
    return {
        name: version
        for name, version in named.items()
        if name in names.FRAMEWORKS or name in map(names.on_pypi, provided)
    }


def _require_one_build(pins: Pins, framework: Mapping[str, str], needs: Needs) -> None:
    added = conda.installed(line for line in pins.conda if not line.startswith("- "))
    for name in added:
        if (twin := names.framework_of(names.on_pypi(name))) in framework:
            raise InputError(
                f"The conda packages {', '.join(needs.conda)} would bring conda-forge's {name} "
                f"over this cell's {twin} {framework[twin]}. List those that need it under `pip`."
            )


def _wanted(
    asked: Sequence[Needs], own: fitting.Fitted, options: Sequence[Wanted]
) -> pip.Requirements:
    """With all that the steps below asked for, which must still hold."""
    return pip.Requirements(
        (
            *(spec for needs in asked for spec in needs.pip),
            *(each.text for each in own.pip),
        ),
        (
            *(spec for needs in asked for spec in needs.constraints),
            *(each.text for each in own.constraints),
        ),
        tuple(each.text for each in options),
    )


def _environment(asked: Sequence[Needs], done: Sequence[Pins]) -> pip.Environment:
    installed: dict[str, str] = {}
    for pins in done:
        for name in conda.removed(pins.conda):
            installed.pop(name, None)
        installed |= conda.python_packages(pins.conda) | pip.versions(pins.pip)
    return pip.Environment(
        python=conda.python_version(line for pins in done for line in pins.conda),
        glibc=asked[-1].glibc,
        installed=installed,
        provided=tuple(pin for needs in asked for pin in needs.provides),
    )
