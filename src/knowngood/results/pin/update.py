"""Moving the references in a file. Only digests' digits change, so every other byte stays."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from knowngood.results.pin.check import PinState
from knowngood.results.pin.mentions import uncommented
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import decode

_SHORT = 12


def movable(findings: Sequence[PinState]) -> list[PinState]:
    """Where a line names one image twice, both move or neither does."""
    fates: dict[tuple[int, str | None], set[str | None]] = {}
    for each in findings:
        fates.setdefault((each.line, each.digest), set()).add(each.replacement_digest)
    return [f for f in findings if f.replacement and len(fates[f.line, f.digest]) == 1]


def apply(path: Path, moves: Sequence[PinState]) -> None:
    """In place, in one write of the same length, which keeps the file's owner, mode and links."""
    try:
        with path.open("r+b") as file:
            content = moved(file.read(), moves)
            file.seek(0)
            file.write(content)
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}.") from error


def moved(content: bytes, moves: Sequence[PinState]) -> bytes:
    text, result = decode(content), bytearray(content)
    for digest in {move.digest for move in moves if move.digest}:
        old = digest.removeprefix("sha256:")
        new = {move.line: move.replacement_digest for move in moves if move.digest == digest}
        # UTF-16 and UTF-32 put zero bytes between the digits.
        places = list(re.finditer("\0{0,3}".join(old[:_SHORT]).encode(), content))
        mentions = list(_mentions(text, old))
        if len(places) != len(mentions):
            raise InputError("The file's encoding cannot be kept. Save it as UTF-8.")
        for place, (line, length) in zip(places, mentions, strict=True):
            digits = (new.get(line) or "").removeprefix("sha256:")[:length].encode()
            width = (len(place[0]) - 1) // (_SHORT - 1)
            result[place.start() : place.start() + len(digits) * width : width] = digits
    return bytes(result)


def _mentions(text: str, digits: str) -> Iterator[tuple[int, int]]:
    """Each line and length. That is 0 in a comment, unless `pin` wrote the digest there."""
    for number, line in enumerate(text.split("\n"), 1):
        for match in re.finditer(f"{digits[:_SHORT]}[0-9a-f]*", line):
            is_remark = line.rstrip().endswith(f"(sha256:{match[0]})")
            counts = digits.startswith(match[0]) and (
                is_remark or match.start() < len(uncommented(line))
            )
            yield number, len(match[0]) * counts
