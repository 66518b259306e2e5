"""Finds each step's entry in a lock.

An entry's key hashes what the step asks for and all that is locked below it. So a changed request,
or an upgrade underneath, shows as a missing entry and never as a stale one.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from knowngood.images.lock.file import Lock, Pins
from knowngood.images.lock.requirements import Requirements
from knowngood.matrix.layers import Needs, Stack, Step
from knowngood.matrix.layers.stack import WORKLOAD_PACKAGES
from knowngood.resources import LAYERS

SHIPPED = LAYERS.parent.parent / "matrix.lock"
_NOTHING = vars(Needs())


class Inputs(Protocol):
    """What a lock needs of the workload's source."""

    @property
    def requirements(self) -> Requirements: ...


@dataclass(frozen=True)
class Locked:
    step: Step
    key: str
    pins: Pins


Below = tuple[Locked, ...]  # the steps underneath, lowest first


def walk(
    stack: Stack, source: Inputs, find: Callable[[Step, str, Below], Pins | None]
) -> dict[str, Pins] | None:
    """Each step's pins by its name, from `find`; None as soon as that has none."""
    chains: dict[str, Below] = {}
    for step in sorted(stack.steps, key=lambda step: step.for_extensions):
        if step.for_extensions and not chains[WORKLOAD_PACKAGES][-1].pins.extensions:
            break
        below = chains[step.parent.name] if step.parent else ()
        if step.needs.installs or step.needs.provides:
            key = _key(step, below, source)
            pins = find(step, key, below) if step.needs.installs else Pins()
            if pins is None:
                return None
            below = (*below, Locked(step, key, pins))
        chains[step.name] = below
    return {locked.step.name: locked.pins for chain in chains.values() for locked in chain}


def steps_of(stack: Stack, pins: Mapping[str, Pins]) -> list[Step]:
    """Those that count, given what is locked."""
    has_extensions = any(each.extensions for each in pins.values())
    return [step for step in stack.steps if has_extensions or not step.for_extensions]


def pins_of(lock: Lock, stack: Stack, source: Inputs) -> dict[str, Pins] | None:
    return walk(stack, source, lambda step, key, _below: entry(lock.steps, step, key))


def entry(steps: Mapping[str, Pins], step: Step, key: str) -> Pins | None:
    """knowngood's own tools come with it, so that a new release makes no lock stale."""
    return steps.get(key) or (shipped().steps.get(key) if step.tool else None)


@cache
def shipped() -> Lock:
    return Lock.load(SHIPPED)


def _key(step: Step, below: Below, source: Inputs) -> str:
    asked = {name: value for name, value in vars(step.needs).items() if value != _NOTHING[name]}
    if step.needs.apt:
        asked["base"] = step.base.reference
    if step.needs.requirements:
        asked["requirements"] = source.requirements.digest
    if below:
        asked["below"] = (below[-1].key, below[-1].pins.digest)
    digest = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
    return f"{step.name}-{digest[:16]}"
