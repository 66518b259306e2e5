"""Decide which of the matching rules names the cause."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from knowngood.cuda.explain.lines import Line
from knowngood.cuda.explain.rules import Weight
from knowngood.cuda.explain.scanning import Sighting

BUGS = ("bug", "tensor-bug")  # the markers for an error of the program's own
GOING_ON = ("finite-loss", "progress", "finished", "built")  # the markers for a run that went on
CHAINED = "chained"  # the marker for an exception that another one wraps
_NOT_AS_WARNINGS = (Weight.FATAL, Weight.GUESS)
_A_WHILE = 2000  # bytes of log, or some twenty lines of progress
_MAX_NOTES = 6
LIKELIEST = "This error has several causes, and the log does not say which. This is the likeliest."


@dataclass(frozen=True)
class Diagnosis:
    deciding: Sighting | None
    notes: tuple[str, ...]


def judge(seen: Mapping[str, Sighting]) -> Diagnosis:
    """Failures come before warnings, then root causes before symptoms, then the earlier line."""
    possible = [each for each in seen.values() if not _is_cancelled(each, seen)]
    # A cancelled marker confirms nothing.
    seen = {id_: each for id_, each in seen.items() if each.rule.cause or each in possible}
    standing = sorted(
        (each for each in possible if each.rule.cause and _stands(each, seen)),
        key=lambda each: (not _is_failure(each, seen), -each.rule.rank, each.line.position),
    )
    deciding = standing[0] if standing else None
    notes = _other_failures(standing, seen) + _remarks(possible, deciding)
    if deciding and deciding.rule.likeliest:
        notes.insert(0, LIKELIEST)
    return Diagnosis(deciding, tuple(dict.fromkeys(notes))[:_MAX_NOTES])


def last_exception(seen: Mapping[str, Sighting]) -> Line | None:
    """One that no rule knows, unless the run went on after it."""
    bug = seen.get(BUGS[0])
    return bug.last if bug and not _is_followed(bug, GOING_ON, seen) else None


def _is_cancelled(sighting: Sighting, seen: Mapping[str, Sighting]) -> bool:
    rule = sighting.rule
    earlier = (seen[id_] for id_ in rule.results_from if id_ in seen)
    return any(other in seen for other in rule.not_with) or any(
        other.line.position < sighting.line.position for other in earlier
    )


def _is_failure(sighting: Sighting, seen: Mapping[str, Sighting]) -> bool:
    rule = sighting.rule
    return (
        rule.weight is Weight.CERTAIN
        or (rule.weight in (Weight.ERROR, Weight.FATAL) and not sighting.line.is_warning)
        or any(other in seen for other in rule.confirmed_by)
    )


def _stands(sighting: Sighting, seen: Mapping[str, Sighting]) -> bool:
    rule = sighting.rule
    if _has_recovered(sighting, seen):
        return False
    if _is_failure(sighting, seen):
        return True
    if rule.weight is Weight.HINT or (rule.weight in _NOT_AS_WARNINGS and sighting.line.is_warning):
        return False
    is_wrapped = sighting.last.is_raised and _is_followed(sighting, [CHAINED], seen)
    excuses = (() if is_wrapped else BUGS) + (() if rule.lasting else GOING_ON)
    return not _is_followed(sighting, excuses, seen)


def _has_recovered(sighting: Sighting, seen: Mapping[str, Sighting]) -> bool:
    end = sighting.last.position
    markers = [seen[id_] for id_ in sighting.rule.cleared_by if id_ in seen]
    # Progress bars and other ranks print on for a moment after an exception.
    was_interrupted = sighting.last.is_raised and any(
        each.rule.id in GOING_ON and each.line.position < end for each in markers
    )
    is_doubtful = was_interrupted or sighting.rule.recurs
    return any(
        each.last.position > end + (_A_WHILE if is_doubtful and each.rule.id in GOING_ON else 0)
        for each in markers
    )


def _is_followed(sighting: Sighting, markers: Iterable[str], seen: Mapping[str, Sighting]) -> bool:
    return any(seen[id_].last.position > sighting.last.position for id_ in markers if id_ in seen)


def _other_failures(standing: list[Sighting], seen: Mapping[str, Sighting]) -> list[str]:
    """One line for each further cause that the log shows."""
    notes = []
    causes: set[str | None] = set()
    positions = set()
    for each in standing:
        is_new = each.rule.cause not in causes and each.line.position not in positions
        if causes and is_new and _is_failure(each, seen):
            notes.append(f"Also {each.rule.cause}, perhaps as a result: {each.line.message}")
        causes.add(each.rule.cause)
        positions.add(each.line.position)
    return notes


def _remarks(possible: list[Sighting], deciding: Sighting | None) -> list[str]:
    """The notes of rules that matched. Those that quote a line only speak when nothing decided."""
    return [
        each.rule.note.replace("{line}", each.last.message)
        for each in possible
        if each.rule.note
        and not (
            deciding and ("{line}" in each.rule.note or each.rule.cause == deciding.rule.cause)
        )
    ]
