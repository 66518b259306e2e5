"""Pins that point at a copy of the registry. A digest names the same image wherever it is."""

from collections.abc import Sequence
from dataclasses import replace

from knowngood.results.pin.pins import Pin
from knowngood.results.pin.sources import Offer
from knowngood.system.errors import InputError, KnownGoodError
from knowngood.system.registry.addresses import Address, parse_registry


def address(text: str) -> Address:
    try:
        return Address.of_registry(parse_registry(text))
    except ValueError as error:
        raise InputError(f"--mirror: {error}") from None


def follow(pins: Sequence[Pin], mirror: Address, offer: Offer, *, offline: bool) -> list[Pin]:
    """The mirror takes the place of the matrix's `registry`."""
    if not all(pin.in_registry for pin in pins):
        raise InputError('--mirror needs images that were published to a "registry".')
    name = (mirror / Address.parse(pins[0].reference).written_path.rpartition("/")[2]).name
    for pin in () if offline else pins:
        if not offer.holds(name, pin.digest):
            raise KnownGoodError(
                f"{name} does not have {pin.cell}. Copy it with its digest unchanged: "
                f"skopeo copy --preserve-digests docker://{pin.reference} docker://{name}:{pin.cell}"
            )
    return [replace(pin, reference=f"{name}@{pin.digest}") for pin in pins]
