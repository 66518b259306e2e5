"""What a cell opens to, as data for the page's script, which only ever shows it as text.

Cells share records and most of their Dockerfiles, so each of those is stored once.
"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from knowngood.cuda.compat import branch_of, tables
from knowngood.cuda.compat.spelling import sm_number
from knowngood.evidence.records import Attempt, Dismissal, Identity, Publication, Record, caveats
from knowngood.matrix.plan import Cell
from knowngood.matrix.target import CPU
from knowngood.results.pick.table import driver_turns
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
    return {name: _clean(value) for name, value in (found | {"commands": report.commands}).items()}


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
        "avoid": _avoid(entry),
        "use": _use(entry),
        "newest": [fact for fact in _newest(entry) if fact[1]],
        "branches": _branches(view.cell),
        "proven": [branch_of(driver) for driver in view.drivers],
        "inputs": view.inputs[:12],
        "decisive": view.standing.attempt and view.standing.attempt.id,
        "stages": [attempt.id for attempt in entry.stages],
        "history": [record.id for record in entry.history],
        "older": entry.older,
        "dockerfile": [paragraphs.setdefault(part, len(paragraphs)) for part in parts],
    }


def _avoid(entry: CellReport) -> str | None:
    published = entry.view.published
    if not (published and published.objection):
        return None
    instead = "Use the earlier image below." if entry.usable else "There is no earlier good image."
    return (
        f"Do not use {published.record.image.digest}, which this cell's tag names: "
        f"{published.objection.rstrip('.')}. {instead}"
    )


def _use(entry: CellReport) -> dict[str, Any] | None:
    """A command only for an image that is published and has nothing against it."""
    held, view = entry.usable, entry.view
    if held is None:
        return None
    notes, digest = [], held.image.digest
    if view.standing.image != held.image:
        notes.append(
            f"This is an earlier image, which passed and was published on {when(held.at)}."
        )
    if held.image.kind != "manifest":
        notes.append("With no registry to pull from, it is only in the engine that built it.")
    published = view.published if view.published and view.published.record == held else None
    tags = view.tags if view.standing.image == held.image else ()
    facts = [
        (_identity(held.image), digest),
        ("Tags", "\n".join(tags or (published.tags if published else ()))),
        ("GPU code", ", ".join(held.subject.archs) if held.subject else ""),
    ]
    return {
        "pull": f"docker pull {held.repository}@{digest}" * (held.image.kind == "manifest"),
        "digest": digest,
        "note": " ".join(notes),
        "facts": [fact for fact in facts if fact[1]],
    }


def _newest(entry: CellReport) -> Iterator[_Fact]:
    """What the newest code gives, whether or not it may be used."""
    view, image = entry.view, entry.view.standing.image
    if image and not (entry.usable and entry.usable.image == image):
        state = "withdrawn" if view.standing.cause == "withdrawn" else entry.status
        yield f"{_identity(image)} ({state})", image.digest
    yield "Proven drivers", ", ".join(view.drivers)
    if branches := _branches(view.cell):
        oldest, newest = branches
        yield "Needs driver", f"{oldest} to {newest}" if newest else f"{oldest} or newer"
    yield from (("Size", human_size(each.size)) for each in entry.stages if each.size)
    yield "GPU code", ", ".join(view.cell.recipe.archs or ()) if view.cell.recipe else None


def _identity(image: Identity) -> str:
    return "Digest" if image.kind == "manifest" else "Image ID"


def _branches(cell: Cell) -> tuple[int, int | None] | None:
    """The oldest driver branch that should run the cell, and the newest if there is one."""
    target = cell.target
    if cell.recipe is None or target.cuda is None:
        return None
    turns = sorted(driver_turns(target.cuda, cell.recipe.ptx_cuda, target.gpu))
    oldest = next((turn[0] for turn in turns if cell.suits(str(turn[0]))), None)
    return (oldest, tables.architecture(sm_number(target.gpu)).last_driver) if oldest else None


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
    yield "Caveats", "; ".join(caveats([attempt]))
