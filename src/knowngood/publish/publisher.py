"""Moving tags, with the guards against moving them wrongly."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Origin, Publication
from knowngood.evidence.store import Store
from knowngood.publish import origin
from knowngood.publish.tag_stores import TagStore
from knowngood.publish.tags import Promotion
from knowngood.system import console
from knowngood.system.errors import HostError, KnownGoodError


@dataclass
class Publisher:
    tag_store: TagStore
    store: Store
    judge: Judge
    folder: Path  # the checkout
    workload: str  # its name, as in the images' labels
    retarget: bool = False
    rollback: bool = False

    def promote(self, promotion: Promotion) -> None:
        """Give a passed image its tags. Doing so again changes nothing."""
        settled: list[str] = []
        try:
            # The fixed tag goes first, so that a moving tag never holds the image's only name.
            for tag in (promotion.fixed, *reversed(promotion.moving)):
                if self._settle(promotion, tag):
                    settled.append(tag)
        finally:
            if settled:
                self._record(promotion, tuple(settled))

    def restore(self) -> None:
        """Send each moving tag that names a withdrawn image back to the last good one."""
        ledger = self.store.ledger
        stuck = []
        for tag in ledger.tags(self.tag_store.name):
            held = ledger.holder(self.tag_store.name, tag)
            if not held or not ledger.withdrawal(held.inputs) or tag.endswith(held.image.short):
                continue
            if self.tag_store.look(tag) not in (None, held.image.digest) or not self._go_back(tag):
                stuck.append((tag, held))
        # Removal goes last, since some registries remove all of an image's tags at once.
        left = [tag for tag, held in stuck if not self._remove(tag, held)]
        if left:
            raise HostError(
                f"{self.tag_store.name}: no earlier good image exists and the registry refuses to "
                f"delete, so these tags still name a withdrawn image: {', '.join(left)}."
            )

    def _settle(self, promotion: Promotion, tag: str) -> bool:
        """Make the tag name the image if it may. Returns whether the evidence needs telling."""
        image, reference = promotion.image, f"{self.tag_store.name}:{tag}"
        noted = self.store.ledger.holder(self.tag_store.name, tag)
        is_noted = noted is not None and noted.image.digest == image.digest
        current = self.tag_store.look(tag)
        if current == image.digest:
            return not is_noted
        if noted and noted.image.digest != current:
            self.store.add(replace(noted, tags=(tag,), removed=True))
        if current and tag == promotion.fixed:
            raise HostError(f"{reference} must never move, but it names {current}.")
        if current and not self.retarget:
            self._check_owner(promotion, reference, current)
        if current and not self.rollback and self._is_backwards(promotion, tag, current):
            console.warn(
                f"{reference} stays where it is: it names a newer image than this checkout's. "
                "To go back on purpose, add --rollback."
            )
            return False
        self.tag_store.put(image, tag, self._origin(promotion.inputs))
        console.say(f"{promotion.cell.id}: published {reference}")
        return True

    def _check_owner(self, promotion: Promotion, reference: str, current: str) -> None:
        labels = self.tag_store.labels(current)
        theirs = (labels.get("dev.knowngood.framework"), labels.get("dev.knowngood.workload"))
        ours = (promotion.cell.target.framework, self.workload)
        if theirs != ours:
            what = "{} with {}".format(*theirs) if all(theirs) else "an image from elsewhere"
            raise KnownGoodError(
                f"{reference} names {what}. To move it to {ours[0]} with {ours[1]}, add --retarget."
            )

    def _is_backwards(self, promotion: Promotion, tag: str, current: str) -> bool:
        moves = self.store.ledger.moves(self.tag_store.name, tag)
        held = next((move for move in reversed(moves) if move.image.digest == current), None)
        if held and (held.inputs == promotion.inputs or self.store.ledger.withdrawal(held.inputs)):
            return False
        if theirs := held.origin if held else self.tag_store.origin(current):
            return origin.is_older(self._origin(promotion.inputs), theirs, self.folder)
        # Of a stranger's image only this is known: whether it replaced ours.
        return any(move.inputs == promotion.inputs for move in moves)

    @cached_property
    def _head(self) -> tuple[str, int] | tuple[None, None]:
        return origin.head(self.folder) or (None, None)

    def _origin(self, inputs: str) -> Origin:
        return Origin(self.store.ledger.attempts(inputs, "build")[0].at, *self._head)

    def _record(self, promotion: Promotion, tags: tuple[str, ...]) -> None:
        self.store.add(
            Publication(
                inputs=promotion.inputs,
                target=promotion.cell.target.id,
                cell=promotion.cell.id,
                workload=self.workload,
                repository=self.tag_store.name,
                tags=tags,
                image=promotion.image,
                origin=self._origin(promotion.inputs),
            )
        )

    def _go_back(self, tag: str) -> bool:
        moves = self.store.ledger.moves(self.tag_store.name, tag)
        owner = moves[-1]
        for move in reversed(moves):
            if (move.cell, move.workload) != (owner.cell, owner.workload):
                continue
            still_there = (
                self.tag_store.look(f"{move.cell}-{move.image.short}") == move.image.digest
            )
            if still_there and not self.judge.taint(move.inputs):
                self.tag_store.put(move.image, tag, move.origin)
                self.store.add(replace(move, tags=(tag,), removed=False))
                console.say(f"{self.tag_store.name}:{tag} is back at {move.image.digest}")
                return True
        return False

    def _remove(self, tag: str, held: Publication) -> bool:
        if self.tag_store.look(tag) == held.image.digest:
            if not self.tag_store.remove(tag, held.image.digest):
                return False
            console.say(f"{self.tag_store.name}:{tag} is removed: it has no earlier good image.")
        self.store.add(replace(held, tags=(tag,), removed=True))
        return True
