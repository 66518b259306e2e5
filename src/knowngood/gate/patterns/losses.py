"""Which number is the training loss, and a pattern that reads it and no other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowngood.gate.patterns.lines import HELD_OUT, Line, Loss, lasting_words
from knowngood.gate.patterns.spelling import ANY_NUMBER, escape, spell

_ONLY_A_NUMBER = r"-?\d*\.?\d+(?:e[-+]?\d+)?|(?i:nan|inf)"


@dataclass(frozen=True)
class Series:
    """One loss, as one statement of the program prints it again and again."""

    pattern: str
    lines: tuple[int, ...]  # indexes


def find(lines: Sequence[Line]) -> Series | None:
    groups: dict[object, dict[int, Loss]] = defaultdict(dict)
    for index, line in enumerate(lines):
        for loss in line.losses:
            if not loss.held_out:
                # What follows a progress bar's count changes as it runs: ETA, it/s, s/it.
                end = min(loss.at, line.progress.at) if line.progress else loss.at
                label = () if loss.column else lasting_words(line.text[:end])
                groups[loss.name, label].setdefault(index, loss)
    merits = [(merit, group) for group in groups.values() if (merit := _merit(lines, group))]
    if not merits:
        return None
    chosen = max(merits, key=lambda each: each[0])[1]
    return Series(_pattern(lines, chosen), tuple(chosen))


def _merit(lines: Sequence[Line], group: dict[int, Loss]) -> tuple[bool, int, int] | None:
    """None for what looks like a printed setting: a round number that nothing counts."""
    values = {lines[index].text[slice(*loss.span)] for index, loss in group.items()}
    index, loss = next(iter(group.items()))
    line = lines[index]
    counted = bool(line.epoch or line.step or line.progress or "epoch" in line.text.lower())
    is_measured = loss.rank < 2 and re.search(r"\.\d*[1-9]\d\d|nan", min(values))
    if len(values) > 1 or counted or is_measured:
        return len(values) > 1 or counted, -loss.rank, len(values)
    return None


def _pattern(lines: Sequence[Line], group: dict[int, Loss]) -> str:
    """The simplest that is right on every line, or else the least wrong."""
    index, loss = next(iter(group.items()))
    best: tuple[tuple[bool, int, int, int], str] | None = None
    for before, after in _surroundings(lines[index], loss):
        for number in (ANY_NUMBER, _ONLY_A_NUMBER):
            pattern = f"{before}({number}){after}"
            faults = _faults(re.compile(pattern), lines, group)
            if not any(faults):
                return pattern
            if best is None or faults < best[0]:
                best = faults, pattern
    assert best
    return best[1]


def _surroundings(line: Line, loss: Loss) -> Iterator[tuple[str, str]]:
    if loss.column:
        yield loss.column, ""
        return
    text = line.text
    core = spell(text, (loss.at, loss.span[0]))
    yield rf"\b{core}", ""
    before = lasting_words(text[: loss.at])
    if before and (start := text.rindex(before[-1], 0, loss.at)) > loss.at - 30:
        yield spell(text, (start, loss.span[0])), ""
    for word in reversed(before[-12:]):
        yield rf"\b{escape(word)}\b.*?\b{core}", ""
    yield rf"^\W*{core}", ""
    yield rf"\d+/\s*\d+.*?\b{core}", ""
    yield rf"^.*?\b{core}", ""
    for word in lasting_words(text[loss.span[1] :])[:12]:
        yield rf"\b{core}", rf"(?=.*\b{escape(word)}\b)"
    yield rf"^(?!.*\b(?i:{HELD_OUT})\b).*?\b{core}", ""


def _faults(
    pattern: re.Pattern[str], lines: Sequence[Line], group: dict[int, Loss]
) -> tuple[bool, int, int, int]:
    """Worst first: most are missed; validation losses or settings read; misses; other losses."""
    hits = wrong = other = 0
    for index, line in enumerate(lines):
        for found in pattern.finditer(line.text):
            if index in group and found.span(1) == group[index].span:
                hits += 1
            elif any(each.span == found.span(1) and not each.held_out for each in line.losses):
                other += 1
            else:
                wrong += 1
    return hits < len(group) / 2, wrong, len(group) - hits, other
