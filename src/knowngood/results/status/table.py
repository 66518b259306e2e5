"""The matrix as text for a terminal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from knowngood.evidence.records import Attempt, Identity, caveats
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


def describe(views: Sequence[View], store: Store, reference: Callable[[Identity], str]) -> str:
    """`reference` gives the name by which a candidate is run."""
    lines = rows([(view.cell.id, view.standing.status, _remark(view)) for view in views])
    shown = set()
    for view in views:
        standing, attempt = view.standing, view.standing.attempt
        if (
            standing.status in ("failed", "flaky", "inconclusive")
            and attempt
            and attempt.id not in shown
        ):
            shown.add(attempt.id)
            lines += ["", *failure(view.cell.id, replace(attempt, reason=standing.reason), store)]
            lines += _last_good(view)
    lines += ["", *warnings([(view.cell.id, view.warnings) for view in views])]
    lines.append(tally([view.standing.status for view in views]))
    return "\n".join([*lines, *_next_steps(views, reference)])


def _remark(view: View) -> str:
    standing = view.standing
    if standing.status == "passed":
        remarks = [view.tags[0] if view.tags else "not published"]
        if view.drivers:
            remarks.append(f"driver {', '.join(view.drivers)}")
        if standing.attempt and standing.attempt.speedup:
            remarks.append(f"{standing.attempt.speedup:g} times the CPU's speed")
        return "; ".join([*remarks, *caveats(standing.passes)])
    return standing.cause if standing.attempt and standing.cause else standing.reason or ""


def _last_good(view: View) -> Iterator[str]:
    good, attempt = view.last_good, view.standing.attempt
    if good and good.image:
        is_published = view.published and view.published.record.image.is_same(good.image)
        name = view.published.tags[-1] if view.published and is_published else good.image.digest
        yield f"  last good:  {name}, which passed on {good.at[:10]}"
        yield f"  changed since:  {some(view.changed, 12)}"
        if attempt and attempt.stage == "training" and any(" -> " in each for each in view.changed):
            yield f"  to find the package:  knowngood bisect {view.cell.id}"


def _next_steps(views: Sequence[View], reference: Callable[[Identity], str]) -> Iterator[str]:
    by_status: dict[str, list[View]] = {}
    for view in views:
        by_status.setdefault(view.standing.status, []).append(view)
    if untested := by_status.get("untested"):
        yield f"UNTESTED: {len(untested)} not proven on a matching GPU, and so NOT published."
        cell, image = untested[0].cell, untested[0].standing.image
        assert image
        if image.kind == "manifest":
            how = f"`knowngood test {cell.id} && knowngood publish {cell.id}` in a checkout"
        else:
            how = f"`knowngood run {cell.id}`"
        yield f"The candidate for {cell.id} is {reference(image)}."
        yield f'Run {how} on a machine with an {cell.target.gpu} GPU, or name one under "runners:".'
    if "pending" in by_status:
        yield "`knowngood run` takes the pending cells on."
    elif "inconclusive" in by_status:
        yield "Once the host is mended, `knowngood run` tries again."
    elif any(not view.tags for view in by_status.get("passed", ())):
        yield "`knowngood publish` tags what has passed."
    elif list(by_status) == ["excluded"]:
        yield "Nothing is left to test. `knowngood check` finds a combination that can work."


def symptoms(cell: str, attempt: Attempt) -> Iterator[str]:
    yield f"{cell}: {attempt.stage} {attempt.verdict} ({attempt.cause}). {attempt.reason}"
    yield from (f"    | {line}" for line in attempt.lines)
    if attempt.stack:
        yield from (f"    {line}" for line in attempt.stack.splitlines()[:_STACK_LINES])
    if attempt.fix:
        yield f"  fix:     {attempt.fix}"


def failure(cell: str, attempt: Attempt, store: Store) -> Iterator[str]:
    yield from symptoms(cell, attempt)
    if (log := store.log_path(attempt)).exists():
        yield f"  log:     {log}"
    if attempt.replay:
        yield f"  replay:  {attempt.replay}"
    if attempt.verdict == "failed" and attempt.stage == "build":
        yield "  retry:   change what failed, or add --rebuild"
    elif attempt.unmatched:
        yield f"  next:    knowngood try --log {log} --write, then knowngood run"
    elif attempt.verdict == "failed":
        yield f"  if it should not count:  knowngood dismiss {attempt.id} --reason ..."
