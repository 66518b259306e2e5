"""What a cell opens to, as data for the page's script, which only ever shows it as text.

Cells share records and most of their Dockerfiles, so each of those is stored once.
"""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from knowngood.evidence.records import Attempt, Dismissal, Publication, Record
from knowngood.matrix.target import CPU
from knowngood.results.report.logs import Logs
from knowngood.results.report.model import CellReport, Report
from knowngood.results.report.words import STATUSES, when
from knowngood.system.text import human_size, human_time, printable

_Fact = tuple[str, str | None]


def data(report: Report, logs: Logs) -> dict[str, Any]:
    paragraphs: dict[str, int] = {}
    cells = {entry.id: _cell(entry, paragraphs) for entry in report.entries}
    records = {record.id: _event(record, logs) for e in report.entries for record in e.history}
    for entry in report.entries:
        records |= {each.id: _event(each, logs) | _measured(each, logs) for each in entry.stages}
    symbols = {status: look.symbol for status, look in STATUSES.items()}
    found = {"cells": cells, "records": records, "paragraphs": [*paragraphs], "symbols": symbols}
    return {name: _clean(value) for name, value in found.items()}


def _clean(value: Any) -> Any:
    """Without empty values, and without characters that would hide or reorder text."""
    if isinstance(value, dict):
        return {k: _clean(item) for k, item in value.items() if item not in (None, "", [], ())}
    if isinstance(value, list | tuple):
        return [_clean(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _cell(entry: CellReport, paragraphs: dict[str, int]) -> dict[str, Any]:
    view, fault = entry.view, entry.fault
    target = view.cell.target
    parts = entry.dockerfile.split("\n\n") if entry.dockerfile else ()
    return {
        "framework": target.name,
        "cuda": target.cuda,
        "gpu": target.gpu,
        "driver": target.cuda and str(view.cell.driver or "any"),
        "status": entry.status,
        "cause": view.standing.cause,
        "reason": entry.reason,
        "fix": entry.fix,
        "lines": fault and "\n".join(fault.lines),
        "stack": fault and fault.stack,
        "replay": fault and fault.replay,
        "warnings": view.warnings,
        "change": entry.change and asdict(entry.change),
        "pull": _pull(entry),
        "image": [fact for fact in _image(entry) if fact[1]],
        "inputs": view.inputs[:12],
        "decisive": view.standing.attempt and view.standing.attempt.id,
        "stages": [attempt.id for attempt in entry.stages],
        "history": [record.id for record in entry.history],
        "older": entry.older,
        "dockerfile": [paragraphs.setdefault(part, len(paragraphs)) for part in parts],
    }


def _pull(entry: CellReport) -> dict[str, str | None]:
    """A command only for an image that is published and has nothing against it."""
    published = entry.view.published
    if published is None:
        return {"note": "Not published."}
    if published.objection:
        return {"note": "Do not use the published image."}
    held = published.record
    notes = []
    if not (entry.view.tags and entry.view.standing.image == held.image):
        notes.append(
            f"This is an earlier image, which passed and was published on {when(held.at)}."
        )
    if held.image.kind == "manifest":
        words = ["pull", f"{held.repository}@{held.image.digest}"]
    else:
        notes.append("With no registry to pull from, it is only in the engine that built it.")
        gpus = [] if entry.view.cell.target.gpu == CPU else ["--gpus", "all"]
        words = ["run", "--rm", *gpus, f"{held.repository}:{entry.id}-{held.image.short}"]
    return {"command": shlex.join(["docker", *words]), "note": " ".join(notes)}


def _image(entry: CellReport) -> Iterator[_Fact]:
    view = entry.view
    yield "Tags", "\n".join(view.tags)
    yield "Proven drivers", ", ".join(view.drivers)
    if image := view.standing.image:
        yield "Digest" if image.kind == "manifest" else "Image ID", image.digest
    yield from (("Size", human_size(each.size)) for each in entry.stages if each.size)
    yield "GPU code", ", ".join(view.cell.recipe.archs or ()) if view.cell.recipe else None


def _event(record: Record, logs: Logs) -> dict[str, Any]:
    """A line of history."""
    common = {"at": when(record.at), "inputs": record.inputs[:12]}
    if isinstance(record, Attempt):
        driver = f" with driver {record.driver}" if record.driver else ""
        return common | {
            "stage": record.stage,
            "status": record.verdict,
            "title": f"{record.stage} {record.verdict}{driver}",
            "text": record.verdict != "passed" and f"{record.cause}: {record.reason}",
            "log": logs.path(record.id),
        }
    if isinstance(record, Publication):
        title = "unpublished" if record.removed else "published"
        return common | {"title": title, "text": ", ".join(record.tags)}
    what = f"attempt {record.attempt} dismissed" if isinstance(record, Dismissal) else "withdrawn"
    return common | {"title": f"{what} by {record.by}", "text": record.reason}


def _measured(attempt: Attempt, logs: Logs) -> dict[str, Any]:
    return {
        "losses": attempt.losses,
        "timings": [fact for fact in _timings(attempt) if fact[1]],
        "hardware": [fact for fact in _hardware(attempt) if fact[1]],
        "tail": logs.tail(attempt.id),
    }


def _timings(attempt: Attempt) -> Iterator[_Fact]:
    label = "CPU rehearsal" if attempt.stage == "rehearsal" else attempt.stage.capitalize()
    total, epoch = _duration(attempt.seconds), _duration(attempt.epoch_seconds)
    yield label, f"{total}, with the epoch done in {epoch}" if total and epoch else total
    if attempt.speedup:
        yield "Against the CPU", f"{attempt.speedup:g} times the speed"


def _duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return f"{seconds:.1f}s" if seconds < 10 else human_time(seconds)


def _hardware(attempt: Attempt) -> Iterator[_Fact]:
    if attempt.gpu == CPU:
        yield "Device", "CPU"
    for gpu in attempt.gpus:
        proof = f"use proven: {gpu.proof}" if gpu.proof else "use not proven"
        yield "GPU", f"{gpu.name} ({gpu.sm}), {proof}"
    yield "Driver", attempt.driver
    yield "Runner", attempt.runner
    yield "Peak memory", human_size(attempt.peak_memory) if attempt.peak_memory else None
    yield "Versions", "\n".join(f"{name}: {value}" for name, value in attempt.versions.items())
    yield "Not enforced", ", ".join(attempt.unenforced)
