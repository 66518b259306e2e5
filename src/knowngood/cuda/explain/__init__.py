"""Why a build or a training failed: the cause, the deciding line and the fix, from its log.

A log passes through `reading` (bytes to text), `cleaning` (text to tidy blocks), `scanning` (which
rules match, and where), `judging` (which of them decides) and `advice` (what to do about it).
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from knowngood.cuda.causes import CAUSES
from knowngood.cuda.explain import (
    advice,
    cleaning,
    facts,
    judging,
    reading,
    rules,
    scanning,
    wheels,
)
from knowngood.cuda.explain.lines import Line

GATE_RULE = "gate-cause"


@dataclass(frozen=True)
class Explanation:
    cause: str | None = None  # an id in `causes.CAUSES`
    line: str | None = None
    fix: str | None = None
    notes: tuple[str, ...] = ()
    rule: str | None = None  # the id of the rule that decided

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"notes": list(self.notes)}


@dataclass(frozen=True)
class Study:
    explanation: Explanation
    line: Line | None  # that decided; or else the exception that ended the run


def explain_lines(
    lines: Iterable[str],
    *,
    cuda: str | None = None,
    gpu: str | None = None,
    driver: str | None = None,
) -> Explanation:
    """Explain a log given as lines. What the caller knows of the host overrides the log."""
    ended = (line if line.endswith("\n") else f"{line}\n" for line in lines)
    return study(ended, {"cuda": cuda, "gpu": gpu, "driver": driver}).explanation


def explain_file(
    path: Path | str,
    *,
    cuda: str | None = None,
    gpu: str | None = None,
    driver: str | None = None,
) -> Explanation:
    """Explain a log of any size, encoding or compression; `-` is standard input."""
    return study(reading.read_log(path), {"cuda": cuda, "gpu": gpu, "driver": driver}).explanation


def study(pieces: Iterable[str], known: Mapping[str, str | None]) -> Study:
    """`known` holds fields of `facts.Facts`."""
    sightings = scanning.scan(cleaning.blocks(pieces), rules.shipped())
    host = facts.gather(sightings, known)
    if host.torch_covers_gpu or wheels.warned_needlessly(host):
        sightings.pop("gpu-not-in-build", None)
    verdict = judging.judge(sightings)
    found = Explanation(notes=verdict.notes + advice.known_problems(host))
    if deciding := verdict.deciding:
        rule, fix = deciding.rule, advice.fix(deciding, host)
        found = Explanation(rule.cause, deciding.line.text, fix, found.notes, rule.id)
    if host.gate_cause and host.gate_cause in CAUSES and host.gate_cause != found.cause:
        closing = sightings[GATE_RULE].last.text
        return Study(_as_the_gate_saw_it(host.gate_cause, closing, found), None)
    return Study(found, deciding.line if deciding else judging.last_exception(sightings))


def closing_line(cause: str) -> str:
    """What the gate ends a saved log with. It saw more than the log shows, so its cause stands."""
    return f"knowngood: the gate's cause is {cause}"


def _as_the_gate_saw_it(cause: str, line: str, found: Explanation) -> Explanation:
    also = [f"Also {found.cause}: {found.line}"] if found.cause else []
    return Explanation(cause, line, CAUSES[cause].fix, (*also, *found.notes), GATE_RULE)
