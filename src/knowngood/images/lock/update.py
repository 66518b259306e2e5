"""Adds to a lock what its recipes lack."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from knowngood.images.lock.file import Lock, Pins
from knowngood.images.lock.walk import Below, Inputs, entry, pins_of, shipped, walk
from knowngood.matrix.layers import Base, Recipe, Stack, Step
from knowngood.system import console
from knowngood.system.errors import KnownGoodError

ResolveBases = Callable[[str], str | None]


def missing(
    lock: Lock, recipes: Iterable[Recipe], source: Inputs, *, bases: bool = False
) -> list[str]:
    """The ids of the targets that are not fully locked; with `bases`, base images count too."""

    @cache
    def is_locked(stack: Stack) -> bool:
        unpinned = bases and any(base.reference not in lock.bases for base in _bases(stack))
        return not unpinned and pins_of(lock, stack, source) is not None

    return [recipe.target.id for recipe in recipes if not is_locked(recipe.stack)]


def update(
    lock: Lock,
    recipes: Sequence[Recipe],
    source: Inputs,
    *,
    upgrade: bool = False,
    resolve_bases: ResolveBases | None = None,
) -> Lock:
    """The lock with all it lacked. Targets that cannot be locked are in its `failures`."""
    updater = _Updater(lock, source, upgrade, resolve_bases)
    attempt = cache(updater.attempt)
    failures = {recipe.target.id: error for recipe in recipes if (error := attempt(recipe.stack))}
    return Lock(updater.steps, updater.bases, failures)


def without_unused(lock: Lock, recipes: Iterable[Recipe], source: Inputs) -> Lock:
    """Only what these recipes use. Give it all of the matrix."""
    stacks = {recipe.stack for recipe in recipes}
    steps: dict[str, Pins] = {}

    def keep(step: Step, key: str, _below: Below) -> Pins | None:
        if key in lock.steps:
            steps[key] = lock.steps[key]
        return entry(steps, step, key)

    for stack in stacks:
        walk(stack, source, keep)
    used = {base.reference for stack in stacks for base in _bases(stack)}
    bases = {reference: digest for reference, digest in lock.bases.items() if reference in used}
    return replace(lock, steps=steps, bases=bases)


def _bases(stack: Stack) -> list[Base]:
    """Those that the lock must pin, since their names carry no digest."""
    return [s.base for s in stack.steps if not s.parent and "@" not in s.base.reference]


class _Updater:
    def __init__(
        self, lock: Lock, source: Inputs, upgrade: bool, resolve_bases: ResolveBases | None
    ) -> None:
        self.steps, self.bases = dict(lock.steps), dict(lock.bases)
        self._source, self._upgrade, self._resolve_bases = source, upgrade, resolve_bases
        self._fresh: set[str] = set()
        self._errors: dict[str, KnownGoodError] = {}

    def attempt(self, stack: Stack) -> KnownGoodError | None:
        try:
            for base in _bases(stack):
                self._pin_base(base.reference)
            walk(stack, self._source, self._find)
        except KnownGoodError as error:
            return error
        return None

    def _is_settled(self, key: str, present: bool) -> bool:
        if key in self._errors:
            raise self._errors[key]
        return key in self._fresh or (present and not self._upgrade)

    def _pin_base(self, reference: str) -> None:
        if not self._resolve_bases or self._is_settled(reference, reference in self.bases):
            return
        try:
            digest = self._resolve_bases(reference)
        except KnownGoodError as error:
            self._errors[reference] = error
            raise
        self._fresh.add(reference)
        if digest:
            self.bases[reference] = digest

    def _find(self, step: Step, key: str, below: Below) -> Pins:
        if not self._upgrade and (found := entry(self.steps, step, key)):
            return found
        if not self._is_settled(key, key in self.steps):
            seed = None if self._upgrade else shipped().steps.get(key)
            try:
                self.steps[key] = seed or self._solve(step, below)
            except KnownGoodError as error:
                self._errors[key] = error
                raise
            self._fresh.add(key)
        return self.steps[key]

    def _solve(self, step: Step, below: Below) -> Pins:
        from knowngood.images.lock.solve import solve  # slow to import, and seldom needed

        console.say(f"Locking the packages of the {step.name} layer")
        earlier = [pins for key, pins in self.steps.items() if key.rpartition("-")[0] == step.name]
        return solve(
            step,
            below,
            self._source.requirements,
            earlier if step.needs.requirements and not self._upgrade else [],
            bootstrap=self._resolve_bases is None,
        )
