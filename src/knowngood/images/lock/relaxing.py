"""Lists that once installed, but that a solver refuses: what may give way, and with which note."""

import re
from dataclasses import replace

from knowngood.images.lock.fitting import Fitted
from knowngood.images.lock.wanted import Wanted

_STRICT_SINCE = "2020-11-30"  # before pip 20.3, a pin won over what other packages required
_UNKNOWN = re.compile(
    r"([\w.-]+)(?:\[\S*\])? was not found in the package registry"
    r"|there are no versions of ([\w.-]+)"
)
_UNUSABLE = re.compile(
    r"there is no version of ([\w.-]+)(?:\[\S*\])?==|([\w.-]+)(?:\[\S*\])?==\S+ has no "
    r"(?:wheels with a matching|usable wheels)"
)


def relaxed(own: Fitted, refusal: str, as_of: str) -> Fitted | None:
    """The list to try next, whose `notes` say what changed. None if nothing may."""
    said = " ".join(refusal.split())
    unknown = {name for pair in _UNKNOWN.findall(said) for name in pair}
    unusable = {name for pair in _UNUSABLE.findall(said) for name in pair}
    for wanted in (each for each in (*own.pip, *own.constraints) if each.recorded):
        if wanted.name in unknown:
            return _without(own, wanted, None, "is not in the index, and is left out")
        if wanted.name in unusable and wanted.specifier:
            why = "is not in the index for this Python, so another version is taken"
            return _without(own, wanted, wanted.unpinned(), why)
    was_lenient = bool(as_of) and as_of < _STRICT_SINCE
    pins = [each for each in own.pip if each.pin and (each.recorded or was_lenient)]
    for wanted in (each for each in pins if each not in own.overrides):
        if re.search(rf"depends? on {re.escape(wanted.name)}(?:\[\S*\])?[<>=!~{{]", said):
            note = f"{_said(wanted)} is kept, although another package asks for another version."
            return replace(own, overrides=[*own.overrides, wanted], notes=[note])
    return None


def _without(own: Fitted, wanted: Wanted, instead: Wanted | None, why: str) -> Fitted:
    def swapped(entries: list[Wanted]) -> list[Wanted]:
        return [new for each in entries if (new := instead if each is wanted else each)]

    note = f"{_said(wanted)} {why}."
    return replace(own, pip=swapped(own.pip), constraints=swapped(own.constraints), notes=[note])


def _said(wanted: Wanted) -> str:
    return f"{wanted.where}: {wanted.text}"
