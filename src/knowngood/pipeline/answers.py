"""Taking in the output of an image that someone started by hand."""

from dataclasses import replace
from pathlib import Path

from knowngood.evidence.records import AWAITING_REPORT, Attempt
from knowngood.gate.outcome import Ending, conclude
from knowngood.gate.protocol import EXIT_CODES
from knowngood.gate.transcript import Transcript
from knowngood.pipeline.overrides import who
from knowngood.pipeline.project import Project
from knowngood.system.errors import InputError
from knowngood.system.text import read_text

_LIMIT = 256 << 20
_EVENT = '{"event":'


def take(project: Project, file: Path) -> Attempt | None:
    """Record the report in a file. None if it was recorded before."""
    transcript = _read(file)
    report = transcript.reports[0]
    records = project.store.ledger.by_id.values()
    same = [
        r for r in records if isinstance(r, Attempt) and report.spec and r.request == report.spec
    ]
    request = next((each for each in same if each.cause == AWAITING_REPORT), None)
    cell = next((c for c in project.plan.cells if request and c.id == request.cell), None)
    if request is None or cell is None:
        raise InputError(
            f"{file}: its report answers no request of this project. `knowngood test` prints the "
            "arguments to start the image with; they must be given whole."
        )
    if report.inputs != request.inputs:
        raise InputError(f"{file}: its report comes from another image than {cell.id}'s candidate.")
    # Once is all that a pass counts. A failure is never kept out by a pass that came in first.
    given = {each.verdict for each in same if each.carried_by}
    if given and (report.verdict != "failed" or "failed" in given):
        return None
    job = project.job(cell, "", on_cpu=request.stage == "rehearsal")
    blank = replace(request, id="", at="", after=None, fix=None, lines=(), carried_by=who())
    ending = Ending(EXIT_CODES[report.verdict], unenforced=("network", "image digest"))
    attempt = conclude(blank, job, transcript, ending, cell.target.cuda)
    project.store.add(attempt, "\n".join(transcript.lines))
    return attempt


def _read(file: Path) -> Transcript:
    transcript = Transcript()
    for line in read_text(file, _LIMIT).split("\n"):  # a provider may put the time before each
        transcript.stdout(f"{line[max(line.find(_EVENT), 0) :]}\n".encode())
    if transcript.other_format is not None:
        raise InputError(f"{file}: its report is in a newer format. Upgrade knowngood.")
    if len(transcript.reports) > 1:
        raise InputError(
            f"{file}: it holds several reports, as when a container is restarted. "
            "Merge each run's output as a file of its own."
        )
    if not transcript.reports:
        raise InputError(
            f"{file}: there is no whole report in it. That is the last line that the image prints; "
            "save the output as a file, since a web console may wrap or cut it."
        )
    return transcript
