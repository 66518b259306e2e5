r"""The pattern language of the rules.

Patterns are RE2, whose time is linear in the text, and ignore case. A space stands for any run of
white space, line ends included (`\x20` is one space). `^` stands for the start of the message,
after any timestamp or rank. `{name}` stands for a fragment from `data/fragments.yaml`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, cast

import re2
import yaml

DATA = Path(__file__).with_name("data")
_FRAGMENT = re.compile(r"\{([a-z][a-z-]+)\}")
# An escape or a class, which is skipped whole; or a bracket, a bar or a gap.
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]|\.\*")


def load(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def any_of(patterns: Iterable[str], *, capture: bool = False) -> re2._Regexp[bytes]:
    union = "|".join(f"(?:{pattern})" for pattern in patterns)
    return re2.compile(_translate(union), _options(capture=capture))


def ways(pattern: str) -> list[str]:
    """Its outermost alternatives."""
    return _split(pattern, "|")


def groups(pattern: str, text: str) -> dict[str, str] | None:
    """What the named groups hold, or None if the pattern does not match."""
    # One by one, because alternatives may use the same name.
    compiled = (any_of([each], capture=True) for each in ways(pattern))
    found = next(filter(None, (way.search(text.encode()) for way in compiled)), None)
    if found is None:
        return None
    named: dict[Any, Any] = found.groupdict()
    return {name.decode(): text.decode(errors="replace") for name, text in named.items() if text}


class Sieve:
    """Tells, in one pass over a text, which of many groups of patterns might match it.

    Gaps (`.*`) would multiply the automaton's states, so it looks for the pieces between them.
    """

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        numbers: dict[str, int] = {}
        self._ways = [
            [
                {numbers.setdefault(piece, len(numbers)) for piece in _split(alternative, ".*")}
                for pattern in group
                for alternative in ways(pattern)
            ]
            for group in groups
        ]
        self._set = re2.Set.SearchSet(_options(memory=64 << 20))
        for piece in numbers:
            self._set.Add(_translate(piece))
        self._set.Compile()

    def sift(self, data: bytes) -> list[int]:
        found = set(cast("list[int] | None", self._set.Match(data)) or ())
        return [index for index, each in enumerate(self._ways) if any(map(found.issuperset, each))]


def _split(pattern: str, separator: str) -> list[str]:
    """The parts between the separators that are outside all brackets."""
    if separator not in pattern:
        return [pattern]
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == separator:
            parts.append(pattern[start : token.start()])
            start = token.end()
    return [*parts, pattern[start:]]


def _translate(pattern: str) -> bytes:
    return ("(?m)" + _expand(pattern).replace(" ", r"\s*").replace(".*", ".*?")).encode()


def _expand(pattern: str) -> str:
    return _FRAGMENT.sub(lambda name: f"(?:{_expand(_fragments()[name[1]])})", pattern)


@cache
def _fragments() -> dict[str, str]:
    fragments = load(DATA / "fragments.yaml")
    return {name: "|".join(lines.splitlines()) for name, lines in fragments.items()}


def _options(*, capture: bool = False, memory: int = 2 << 20) -> re2.Options:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # type: ignore[attr-defined]
    options.case_sensitive = False
    options.never_capture = not capture
    options.log_errors = False
    options.max_mem = memory
    return options
