"""Pinning what the chosen cells install."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from knowngood.evidence.records import Attempt
from knowngood.images import lock
from knowngood.images.lock import names
from knowngood.matrix.layers import Stack, Step
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project, one_per_target
from knowngood.system import console
from knowngood.system.errors import HostError, InputError, KnownGoodError
from knowngood.system.text import some

if TYPE_CHECKING:
    from knowngood.images.lock.uv import Described


def update(
    project: Project,
    cells: Sequence[Cell],
    *,
    bootstrap: bool,
    upgrade: bool = False,
    pin_bases: bool = True,
) -> dict[str, KnownGoodError]:
    """Add what the lock lacks. Returns why, for each target that could not be locked."""
    if upgrade:
        project.source = project.load_source(refresh=True)

    def resolve(reference: str) -> str | None:
        return _resolve(project, reference) if pin_bases else None

    def resolve_existing(reference: str) -> str:
        from knowngood.images import existing

        return existing.resolve(reference, lambda: project.engine)

    def probe(locked: lock.Lock, stack: Stack, top: Step, spec: str) -> "Described | None":
        from knowngood.pipeline import describing

        return describing.ask(project, locked, stack, top, spec, bootstrap=bootstrap)

    updated = lock.update(
        project.lock,
        [cell.recipe for cell in one_per_target(cells) if cell.recipe],
        project.source,
        upgrade=upgrade,
        resolve_bases=None if bootstrap else resolve,
        resolve_existing=resolve_existing,
        probe=probe,
    )
    if updated != project.lock:
        everything = [cell.recipe for cell in project.plan.cells if cell.recipe]
        project.save_lock(lock.without_unused(updated, everything, project.source))
        console.say(f"Wrote {project.lock_path.name}")
    return dict(updated.failures)


def require(project: Project, cells: Sequence[Cell], *, bootstrap: bool) -> None:
    recipes = [cell.recipe for cell in one_per_target(cells) if cell.recipe]
    if missing := lock.missing(project.lock, recipes, project.source, bases=not bootstrap):
        raise InputError(
            f"{project.lock_path.name} does not cover {some(missing)}, and --locked is set. "
            "Run `knowngood lock`."
        )


def prepare(
    project: Project, cells: Sequence[Cell], *, bootstrap: bool, locked: bool
) -> list[Cell]:
    """The cells that are ready to build. One that cannot be locked counts as a failed build."""
    if locked:
        require(project, cells, bootstrap=bootstrap)
        return list(cells)
    failures = update(project, cells, bootstrap=bootstrap)
    for cell in one_per_target(cells):
        if error := failures.get(cell.target.id):
            _record(project, cell, error)
    return [cell for cell in cells if cell.target.id not in failures]


def python_names(packages: Mapping[str, str]) -> dict[str, str]:
    """A subject's conda and pip packages, by pip's normalised names."""
    found = {}
    for key, version in sorted(packages.items()):  # pip's come last, as they do in the image
        kind, _, name = key.partition(":")
        if kind in ("conda", "pip") and ":" not in name:
            found[names.on_pypi(name) if kind == "conda" else name] = version.split()[0]
    return dict(sorted(found.items()))


def _record(project: Project, cell: Cell, error: KnownGoodError) -> None:
    is_host = isinstance(error, HostError)
    reason, *lines = str(error).splitlines()
    project.store.add(
        Attempt(
            inputs=project.inputs(cell),
            target=cell.target.id,
            stage="build",
            verdict="inconclusive" if is_host else "failed",
            cause="network-error" if is_host else "build-error",
            reason=reason,
            lines=tuple(lines[:20]),
            replay=f"knowngood lock {cell.id}",
        )
    )


def _resolve(project: Project, reference: str) -> str | None:
    from knowngood.system.registry.repository import resolve

    try:
        return resolve(reference)
    except HostError as error:
        with suppress(HostError):
            if project.engine.image(reference):
                console.warn(f"{reference} is only in the local engine, so it is not pinned.")
                return None
        raise HostError(f"{error} With no image registry, add --bootstrap-base.") from error
