"""What came before a cell's present state, and what has changed since. Pure."""

from knowngood.evidence import differences
from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Attempt
from knowngood.matrix.plan import Cell


def last_good(cell: Cell, inputs: str, judge: Judge) -> Attempt | None:
    """The cell's latest pass on other inputs that nothing stands against."""
    for attempt in reversed(judge.ledger.history(cell.target.id)):
        is_other = attempt.inputs != inputs and _is_pass(attempt, cell)
        if is_other and not judge.taint(attempt.inputs, cell):
            return attempt
    return None


def last_work(cell: Cell, inputs: str, judge: Judge) -> Attempt | None:
    """What a waiting cell is best compared with: a pass of these inputs, or the image before."""
    for attempt in reversed(judge.ledger.attempts(inputs, "training")):
        if _is_pass(attempt, cell):
            return attempt
    earlier = reversed(judge.ledger.history(cell.target.id))
    return next((each for each in earlier if each.inputs != inputs and each.image), None)


def since(attempt: Attempt, inputs: str, judge: Judge) -> list[str]:
    """The settings, files, packages and data that are not as they were for the attempt."""
    before, after = judge.ledger.subjects(attempt.inputs), judge.reach.subjects(inputs)
    if attempt.inputs != inputs and not before:
        return ["knowngood, which now records what an image holds"]
    found = []
    if not after:
        found.append("the packages asked for, which are not locked yet")
    elif attempt.inputs != inputs:
        found += differences.between_subjects(before[-1], after[-1], judge.documents)
    if attempt.criteria:
        found += differences.between_criteria(
            attempt.criteria, judge.terms.criteria, judge.documents
        )
    if attempt.limits and attempt.limits.grace < judge.terms.limits.grace:
        found.append("gate.grace")
    return list(dict.fromkeys(found))


def _is_pass(attempt: Attempt, cell: Cell) -> bool:
    is_there = attempt.gpu == cell.target.gpu and cell.driver in (None, attempt.branch)
    return (attempt.stage, attempt.verdict) == ("training", "passed") and is_there
