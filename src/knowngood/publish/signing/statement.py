"""The evidence as it is attached to an image: enough to judge it by, with no log or local path."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ValidationError

from knowngood.cuda.compat import branch_of
from knowngood.evidence.records import Attempt, Gpu
from knowngood.system.errors import InputError

KIND = "urn:knowngood:evidence"
VERSION = 1


class AttestedPass(BaseModel, frozen=True, from_attributes=True):
    id: str
    at: str
    gpu: str
    driver: str | None
    gpus: tuple[Gpu, ...]
    criteria: str
    losses: tuple[float | None, ...]
    seconds: float | None
    versions: dict[str, str]
    unenforced: tuple[str, ...]
    carried_by: str | None = None

    def ran_on(self, gpu: str | None, branch: int | None) -> bool:
        return gpu in (None, self.gpu) and branch in (None, branch_of(self.driver))


class Statement(BaseModel, frozen=True):
    version: int = VERSION
    digest: str
    target: str
    inputs: str
    passes: tuple[AttestedPass, ...]

    @classmethod
    def of(cls, digest: str, attempts: Iterable[Attempt]) -> "Statement":
        """`attempts` are the passes of this one image."""
        unique = sorted({each.id: each for each in attempts}.values(), key=lambda each: each.at)
        passes = tuple(map(AttestedPass.model_validate, unique))
        return cls(digest=digest, target=unique[0].target, inputs=unique[0].inputs, passes=passes)

    @classmethod
    def read(cls, predicate: Any) -> "Statement":
        if isinstance(predicate, dict) and predicate.get("version") != VERSION:
            raise InputError("The image's evidence is in a newer format. Upgrade knowngood.")
        try:
            return cls.model_validate(predicate)
        except ValidationError as error:
            raise InputError("The image's evidence is signed, but is not readable.") from error

    @property
    def hardware(self) -> set[tuple[str, str]]:
        return {(each.gpu, each.driver or "") for each in self.passes}
