"""Whether what a file pins is still good."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from knowngood.cuda.compat import branch_of
from knowngood.results.known_good import Image
from knowngood.results.pin.mentions import Mention
from knowngood.results.pin.sources import Offer
from knowngood.system.errors import HostError
from knowngood.system.registry.addresses import Address

State = Literal["good", "superseded", "failed", "withdrawn", "gone", "unknown", "unchecked"]
BAD = ("failed", "withdrawn", "gone")


@dataclass(frozen=True)
class PinState:
    line: int
    reference: str
    digest: str | None
    state: State
    reason: str


@dataclass(frozen=True)
class Checker:
    source: Offer
    offline: bool = False

    def check(self, mention: Mention) -> PinState:
        digest = self._digest(mention.hex)
        state, reason = self._by_evidence(digest, mention.drivers)
        repository = mention.repository
        if repository and digest and state not in BAD and not self.offline:
            try:
                if self._is_ours(repository, digest) and not self.source.holds(repository, digest):
                    state, reason = "gone", f"{repository} does not have it."
            except HostError as error:
                state, reason = "unchecked", str(error)
        return PinState(mention.line, mention.reference, digest, state, reason)

    @cached_property
    def _images(self) -> dict[str, Image]:
        return {image.digest: image for image in self.source.published.images}

    @cached_property
    def _objections(self) -> dict[str, str | None]:
        revoked = {
            entry.digest: entry.reason or "revoked" for entry in self.source.published.revoked
        }
        return {**self.source.former, **revoked}

    def _digest(self, digits: str) -> str | None:
        start = f"sha256:{digits}"
        if len(digits) != 12:
            return start if len(digits) == 64 else None
        return next((d for d in (*self._objections, *self._images) if d.startswith(start)), None)

    def _by_evidence(self, digest: str | None, drivers: frozenset[int]) -> tuple[State, str]:
        if objection := self._objections.get(digest or ""):
            state: State = "withdrawn" if objection.startswith("withdrawn") else "failed"
            return state, objection.removeprefix("withdrawn: ")
        if image := self._images.get(digest or ""):
            return _by_failures(image, drivers)
        if digest in self._objections:
            return "superseded", "Nothing stands against it, but no cell's tag names it any more."
        return "unknown", f"Not among the known images of {self.source.published.name}."

    def _is_ours(self, repository: str, digest: str) -> bool:
        """Other people's registries are not asked about other people's images."""
        addresses = [Address.parse(image.reference) for image in self.source.published.images]
        return repository in self.source.repositories or any(
            each.digest and (each.name == repository or each.digest == digest) for each in addresses
        )


def _by_failures(image: Image, drivers: frozenset[int]) -> tuple[State, str]:
    """Any failure counts, unless the file keeps the image to other drivers."""
    for failure in reversed(image.failed):
        if not drivers or branch_of(failure.driver) in (None, *drivers):
            driver = f" with driver {failure.driver}" if failure.driver else ""
            return "failed", f"{image.cell} failed on {failure.gpu}{driver} ({failure.cause})."
    return "good", image.cell
