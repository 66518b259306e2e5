"""Why a build or a training failed: the cause, the deciding line and the fix, from its log.

A log passes through `reading` (bytes to text), `cleaning` (text to tidy blocks), `scanning` (which
rules match, and where), `judging` (which of them decides) and `advice` (what to do about it).
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from knowngood.cuda.explain import advice, cleaning, facts, judging, reading, rules, scanning


@dataclass(frozen=True)
class Explanation:
    cause: str | None = None  # an id in `causes.CAUSES`
    line: str | None = None
    fix: str | None = None
    notes: tuple[str, ...] = ()
    rule: str | None = None  # the id of the rule that decided

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"notes": list(self.notes)}


def explain_lines(
    lines: Iterable[str],
    *,
    cuda: str | None = None,
    gpu: str | None = None,
    driver: str | None = None,
) -> Explanation:
    """Explain a log given as lines. What the caller knows of the host overrides the log."""
    ended = (line if line.endswith("\n") else f"{line}\n" for line in lines)
    return _explain(ended, {"cuda": cuda, "gpu": gpu, "driver": driver})


def explain_file(
    path: Path | str,
    *,
    cuda: str | None = None,
    gpu: str | None = None,
    driver: str | None = None,
) -> Explanation:
    """Explain a log of any size, encoding or compression; `-` is standard input."""
    return _explain(reading.read_log(path), {"cuda": cuda, "gpu": gpu, "driver": driver})


def _explain(pieces: Iterable[str], known: dict[str, str | None]) -> Explanation:
    sightings = scanning.scan(cleaning.blocks(pieces), rules.shipped())
    verdict = judging.judge(sightings)
    host = facts.gather(sightings, known)
    notes = verdict.notes + advice.known_problems(host)
    if verdict.deciding is None:
        return Explanation(notes=notes)
    rule, line = verdict.deciding.rule, verdict.deciding.line
    assert rule.cause is not None
    return Explanation(
        rule.cause, line.text, advice.fix(rule.cause, rule.fix, host), notes, rule.id
    )
