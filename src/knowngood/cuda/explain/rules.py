"""The rules in `data/`. Their patterns stand one to a line, in the language of `patterns`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from typing import Any

import re2

from knowngood.cuda.explain import drift, patterns, projects, standard_library, toolkit_names
from knowngood.cuda.explain.lines import Line

_TRACERS = {
    "packages": drift.advice,
    "python": standard_library.advice,
    "toolkit": toolkit_names.advice,
}
_PATTERN_KEYS = ("match", "besides", "unless", "hedges")
# The ways in which wrappers print a CUDA error's number, which stands in for the %s.
_CODE_PATTERNS = (
    "{cuda-error}%s{whole}",
    "{cuda-call}.*{code}%s{whole}",
    r"\bcu(?:Init|daGetDeviceCount)(?:\(\S*\))? (?:=|->) %s{whole}",
    r"\[%s\] call to cu",
)


class Weight(Enum):
    """How much one matching line proves."""

    CERTAIN = "certain"  # a failure, whatever level it is logged at
    ERROR = "error"  # a failure, but only a WARNING where it is logged as one
    FATAL = "fatal"  # a failure, but nothing where it is only logged as a warning
    WARNING = "warning"  # yields to a later bug, and to a run that goes on
    GUESS = "guess"  # a WARNING, but nothing where it is only logged as one
    HINT = "hint"  # nothing, until it is confirmed


@dataclass(frozen=True)
class Rule:
    """A rule with no cause is a note, a fact, or a marker that other rules refer to.

    In YAML, `codes` are CUDA error numbers to match, and `cases` are `fixes` that also count as
    `match`. In a fix, `$name` is a named group, and `$failed` the package that failed. For the
    group `package`, `$project` is its name for pip, and `$install` says how to install it.
    """

    id: str
    match: tuple[str, ...]  # any one must match
    besides: tuple[str, ...] = ()  # patterns that must each match the line as well
    unless: tuple[str, ...] = ()  # patterns that disqualify the line
    hedges: tuple[str, ...] = ()  # the same, but not in an exception, where they are only advice
    quoted: bool = False  # it matches the source code that a traceback quotes
    traced: str | None = None  # which of `_TRACERS` must find the fault, and has the fix
    spelt: bool = False  # it does not match a name that `drift` takes for a typing mistake
    published: bool = False  # it matches only where its group `package` is in `projects`
    cause: str | None = None
    rank: int = 0  # the highest decides, then the earliest line; root causes rank above symptoms
    weight: Weight = Weight.ERROR
    lasting: bool = False  # the run goes on without its GPU, so that going on is no excuse
    recurs: bool = False  # it comes and goes, so that only long progress clears it
    confirmed_by: tuple[str, ...] = ()  # rules that make a warning or a hint into a failure
    cleared_by: tuple[str, ...] = ()  # rules that show, on a later line, that the run recovered
    results_from: tuple[str, ...] = ()  # rules that, on an earlier line, make this one fallout
    not_with: tuple[str, ...] = ()  # rules that cancel this one, wherever they match
    fix: str | None = None  # replaces the cause's general advice
    fixes: tuple[tuple[str, str], ...] = ()  # the whole advice, for a line that a pattern matches
    packages: tuple[tuple[str, str], ...] = ()  # the same, for the package that failed
    several: bool = False  # its cases are separate faults, so its first and last each get a fix
    likeliest: bool = False  # the line has other causes too, which a note then says
    latest: bool = False  # its facts come from its last match, not its first
    note: str | None = None  # said when the rule matches and does not decide

    @property
    def has_facts(self) -> bool:
        return self.cause is None and any("(?P<" in pattern for pattern in self.match)

    @property
    def is_slow(self) -> bool:
        return bool(self.traced) or self.spelt or self.published

    @property
    def unanchored(self) -> list[str]:
        """The patterns for a block, where lines still have their prefixes."""
        ways = (way for pattern in self.match for way in patterns.ways(pattern))
        return [way.removeprefix("^\\W*").removeprefix("^") for way in ways]

    @cached_property
    def finder(self) -> re2._Regexp[bytes]:
        return patterns.any_of(self.unanchored)

    def accepts(self, line: Line) -> bool:
        """Whether a candidate line, with and without its prefixes, really is a match."""
        if line.is_source and not self.quoted:
            return False
        if line.is_handled and self._needs_a_stop:
            return False
        message = line.message.encode()
        if self._unless and self._unless.search(message):
            return False
        if self._hedges and self._hedges.search(message) and not line.is_raised:
            return False
        forms = {line.text.encode(), message}
        if not all(any(map(pattern.search, forms)) for pattern in self._required):
            return False
        if self.published and not projects.is_known(self.captures(line).get("package", "")):
            return False
        if self.spelt and drift.is_misspelt(line):
            return False
        return not self.traced or self.trace(line) is not None

    def trace(self, line: Line) -> str | None:
        """The fix that follows from the traceback above the line."""
        return _TRACERS[self.traced](line) if self.traced else None

    def captures(self, line: Line) -> dict[str, str]:
        """The named groups of the match in this line."""
        texts = (line.message, line.text)
        found = (patterns.groups(each, text) for each in self.match for text in texts)
        return next(filter(None, found), {})

    @property
    def _needs_a_stop(self) -> bool:
        """Whether its trouble is no failure when the program gets round it."""
        stops = self.weight in (Weight.ERROR, Weight.FATAL, Weight.GUESS)
        return stops and self.cause is not None and not self.lasting

    @cached_property
    def _required(self) -> list[re2._Regexp[bytes]]:
        return [patterns.any_of(self.match), *(patterns.any_of([each]) for each in self.besides)]

    @cached_property
    def _unless(self) -> re2._Regexp[bytes] | None:
        return patterns.any_of(self.unless) if self.unless else None

    @cached_property
    def _hedges(self) -> re2._Regexp[bytes] | None:
        return patterns.any_of(self.hedges) if self.hedges else None


class RuleSet:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self._sieve = patterns.Sieve(rule.unanchored for rule in self.rules)

    def candidates(self, data: bytes) -> list[Rule]:
        """The rules that might match, found in one pass however many rules there are."""
        return [self.rules[index] for index in self._sieve.sift(data)]


@cache
def shipped() -> RuleSet:
    files = sorted(path for path in patterns.DATA.glob("*.yaml") if path.stem != "fragments")
    return RuleSet(_parse(entry) for path in files for entry in patterns.load(path))


def _parse(entry: dict[str, Any]) -> Rule:
    fields: dict[str, Any] = dict(entry, weight=Weight(entry.get("weight", "error")))
    fields |= {key: tuple(value) for key, value in entry.items() if isinstance(value, list)}
    fields |= {key: tuple(entry.get(key, "").splitlines()) for key in _PATTERN_KEYS}
    cases = fields.pop("cases", {})
    fields["match"] += tuple(cases)
    fields["fixes"] = tuple((cases | entry.get("fixes", {})).items())
    fields["packages"] = tuple(entry.get("packages", {}).items())
    if codes := "|".join(map(str, fields.pop("codes", ()))):
        fields["match"] += tuple(pattern % f"(?:{codes})" for pattern in _CODE_PATTERNS)
    return Rule(**fields)
