"""Moving tags, with the guards against moving them wrongly."""

from dataclasses import dataclass, replace

from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Origin, Publication, Subject
from knowngood.evidence.store import Store
from knowngood.publish.origin import Checkout
from knowngood.publish.tag_stores import TagStore
from knowngood.publish.tags import Promotion, may_replace
from knowngood.system import console
from knowngood.system.errors import HostError, KnownGoodError


@dataclass
class Publisher:
    tag_store: TagStore
    store: Store
    judge: Judge
    checkout: Checkout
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
            if not held or tag.endswith(held.image.short) or not self.judge.withdrawal(held.inputs):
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
        ours = self._origin(promotion.inputs)
        if current == image.digest:
            if (
                noted
                and is_noted
                and tag != promotion.fixed
                and self._has_gone_on(ours, noted.origin)
            ):
                self.tag_store.put(image, tag, ours)  # so that no commit in between takes the tag
                return True
            return not is_noted
        if noted and noted.image.digest != current:
            self.store.add(replace(noted, tags=(tag,), removed=True))
        if current and tag == promotion.fixed:
            raise HostError(f"{reference} must never move, but it names {current}.")
        if current and not self._may_move(promotion, tag, current):
            return False
        self.tag_store.put(image, tag, ours)
        console.say(f"{promotion.cell.id}: published {reference}")
        return True

    def _has_gone_on(self, ours: Origin, noted: Origin) -> bool:
        """Whether a later commit, such as a revert, gives the image that the tag already names."""
        return (
            bool(ours.commit)
            and ours.commit != noted.commit
            and not self.checkout.is_older(ours, noted)
        )

    def _may_move(self, promotion: Promotion, tag: str, current: str) -> bool:
        reference = f"{self.tag_store.name}:{tag}"
        moves = self.store.ledger.moves(self.tag_store.name, tag)
        held = next((move for move in reversed(moves) if move.image.digest == current), None)
        if held and held.inputs == promotion.inputs:
            return True
        theirs = held.origin if held else self.tag_store.origin(current)
        if other := self._other_owner(promotion, current, held, theirs):
            if not self.retarget:
                raise KnownGoodError(
                    f"{reference} names {other}. To move it to this project's "
                    f"{promotion.cell.target.framework} with {self.workload}, add --retarget."
                )
            if theirs is None or not self.judge.is_ours(theirs):
                return True  # Age means nothing between projects.
        if self.rollback or (held and self.judge.withdrawal(held.inputs)):
            return True
        if theirs:
            is_backwards = self.checkout.is_older(self._origin(promotion.inputs), theirs)
        else:  # Of another checkout's image only this is known: whether it replaced ours.
            is_backwards = any(move.inputs == promotion.inputs for move in moves)
        if is_backwards:
            console.warn(
                f"{reference} stays where it is: it names a newer image than this checkout's. "
                "To go back on purpose, add --rollback."
            )
        return not is_backwards

    def _other_owner(
        self, promotion: Promotion, current: str, held: Publication | None, origin: Origin | None
    ) -> str | None:
        """Whose image the tag names, if not this project's of this framework."""
        theirs: tuple[str | None, str | None]
        if held and held.subject:  # An image that was not built here has none of our labels.
            theirs = (held.subject.settings["framework"], held.workload)
        else:
            labels = self.tag_store.labels(current)
            theirs = (labels.get("dev.knowngood.framework"), labels.get("dev.knowngood.workload"))
        if theirs != (promotion.cell.target.framework, self.workload):
            return "{} with {}".format(*theirs) if all(theirs) else "an image from elsewhere"
        return None if self.judge.is_ours(origin) else "another project's image"

    def _origin(self, inputs: str) -> Origin:
        return self.checkout.origin(self.store.ledger.attempts(inputs, "build")[0].order[0])

    def _subject(self, promotion: Promotion) -> Subject | None:
        """As it was when this image was built."""
        builds = self.store.ledger.attempts(promotion.inputs, "build")
        return next(
            (b.subject for b in builds if b.image and b.image.is_same(promotion.image)), None
        )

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
                subject=self._subject(promotion),
            )
        )

    def _go_back(self, tag: str) -> bool:
        moves = self.store.ledger.moves(self.tag_store.name, tag)
        owner = moves[-1]
        for move in reversed(moves):
            if not may_replace(move, owner):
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
