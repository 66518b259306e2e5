"""Which published images may be pinned, and on which drivers. Pure."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from knowngood.cuda.compat import branch_of
from knowngood.matrix.target import CPU
from knowngood.results.known_good import Image, KnownGood, target_of
from knowngood.system.errors import InputError, KnownGoodError, did_you_mean
from knowngood.system.text import some

# A known-good.json can come from anywhere, and these fields go into scripts and manifests.
_FORMS = {
    "cell": r"[a-z0-9][a-z0-9_.-]*",
    "gpu": r"cpu|sm\d{2,3}",
    "digest": r"sha256:[0-9a-f]{64}",
    "reference": r"[A-Za-z0-9][A-Za-z0-9_.:/@-]*",
}


@dataclass(frozen=True)
class Pin:
    cell: str
    reference: str
    digest: str
    gpu: str
    drivers: tuple[int, ...]  # the branches that it passed and never failed on; none on the CPU
    models: tuple[str, ...]  # the names of the GPUs that it passed on
    peak_memory: int | None = None  # the most that the gate saw it use; 0 if it ended too soon
    foreign: bool = False

    @property
    def in_registry(self) -> bool:
        return "@" in self.reference

    @property
    def remark(self) -> str:
        """Follows the reference as a comment in every format. `pin --check` reads the drivers."""
        drivers = f" on driver {', '.join(map(str, self.drivers))}" if self.drivers else ""
        return self.cell + drivers + ("" if self.in_registry else f" ({self.digest})")


def select(published: KnownGood, patterns: Sequence[str], cells: Sequence[str]) -> list[Pin]:
    """The good images that these ids or globs name; all of them if there are none.

    `cells` are the matrix's ids, where known. They tell a typing error from a cell with no image.
    """
    revoked = {entry.digest for entry in published.revoked}
    pins = [pin for i in published.images if i.digest not in revoked and (pin := pin_of(i))]
    wanted = [pattern.lower() for pattern in patterns]
    for pattern in wanted:
        if any(_narrowed(pin, [pattern]) for pin in pins):
            continue
        if cells and not any(fnmatchcase(cell, pattern) for cell in cells):
            raise InputError(f'No cell matches "{pattern}".{did_you_mean(pattern, cells)}')
        offered = some([pin.cell for pin in pins]) or "none"
        raise KnownGoodError(f'No good published image matches "{pattern}". There are: {offered}.')
    if not pins:
        raise KnownGoodError(
            f"Nothing to pin: {published.name} has no published image that is still good. "
            "`knowngood status` says why."
        )
    return [found for pin in pins if (found := _narrowed(pin, wanted or ["*"]))]


def replacement(published: KnownGood, cell: str, drivers: Collection[int]) -> Image | None:
    """The cell's best good image that is proven on every one of these driver branches."""
    revoked = {entry.digest for entry in published.revoked}
    for image in (*published.images, *published.fallbacks):
        if target_of(image.cell) == target_of(cell) and image.digest not in revoked:
            pin = pin_of(image)
            if pin and set(drivers) <= set(pin.drivers):
                return image
    return None


def pin_of(image: Image) -> Pin | None:
    _validate(image)
    passes = [each for each in image.passed if each.gpu == image.gpu]
    failed = {branch_of(each.driver) for each in image.failed if each.gpu == image.gpu}
    drivers = {found for each in passes if (found := branch_of(each.driver))} - failed
    peak = max((each.peak_memory for each in passes if each.peak_memory is not None), default=None)
    pin = Pin(image.cell, image.reference, image.digest, image.gpu, (), (), peak, image.foreign)
    if image.gpu == CPU:
        return pin if passes and not failed else None
    if None in failed or not drivers:
        return None
    models = sorted({each.name for each in passes if each.name and each.name.isprintable()})
    return replace(pin, drivers=(*sorted(drivers),), models=(*models,))


def _validate(image: Image) -> None:
    for field, form in _FORMS.items():
        if not re.fullmatch(form, value := getattr(image, field), re.ASCII):
            raise InputError(f"known-good.json: {value!r} is not a valid {field}.")
    fixed_tag = f"-{image.digest.removeprefix('sha256:')[:12]}"
    if not image.reference.endswith((f"@{image.digest}", fixed_tag)):
        raise InputError(f"known-good.json: {image.reference} does not name {image.digest}.")


def _narrowed(pin: Pin, patterns: Sequence[str]) -> Pin | None:
    """A pattern that names a driver, like `*-r535`, keeps the pin to that branch."""

    def named(cell: str) -> bool:
        return any(fnmatchcase(cell, pattern) for pattern in patterns)

    target = target_of(pin.cell)
    if named(target):
        return pin
    drivers = tuple(each for each in pin.drivers if named(f"{target}-r{each}"))
    return replace(pin, drivers=drivers) if drivers else None
