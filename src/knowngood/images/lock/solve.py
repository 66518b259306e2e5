"""One step's needs, solved on top of what is locked below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from knowngood.cuda.catalogue import PYTORCH
from knowngood.images.lock import apt, conda, dating, fitting, framework, pip, relaxing, uv
from knowngood.images.lock.file import Pins
from knowngood.images.lock.framework import Framework
from knowngood.images.lock.requirements import Requirements, Wanted
from knowngood.images.lock.walk import Below
from knowngood.matrix.layers import Stack, Step
from knowngood.matrix.layers.stack import WORKLOAD_PACKAGES
from knowngood.system import console, mirrors
from knowngood.system.errors import HostError, InputError


@dataclass(frozen=True)
class Task:
    stack: Stack
    step: Step
    below: Below
    requirements: Requirements
    earlier: Sequence[Pins]  # versions to keep where they still fit
    describe: pip.Describe
    bootstrap: bool


def solve(task: Task) -> Pins:
    step, solver = task.step, _Solver(task)
    pins = solver.packages()
    if step.needs.sources:
        python = solver.python(pins)
        pins = replace(pins, sources=pip.sources(step.needs.sources, python, step.needs.glibc))
    if step.needs.apt:
        needs = step.needs
        pins = replace(pins, apt=apt.solve(step.base, needs.apt, needs.components, task.bootstrap))
    return pins


class _Solver:
    def __init__(self, task: Task) -> None:
        below = [locked for locked in task.below if locked.step.prefix == task.step.prefix]
        self._task, self._needs = task, task.step.needs
        self._asked = [locked.step.needs for locked in below]
        self._done = [locked.pins for locked in below]
        self._is_workloads = task.step.name == WORKLOAD_PACKAGES
        has_framework = self._is_workloads or task.step is task.stack.framework
        build = task.stack.published if has_framework else None
        self._framework = Framework.of(self._asked, build, task.stack.names_release)
        self._own = self._fitted()

    def python(self, *more: Pins) -> str:
        return conda.python_version(line for pins in (*self._done, *more) for line in pins.conda)

    def packages(self) -> Pins:
        specs = [each.text for each in self._own.conda]
        pins, required = self._both(specs)
        if not self._is_workloads:
            return pins
        ours = self._framework
        if ours.is_from_conda and (wanted := sorted(required & ours.companions.keys())):
            self._done.append(self._companions(wanted))
            pins, _ = self._both(specs)
            pins = replace(pins, conda=conda.merged(self._done.pop().conda, pins.conda))
        ours.require_alone(pins, specs)
        cuda = self._task.stack.cuda
        if cuda and self._brings_its_own_cuda():
            framework.require_cuda(cuda, [*self._done, pins])
        unbuilt = [line for line in pins.pip if cuda and pip.name_of(line) in pins.from_source]
        found = {pip.name_of(line): line.split(" --hash")[0] for line in unbuilt}
        extensions = [name for name in found if self._task.describe(found[name]).has_cuda]
        return replace(pins, extensions=tuple(extensions))

    def _fitted(self) -> fitting.Fitted:
        needs, task = self._needs, self._task
        if not self._is_workloads:
            return fitting.Fitted(
                pip=[Wanted(spec, "") for spec in needs.pip],
                conda=[Wanted(spec, "", conda=True) for spec in needs.conda],
            )
        files = task.requirements if needs.requirements else Requirements()
        fitted = fitting.fit(files, needs, self._framework, self.python(), task.describe)
        for note in fitted.notes:
            console.say(note)
        return fitted

    def _brings_its_own_cuda(self) -> bool:
        step = self._task.stack.framework
        is_bare = step is not None and step.name == "python" and not step.needs.installs
        return is_bare and self._task.step.base.suite is not None

    def _both(self, specs: Sequence[str]) -> tuple[Pins, frozenset[str]]:
        pins = self._conda(specs, self._needs.as_of * self._is_workloads) if specs else Pins()
        if not (self._own.pip or self._needs.requirements or self._needs.as_of or pins.replaces):
            return pins, frozenset()
        found = self._pip(pins)
        return replace(pins, pip=found.lines, from_source=found.from_source), found.names

    def _companions(self, wanted: Sequence[str]) -> Pins:
        assert self._framework.build
        specs = [self._framework.build.conda_spec(name) for name in wanted]
        try:
            pins = self._conda(specs, "")
        except InputError as error:
            raise InputError(
                f"conda-forge has no {' with '.join(specs)} for this cell's build of PyTorch. "
                "Add `source: pytorch` to the block, or on the CPU `source: pypi`."
            ) from error
        self._asked.append(replace(self._needs, conda=tuple(specs), pip=()))
        return pins

    def _conda(self, specs: Sequence[str], as_of: str) -> Pins:
        before = conda.installed(line for pins in self._done for line in pins.conda)
        everything = [*(spec for needs in self._asked for spec in needs.conda), *specs]
        cuda = next((each.cuda for each in reversed([*self._asked, self._needs]) if each.cuda), "")
        solved = conda.solve(everything, before, cuda, self._needs.glibc, as_of)
        lines = conda.difference(before, solved)
        from_pip = pip.versions(line for pins in self._done for line in pins.pip)
        return Pins(lines, replaces=tuple(sorted(from_pip.keys() & conda.python_packages(lines))))

    def _pip(self, added: Pins) -> pip.Solution:
        installed: dict[str, str] = {}
        for pins in (*self._done, added):
            for name in conda.removed(pins.conda):
                installed.pop(name, None)
            installed |= conda.python_packages(pins.conda) | pip.versions(pins.pip)
        problem = self._problem(self.python(added), installed)
        try:
            return pip.solve(problem, installed, self._needs.skip, self._task.describe)
        except uv.Unsolvable as error:
            easier = self._is_workloads and relaxing.relaxed(self._own, str(error), problem.as_of)
            if not easier:
                raise InputError(self._blame(problem, str(error))) from None
            console.say("\n".join(easier.notes))
            self._own = easier
            return self._pip(added)
        except HostError as error:
            build = self._framework.build
            if not build or build.source != PYTORCH or mirrors.torch_index() not in str(error):
                raise
            raise HostError(
                f"Cannot reach PyTorch's own index, which has torch {build.release}{build.suffix}. "
                f"Set {mirrors.TORCH_INDEX_SETTING} to a mirror of it, or choose a build from "
                f"elsewhere with the block's `source`.\n{error}"
            ) from None

    def _problem(self, python: str, installed: dict[str, str]) -> uv.Problem:
        """With all that the steps below asked for, which must still hold."""
        needs, own, ours, cuda = self._needs, self._own, self._framework, self._task.stack.cuda
        asked, day = [*self._asked, needs], needs.as_of
        packages = [
            *(spec for each in self._asked for spec in each.pip),
            *(w.text for w in own.pip),
        ]
        constraints = [spec for each in asked for spec in each.constraints]
        constraints += [each.text for each in own.constraints]
        # An override sets requirements aside, but never a constraint. The layers' must hold.
        overridden = {each.name for each in own.overrides}
        constraints += [s for n in self._asked for s in n.pip if Wanted(s, "").name in overridden]
        if self._is_workloads and day:
            packages += [name for name in dating.BROUGHT_BACK if name in {*installed, "setuptools"}]
        if self._is_workloads and cuda and self._brings_its_own_cuda():
            constraints.append(framework.runtime_constraint(cuda))
        given = self._task.requirements.options_for(ours.build) if needs.requirements else ()
        offered = [
            f"{name}=={installed.get(name, version)}"
            for name, version in pip.versions(ours.pins).items()
        ]
        return uv.Problem(
            *(python, needs.glibc, packages),
            constraints=constraints + ([] if ours.is_from_conda else ours.pins),
            overrides=[each.text for each in own.overrides],
            options=[*(each.text for each in given), *framework.index_options(ours.build)],
            provided=[pin for each in asked for pin in each.provides],
            offered=offered if ours.is_from_conda else (),
            preferred=pip.versions(line for each in self._task.earlier for line in each.pip),
            as_of=day,
            later=dating.exceptions(day, python, ours.build, installed) if day else {},
        )

    def _blame(self, problem: uv.Problem, detail: str) -> str:
        """The solver says "you require" of everything. This says who does."""
        fixed = " and ".join(f"{n}=={v}" for n, v in self._framework.releases.items())
        ours = [spec for needs in self._asked for spec in (*needs.pip, *needs.constraints)]
        wanted = [*self._own.pip, *self._own.constraints]
        wanted += [Wanted(spec, f"this cell's {fixed or 'framework'} needs") for spec in ours]
        said = " ".join(re.findall(r"you require (.*?)(?:, we can|\.$)", detail, re.MULTILINE))
        named = set(re.findall(r"[a-z][a-z0-9-]*", said))
        places = [f"{w.where}: {w.text}" for w in wanted if w.where and w.name in named]
        when = f", as of {problem.as_of}" * bool(problem.as_of)
        first = f"These requirements cannot be installed on Python {problem.python}{when}"
        return "\n".join([f"{first}{fixed and ', with '}{fixed}:", *places, detail])
