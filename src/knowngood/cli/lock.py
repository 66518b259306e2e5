from pathlib import Path

import click

from knowngood.cli import options
from knowngood.evidence import differences
from knowngood.pipeline import locking
from knowngood.pipeline.project import Project
from knowngood.system import console


@click.command()
@options.cells
@options.matrix_file
@options.bootstrap_base
@options.locked
@click.option("--upgrade", is_flag=True, help="Move what is locked on to the newest that fits.")
@options.as_json
def command(
    patterns: tuple[str, ...],
    file: Path,
    bootstrap_base: bool | None,
    locked: bool,
    upgrade: bool,
    as_json: bool,
) -> int:
    """Pin every package and base image in the lock file beside the matrix."""
    if locked and upgrade:
        raise click.UsageError("--locked and --upgrade contradict each other.")
    project = Project.open(file)
    cells = project.plan.select(patterns)
    if not any(cell.recipe for cell in cells):
        reasons = [f"{cell.id}: {cell.reason}" for cell in cells]
        console.say("\n".join(["Every cell is excluded, so there is nothing to lock.", *reasons]))
    with project.exclusive():
        before, bootstrap = project.lock, project.bootstraps(bootstrap_base)
        earlier = {cell.id: project.subject(cell) for cell in cells} if upgrade else {}
        if locked:
            locking.require(project, cells, bootstrap=bootstrap)
        failures = locking.update(project, cells, bootstrap=bootstrap, upgrade=upgrade)
    errors = {target: str(error) for target, error in failures.items()}
    lines = [f"{target}: {error}" for target, error in errors.items()]
    documents, listed = project.store.documents, []
    for cell in cells:
        if now := project.subject(cell):
            was = earlier.get(cell.id)
            moved = differences.between_subjects(was, now, documents) if was else []
            packages = locking.python_names(documents.get(now.packages) or {})
            listed.append({"id": cell.id, "packages": packages, "moved": moved})
            lines += [f"{cell.id}: {change}" for change in moved]
    document = {"lock": str(project.lock_path), "changed": project.lock != before}
    console.result(
        document | {"errors": errors, "cells": listed},
        "\n".join(lines) or f"{project.lock_path.name} covers the cells." * bool(listed),
        as_json=as_json,
    )
    return min((error.exit_code for error in failures.values()), default=0)
