"""Where tags live: in the local engine, or in a registry."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Protocol

from knowngood.evidence.records import Identity, Origin
from knowngood.system import console
from knowngood.system.engine import Engine
from knowngood.system.errors import HostError
from knowngood.system.files import write_atomically
from knowngood.system.registry.connection import Refusal
from knowngood.system.registry.repository import Repository


class TagStore(Protocol):
    name: str  # the repository

    def look(self, tag: str) -> str | None:
        """The digest that a tag names."""

    def labels(self, digest: str) -> Mapping[str, str]: ...

    def origin(self, digest: str) -> Origin | None:
        """Where an image that is not in this project's evidence came from, if that is known."""

    def put(self, image: Identity, tag: str, origin: Origin) -> None:
        """Point the tag at the image, and read it back."""

    def remove(self, tag: str, digest: str) -> bool: ...


class EngineTags:
    """Checkouts that share an engine share no evidence, so origins are noted once per user."""

    def __init__(self, engine: Engine, name: str, tags: Mapping[str, str], notes: Path) -> None:
        self.name = name
        self._engine = engine
        self._tags = dict(tags)
        self._notes = notes

    def look(self, tag: str) -> str | None:
        return self._tags.get(tag)

    def labels(self, digest: str) -> Mapping[str, str]:
        image = self._engine.image(digest)
        return image.labels if image else {}

    def _note(self, digest: str) -> Path:
        return self._notes / self.name / f"{digest.partition(':')[2]}.json"

    def origin(self, digest: str) -> Origin | None:
        with suppress(OSError, ValueError, TypeError):
            return Origin(**json.loads(self._note(digest).read_bytes()))
        return None

    def put(self, image: Identity, tag: str, origin: Origin) -> None:
        if self._engine.image(image.digest) is None:
            raise HostError(f"The engine no longer has {image.digest}. Run `knowngood run`.")
        with suppress(HostError):
            write_atomically(self._note(image.digest), json.dumps(asdict(origin)))
        self._engine.tag(image.digest, self.name, tag)
        found = self._engine.image(f"{self.name}:{tag}")
        _confirm(f"{self.name}:{tag}", found.id if found else None, image)
        self._tags[tag] = image.digest

    def remove(self, tag: str, digest: str) -> bool:
        self._engine.untag(f"{self.name}:{tag}")
        self._tags.pop(tag, None)
        return True


class RegistryTags:
    def __init__(self, published: Repository, candidates: Repository) -> None:
        self.name = published.name
        self._published = published.as_owner()
        self._candidates = candidates

    def look(self, tag: str) -> str | None:
        return self._published.image(tag)

    def labels(self, digest: str) -> Mapping[str, str]:
        manifest = self._published.manifest(digest)
        if manifest and manifest.config:
            with suppress(ValueError, KeyError, TypeError):
                return json.loads(self._published.blob(manifest.config))["config"]["Labels"] or {}
        return {}

    def origin(self, digest: str) -> Origin | None:
        return None

    def put(self, image: Identity, tag: str, origin: Origin) -> None:
        manifest = self._published.manifest(image.digest)
        if manifest is None:
            manifest = self._candidates.manifest(image.digest)
            if manifest is None:
                raise HostError(
                    f"{self._candidates.name} no longer has {image.digest}. Run `knowngood run`."
                )
            for blob in (image.config, *manifest.layers):
                self._published.copy_blob(self._candidates, blob)
        self._published.put_manifest(tag, manifest)
        found = self._published.manifest(tag)
        _confirm(f"{self.name}:{tag}", found.digest if found else None, image)

    def remove(self, tag: str, digest: str) -> bool:
        try:
            self._published.untag(tag)
        except Refusal as refusal:
            console.warn(str(refusal))
        return self.look(tag) != digest


def _confirm(reference: str, found: str | None, image: Identity) -> None:
    if found != image.digest:
        raise HostError(
            f"{reference} reads back as {found or 'nothing'}, not as the tested {image.digest}. "
            "Do not use that tag."
        )
