"""A matrix file and all that lives beside it. Each part is loaded when first asked for."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from filelock import FileLock, Timeout

from knowngood.evidence.judge import Judge, Standing, Terms
from knowngood.evidence.records import Limits
from knowngood.evidence.store import Store
from knowngood.gate.criteria import criteria, locate
from knowngood.gate.job import Data
from knowngood.images.lock import Lock
from knowngood.images.render import Renderer, Source
from knowngood.matrix import file as matrix_file
from knowngood.matrix.layers import Catalog, Recipe
from knowngood.matrix.plan import Cell, make_plan
from knowngood.matrix.workload import OCRFIX
from knowngood.results.status.view import View, view_of
from knowngood.system import console
from knowngood.system.engine import Engine, connect
from knowngood.system.errors import InputError
from knowngood.system.files import write_atomically

if TYPE_CHECKING:
    from knowngood.evidence.exchange import Exchange
    from knowngood.results.known_good import KnownGood
    from knowngood.system.registry.repository import Repository


@dataclass(frozen=True)
class Names:
    """The two repositories, as Docker spells them."""

    published: str
    candidates: str


class Project:
    def __init__(self, file: matrix_file.MatrixFile, catalog: Catalog) -> None:
        self.file = file
        self.matrix = file.matrix
        self.workload = file.matrix.workload or OCRFIX
        self.catalog = catalog
        self.folder = file.path.absolute().parent
        self.state = self.folder / ".knowngood"
        self.lock_path = self.folder / file.path.with_suffix(".lock").name
        self.plan = make_plan(file, catalog)
        registry = (self.matrix.registry or "").removeprefix("http://")
        published = f"{registry}/{self.matrix.image}".removeprefix("/")
        self.names = Names(published, f"{published}-candidate")
        self._inputs: dict[str, str] = {}
        self._listing: tuple[str, dict[str, str]] | None = None

    @classmethod
    def open(cls, path: Path) -> Project:
        catalog = Catalog.load(path.absolute().parent)
        project = cls(matrix_file.load(path, catalog), catalog)
        for warning in project.plan.warnings:
            console.warn(warning)
        return project

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Held by every command that changes something, so that two runs take turns."""
        if not (self.state / ".gitignore").exists():
            write_atomically(self.state / ".gitignore", "*\n")
        lock = FileLock(self.state / "busy")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            console.say(f"Another knowngood is working in {self.folder}. Waiting for it.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    # What goes into the images

    def load_source(self, *, refresh: bool = False) -> Source:
        ours = [self.file.path.absolute(), self.lock_path]
        if self.matrix.sign and (key := self.matrix.sign.key_file(self.folder)):
            ours.append(key)
        cache = self.state / "cache"
        return Source.load(
            self.folder, self.matrix.workload, cache, leave_out=ours, refresh=refresh
        )

    @cached_property
    def source(self) -> Source:
        return self.load_source()

    @cached_property
    def lock(self) -> Lock:
        return Lock.load(self.lock_path)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.catalog, self.lock, self.source, self.matrix.image)

    def save_lock(self, lock: Lock) -> None:
        lock.save(self.lock_path)
        self.lock = lock
        self.renderer = Renderer(self.catalog, lock, self.source, self.matrix.image)
        self._inputs.clear()

    def inputs(self, cell: Cell) -> str:
        """The hash that the cell's evidence is filed under. Empty for an excluded cell."""
        if cell.recipe is None:
            return ""
        if cell.target.id not in self._inputs:
            self._inputs[cell.target.id] = self._hash(cell.recipe)
        return self._inputs[cell.target.id]

    def _hash(self, recipe: Recipe) -> str:
        if self.renderer.is_locked(recipe):
            return self.renderer.render(recipe).inputs
        # No image has this hash. It is where a failure to lock is recorded.
        needs = [step.needs for step in recipe.stack.steps]
        asked = (recipe.target, needs, self.source.code.digest)
        return hashlib.sha256(f"unlocked {asked}".encode()).hexdigest()

    def context_folder(self, cell: Cell) -> Path:
        return self.folder / "images" / "cells" / cell.id

    def bootstraps(self, given: bool | None) -> bool:
        """Whether to make the OS base here. A choice that is given is remembered."""
        marker = self.state / "bootstrap-base"
        if given and not marker.exists():
            write_atomically(marker, "")
        elif given is False:
            marker.unlink(missing_ok=True)
        return marker.exists()

    # What is known of them

    @cached_property
    def store(self) -> Store:
        return Store(self.state / "evidence")

    @cached_property
    def data(self) -> tuple[Data, ...]:
        found = tuple(locate(mount, self.folder) for mount in self.workload.data)
        for n, data in enumerate(found):
            if data.fingerprinted_here and not data.source.exists():
                raise InputError(
                    f"{self.file.where('workload', 'data', n)}: {data.source} does not exist. "
                    'If only the runners have it, give it a "version".'
                )
        return found

    @cached_property
    def judge(self) -> Judge:
        gate = self.matrix.gate
        rehearsal: Literal["required", "advisory", "off"] = "required"
        if self.matrix.workload:
            rehearsal = "advisory" if self.workload.rehearse else "off"
        terms = Terms(
            criteria(self.workload, gate, self.data, self.state / "cache" / "fingerprints"),
            Limits(gate.timeout, gate.stall, gate.memory),
            self.names.candidates if self.matrix.registry else None,
            rehearsal,
        )
        return Judge(self.store.ledger, terms)

    def standing(self, cell: Cell) -> Standing:
        return self.judge.standing(cell, self.inputs(cell))

    def views(self, cells: Iterable[Cell]) -> list[View]:
        return [
            view_of(cell, self.inputs(cell), self.judge, self.names.published) for cell in cells
        ]

    def known_good(self) -> KnownGood:
        from knowngood.results.status.published import known_good

        return known_good(self.plan.cells, self.judge, self.names.published, self.matrix.image)

    # Where they are

    @cached_property
    def engine(self) -> Engine:
        return connect()

    def engine_tags(self) -> dict[str, str]:
        """The published tags in the engine. Listing is slow, so it is repeated only after work."""
        if self._listing is None or self._listing[0] != self.store.ledger.latest:
            self._listing = self.store.ledger.latest, self.engine.tags(self.names.published)
        return self._listing[1]

    def repository(self, name: str) -> Repository:
        """One of `names`, in the registry."""
        from knowngood.system.registry.repository import Repository

        plain = (self.matrix.registry or "").startswith("http://")
        return Repository(f"http://{name}" if plain else name)

    @cached_property
    def _exchange(self) -> Exchange:
        from knowngood.evidence.exchange import Exchange

        repository = self.repository(self.names.candidates)
        return Exchange(self.store, repository, self.state / "cache" / "exchange")

    def pull_evidence(self) -> int:
        return self._exchange.pull() if self.matrix.registry else 0

    def push_evidence(self) -> None:
        if self.matrix.registry:
            self._exchange.push()


def one_per_target(cells: Iterable[Cell]) -> list[Cell]:
    """The first buildable cell of each image."""
    found: dict[str, Cell] = {}
    for cell in cells:
        if cell.recipe:
            found.setdefault(cell.target.id, cell)
    return list(found.values())
