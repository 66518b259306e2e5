"""Whether what a file pins is still good."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from knowngood.cuda.compat import branch_of
from knowngood.results.known_good import Image, Revoked, Superseded
from knowngood.results.pin import pins
from knowngood.results.pin.mentions import Mention
from knowngood.results.pin.sources import Offer
from knowngood.system.errors import HostError

State = Literal["good", "superseded", "failed", "withdrawn", "gone", "unknown", "unchecked"]
BAD = ("failed", "withdrawn", "gone")


@dataclass(frozen=True)
class PinState:
    line: int
    reference: str
    digest: str | None
    state: State
    reason: str
    replacement: str | None = None  # the reference, moved to another image of the same cell
    replacement_digest: str | None = None


@dataclass(frozen=True)
class Checker:
    source: Offer
    offline: bool = False

    def check(self, mention: Mention) -> PinState:
        digest = self._digest(mention.hex)
        found = PinState(
            mention.line, mention.reference, digest, *self._by_evidence(digest, mention.drivers)
        )
        try:
            if digest and found.state not in BAD and self._lacks(mention, digest):
                found = replace(found, state="gone", reason=self._absence(mention))
        except HostError as error:
            return replace(found, state="unchecked", reason=str(error))
        if found.state not in (*BAD, "superseded"):
            return found
        new, words = self._replacement(mention, digest or "")
        found = replace(found, reason=f"{found.reason.rstrip('.')}. {words}")
        if new is None:
            return found
        return replace(found, replacement=_moved(mention, new), replacement_digest=new.digest)

    def _lacks(self, mention: Mention, digest: str) -> bool:
        """Other people's registries are not asked about other people's images."""
        is_known = digest in self._images or digest in self._objections
        if self.offline or not mention.repository:
            return False
        if not self.source.has_registry:
            in_engine = self.source.in_engine
            return is_known and in_engine is not None and in_engine(digest) is False
        is_ours = is_known or mention.repository in self.source.repositories
        is_asked = is_ours and "/" in mention.repository  # a bare name is an engine's own
        return is_asked and not self.source.holds(mention.repository, digest)

    def _absence(self, mention: Mention) -> str:
        place = mention.repository if self.source.has_registry else "The engine"
        return f"{place} does not have it."

    def _replacement(self, mention: Mention, digest: str) -> tuple[Image | None, str]:
        """It must be proven on every driver that the file says or, failing that, the image was."""
        old = self._former.get(digest)
        if old is None or old.cell is None or not old.ours:
            return None, "No replacement is known."
        in_tag = re.search(r"-r(\d+)-[0-9a-f]{12}(@|$)", mention.reference)
        drivers = mention.drivers or ({int(in_tag[1])} if in_tag else old.drivers)
        new = pins.replacement(self.source.published, old.cell, drivers)
        if new is None or new.digest == digest or not _can_name(mention, new):
            where = f" proven on driver {', '.join(map(str, sorted(drivers)))}" * bool(drivers)
            return None, f"There is no replacement: {old.cell} has no other good image{where}."
        try:
            if self._lacks(mention, new.digest):
                return None, f"Its replacement is {new.reference}. {self._absence(mention)}"
        except HostError as error:
            return None, f"Its replacement is {new.reference}, which is unchecked. {error}"
        return new, f"Replace it with {_moved(mention, new)}"

    @cached_property
    def _former(self) -> dict[str, Revoked | Superseded]:
        published = self.source.published
        listed: list[Revoked | Superseded] = [*map(_as_former, published.images)]
        listed += [*published.superseded, *published.revoked]
        return {each.digest: each for each in listed}

    @cached_property
    def _images(self) -> dict[str, Image]:
        return {image.digest: image for image in self.source.published.images}

    @cached_property
    def _objections(self) -> dict[str, str | None]:
        revoked = {
            entry.digest: entry.reason or "revoked" for entry in self.source.published.revoked
        }
        superseded = dict.fromkeys(entry.digest for entry in self.source.published.superseded)
        return {**superseded, **self.source.former, **revoked}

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


def _as_former(image: Image) -> Superseded:
    drivers = [each.driver for each in image.passed] + [each.driver for each in image.failed]
    branches = set(filter(None, map(branch_of, drivers)))
    return Superseded(image.digest, image.cell, tuple(sorted(branches)))


def _moved(mention: Mention, new: Image) -> str:
    """Only digits change, so a mirror's name or a variable stays."""
    digits = new.digest.removeprefix("sha256:")
    return re.sub(
        f"{mention.hex[:12]}[0-9a-f]*", lambda old: digits[: len(old[0])], mention.reference
    )


def _can_name(mention: Mention, new: Image) -> bool:
    """A reference by tag alone can move only to a tag that exists."""
    tag = _moved(mention, new).rpartition(":")[2]
    return "sha256:" in mention.reference or any(each.endswith(f":{tag}") for each in new.tags)


def _by_failures(image: Image, drivers: frozenset[int]) -> tuple[State, str]:
    """Any failure counts, unless the file keeps the image to other drivers."""
    for failure in reversed(image.failed):
        if not drivers or branch_of(failure.driver) in (None, *drivers):
            driver = f" with driver {failure.driver}" if failure.driver else ""
            return "failed", f"{image.cell} failed on {failure.gpu}{driver} ({failure.cause})."
    return "good", image.cell
