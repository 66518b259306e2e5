"""A lock in which some packages are put back to earlier versions, whatever requires them."""

from collections.abc import Mapping
from dataclasses import replace

from knowngood.images.lock import conda, framework, pip
from knowngood.images.lock.file import Lock, Pins
from knowngood.images.lock.walk import Below, Inputs, pins_of, walk
from knowngood.matrix.layers import Stack, Step


class Mixer:
    """Packages are named "pip:NAME" or "conda:NAME", with versions as a subject lists them."""

    def __init__(self, lock: Lock, stack: Stack, source: Inputs, old: Mapping[str, str]) -> None:
        self._lock, self._stack, self._source = lock, stack, source
        self._pins = pins_of(lock, stack, source) or {}
        top = stack.steps[-1]
        while top.parent and (top.tool or not (top.needs.installs and top.install)):
            top = top.parent
        self._top, chain = top, [top]
        while chain[0].parent:
            chain.insert(0, chain[0].parent)
        done = [self._pins[step.name] for step in chain if step.name in self._pins]
        python = conda.python_version(line for pins in done for line in pins.conda)
        self._lines: dict[str, Pins] = {}
        for key, version in old.items():
            kind, _, name = key.partition(":")
            if kind == "conda":
                self._lines[key] = Pins(conda=(conda.exactly(name, *version.split()),))
            else:
                options = framework.index_options(stack.published)
                found = pip.exactly(name, version, python, top.needs.glibc, options)
                self._lines[key] = Pins(pip=found.lines, from_source=found.from_source)

    def reverting(self, keys: frozenset[str]) -> Lock:
        top, old = self._pins[self._top.name], [self._lines[key] for key in sorted(keys)]
        kept = [line for line in top.pip if f"pip:{pip.name_of(line)}" not in keys]
        added = [line for pins in old for line in pins.conda]
        unbuilt = [name for name in top.from_source if f"pip:{name}" not in keys]
        mixed = replace(
            top,
            conda=(
                *(line for line in top.conda if f"conda:{conda.name_of(line)}" not in keys),
                *added,
            ),
            pip=(*kept, *(line for pins in old for line in pins.pip)),
            from_source=(*unbuilt, *(name for pins in old for name in pins.from_source)),
        )
        steps = {}

        def find(step: Step, key: str, _below: Below) -> Pins:
            steps[key] = mixed if step is self._top else self._pins[step.name]
            return steps[key]

        walk(self._stack, self._source, find)
        return Lock(steps, self._lock.bases)
