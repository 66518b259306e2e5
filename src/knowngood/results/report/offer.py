"""The images that can be used today, and those that must not be, whatever the newest code does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowngood.cuda.compat import branch_of
from knowngood.cuda.compat.spelling import sm_number
from knowngood.matrix.target import CPU
from knowngood.results.known_good import KnownGood, Revoked, target_of
from knowngood.results.pin import pins
from knowngood.results.report.model import Report


@dataclass(frozen=True)
class Usable:
    cell: str  # one that the page shows, and that opens to this image
    label: str
    drivers: Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Avoided(Revoked):
    tags: Sequence[str]
    instead: str | None


def usable(report: Report) -> dict[str, list[Usable]]:
    """By GPU generation, oldest first."""
    cells = {e.usable.image.digest: e.id for e in reversed(report.entries) if e.usable}
    found: dict[str, list[Usable]] = {}
    images = report.known_good.images
    for image in sorted(images, key=lambda each: 0 if each.gpu == CPU else sm_number(each.gpu)):
        if pin := pins.pin_of(image):
            label = target_of(image.cell).removesuffix(f"-{image.gpu}").replace("-cuda", " ")
            entry = Usable(cells.get(image.digest, image.cell), label, pin.drivers)
            found.setdefault(image.gpu, []).append(entry)
    return found


def avoided(report: Report) -> list[Avoided]:
    known, found = report.known_good, []
    for each in (*_on_some_drivers(known), *known.revoked):
        tags = [tag for tag, to in report.tags_to_avoid.items() if to.image.digest == each.digest]
        instead = pins.replacement(known, each.cell or "", each.drivers) if each.ours else None
        found.append(
            Avoided(**vars(each), tags=tags, instead=instead.reference if instead else None)
        )
    return found


def _on_some_drivers(known: KnownGood) -> Iterator[Revoked]:
    for image in known.images:
        causes = {branch_of(each.driver) or 0: each.cause for each in image.failed}
        if causes:
            drivers = " or ".join(f"{branch} ({cause})" for branch, cause in causes.items())
            reason = f"Not with driver {drivers}, where it has failed"
            yield Revoked(image.digest, reason, image.cell, tuple(causes))
