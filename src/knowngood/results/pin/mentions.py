"""The pinned images in a file of any format. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMENT = re.compile(r"(?:^|\s)#(?!SBATCH)")
_WORD = re.compile(r"[\w.:/@$-]+", re.ASCII)
_TRANSPORT = re.compile(r"^(?:[a-z-]+://|docker-daemon:)")
_TAG = r":\w[\w.-]{0,127}"
_BY_DIGEST = re.compile(rf"(?:(?P<repository>.*?)(?:{_TAG})?@)?sha256:(?P<hex>[0-9a-f]{{12,}})")
_BY_FIXED_TAG = re.compile(rf"(?P<repository>.+){_TAG}-(?P<hex>[0-9a-f]{{12}})")
_DRIVERS = re.compile(r" on driver (\d{1,4}(?:, \d{1,4})*)")
_REPOSITORY = re.compile(r"\w[\w.:/-]*")
_LONGEST = 512


@dataclass(frozen=True)
class Mention:
    line: int
    reference: str
    repository: str | None  # None where it is left out, or is partly a variable
    hex: str  # the digest's digits; an immutable tag has the first 12
    drivers: frozenset[int]  # those that the file says it is for; empty if it does not say


def uncommented(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0]


def find(text: str) -> Iterator[Mention]:
    """What is commented out is not pinned."""
    for number, line in enumerate(text.split("\n"), 1):
        code = uncommented(line)
        said = _DRIVERS.search(line, len(code))
        drivers = frozenset(map(int, said[1].split(", ")) if said else ())
        for word in _WORD.findall(code.replace("\\/", "/").replace(":-", " ")):
            reference = _TRANSPORT.sub("", word[-_LONGEST:]).rstrip(".:")
            if match := _BY_DIGEST.fullmatch(reference) or _BY_FIXED_TAG.fullmatch(reference):
                name = _REPOSITORY.fullmatch(match["repository"] or "")
                yield Mention(number, reference, name[0] if name else None, match["hex"], drivers)
