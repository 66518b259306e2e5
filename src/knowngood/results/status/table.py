"""The matrix as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from knowngood.evidence.records import Attempt
from knowngood.evidence.store import Store
from knowngood.results.status.view import View
from knowngood.system.text import some

_STACK_LINES = 15


def rows(cells: Sequence[tuple[str, str, str]]) -> list[str]:
    """(id, status, remark) in columns."""
    width = max((len(id_) for id_, _, _ in cells), default=0)
    return [f"{id_:{width}}  {status:12}  {remark}".rstrip() for id_, status, remark in cells]


def tally(statuses: Sequence[str]) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())
    return f"{len(statuses)} cell{'s' * (len(statuses) != 1)}: {counts}."


def warnings(by_cell: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Each warning once, with the cells that it is about."""
    about: dict[str, list[str]] = {}
    for cell, texts in by_cell:
        for text in texts:
            about.setdefault(text, []).append(cell)
    return [f"warning: {some(cells, 1)}: {text}" for text, cells in about.items()]


def describe(views: Sequence[View], store: Store) -> str:
    lines = rows([(view.cell.id, view.standing.status, _remark(view)) for view in views])
    shown = set()
    for view in views:
        attempt = view.standing.attempt
        is_bad = view.standing.status in ("failed", "flaky", "inconclusive")
        if is_bad and attempt and attempt.id not in shown:
            shown.add(attempt.id)
            lines += ["", *failure(view.cell.id, attempt, store)]
    lines += ["", *warnings([(view.cell.id, view.warnings) for view in views])]
    lines.append(tally([view.standing.status for view in views]))
    if untested := sum(view.standing.status == "untested" for view in views):
        lines.append(f"UNTESTED: {untested} not proven on a matching GPU, and so NOT published.")
    return "\n".join(lines)


def _remark(view: View) -> str:
    standing = view.standing
    if standing.status == "passed":
        remarks = [view.tags[0] if view.tags else "not published"]
        if view.drivers:
            remarks.append(f"driver {', '.join(view.drivers)}")
        if standing.attempt and standing.attempt.speedup:
            remarks.append(f"{standing.attempt.speedup:g} times the CPU's speed")
        return "; ".join(remarks)
    return standing.cause if standing.attempt and standing.cause else standing.reason or ""


def failure(cell: str, attempt: Attempt, store: Store) -> Iterator[str]:
    yield f"{cell}: {attempt.stage} {attempt.verdict} ({attempt.cause}). {attempt.reason}"
    yield from (f"    | {line}" for line in attempt.lines)
    if attempt.stack:
        yield from (f"    {line}" for line in attempt.stack.splitlines()[:_STACK_LINES])
    if attempt.fix:
        yield f"  fix:     {attempt.fix}"
    if (log := store.log_path(attempt)).exists():
        yield f"  log:     {log}"
    if attempt.replay:
        yield f"  replay:  {attempt.replay}"
    if attempt.verdict == "failed" and attempt.stage == "build":
        yield "  retry:   change what failed, or add --rebuild"
    elif attempt.verdict == "failed":
        yield f"  if it should not count:  knowngood dismiss {attempt.id} --reason ..."
