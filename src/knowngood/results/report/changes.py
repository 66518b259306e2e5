"""Whether a cell broke or was fixed, against the run before. Pure.

The run before is found in the evidence, cell by cell, so no earlier report is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Attempt, Withdrawal
from knowngood.matrix.plan import Cell
from knowngood.results.report.words import when
from knowngood.results.status.view import View

_STAGES = ("build", "inspection", "rehearsal", "training")


@dataclass(frozen=True)
class Change:
    kind: Literal["broke", "fixed"]
    at: str
    text: str


def change_of(view: View, judge: Judge) -> Change | None:
    standing = view.standing
    if standing.status in ("failed", "flaky"):
        failure = judge.ledger.withdrawal(view.inputs) or standing.attempt
        return _broke(view, failure, judge) if failure else None
    return _fixed(view, judge) if standing.status == "passed" else None


def _broke(view: View, failure: Attempt | Withdrawal, judge: Judge) -> Change | None:
    trail = [attempt for attempt in _trail(view.cell, judge) if attempt.at < failure.at]
    stage = failure.stage if isinstance(failure, Attempt) else "training"
    good = _proof_of_same_inputs(view, trail) or _proof_of_others(view, trail, stage, judge)
    if good is None:
        return None
    text = f"Its {good.stage} passed on {when(good.at)}."
    if isinstance(failure, Attempt):
        text += f" {_difference(good, failure)}"
    return Change("broke", failure.at, text)


def _proof_of_same_inputs(view: View, trail: Sequence[Attempt]) -> Attempt | None:
    """A failure amid the repeats or the drivers of a first run breaks nothing."""
    was_published = view.published and view.published.record.inputs == view.inputs
    passes = []
    for attempt in trail:
        if attempt.inputs == view.inputs and attempt.stage == "training":
            if attempt.verdict == "failed":
                break
            if was_published or attempt.cell == view.cell.id:
                passes.append(attempt)
    return passes[-1] if len(passes) >= view.cell.repeat else None


def _proof_of_others(
    view: View, trail: Sequence[Attempt], stage: str, judge: Judge
) -> Attempt | None:
    """The last run of other inputs that got at least as far, unless one went wrong since."""
    far_enough = _STAGES[_STAGES.index(stage) :]
    for attempt in reversed(trail):
        if attempt.inputs == view.inputs:
            continue
        if attempt.verdict == "failed" or judge.taint(attempt.inputs, view.cell):
            return None
        if attempt.stage in far_enough:
            return attempt
    return None


def _fixed(view: View, judge: Judge) -> Change | None:
    at = view.standing.passes[0].at
    for attempt in reversed(_trail(view.cell, judge)):
        if attempt.inputs == view.inputs or attempt.at > at:
            continue
        failures = judge.failures(view.cell, attempt.inputs)
        if failures or attempt.verdict == "failed":
            bad = failures[-1] if failures else attempt
            text = f"Its {bad.stage} failed on {when(bad.at)} ({bad.cause})."
            return Change("fixed", at, text)
        if attempt.stage == "training":
            break
    return None


def _trail(cell: Cell, judge: Judge) -> list[Attempt]:
    """The verdicts that speak for or against the cell, over all its inputs, oldest first."""
    return [a for a in judge.ledger.history(cell.target.id) if _speaks(a, cell, judge)]


def _speaks(attempt: Attempt, cell: Cell, judge: Judge) -> bool:
    if attempt.stage not in _STAGES:
        return False
    if attempt.verdict == "passed":
        return attempt.stage != "training" or cell.driver in (None, attempt.branch)
    if attempt.stage == "training":
        return attempt in judge.failures(cell, attempt.inputs)
    is_advice = attempt.stage == "rehearsal" and judge.terms.rehearsal != "required"
    return judge.counts(attempt) and not is_advice


def _difference(good: Attempt, bad: Attempt) -> str:
    before = {**good.versions, "driver": good.driver}
    after = {**bad.versions, "driver": bad.driver}
    changed = [
        f"{name} ({old} → {after[name]})"
        for name, old in before.items()
        if old and after.get(name) not in (None, old)
    ]
    if good.inputs != bad.inputs:
        changed.insert(0, "the build inputs")
    elif good.criteria and bad.criteria and good.criteria != bad.criteria:
        changed.insert(0, "the data or the pass criteria")
    return f"Changed since: {', '.join(changed)}." if changed else "The build inputs are the same."
