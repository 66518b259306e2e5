from pathlib import Path

import click

from knowngood.cli import options
from knowngood.pipeline import locking, rendering
from knowngood.pipeline.project import Project
from knowngood.system import console


@click.command()
@options.cells
@options.matrix_file
@options.bootstrap_base
@options.locked
@options.as_json
def command(
    patterns: tuple[str, ...], file: Path, bootstrap_base: bool | None, locked: bool, as_json: bool
) -> int:
    """Write each cell's Dockerfile and build context to images/cells/<id>/. Needs no engine."""
    project = Project.open(file)
    cells = [cell for cell in project.plan.select(patterns) if cell.recipe]
    with project.exclusive():
        bootstrap = project.bootstraps(bootstrap_base)
        if locked:
            locking.require(project, cells, bootstrap=bootstrap)
        # Base images are left as the lock has them, so that rendering needs no image registry.
        failures = locking.update(project, cells, bootstrap=bootstrap, pin_bases=False)
        folder = rendering.shown_in(project)
        written = {
            cell.id: str(
                rendering.write(project, cell, folder / cell.id, bootstrap=bootstrap) / "Dockerfile"
            )
            for cell in cells
            if cell.target.id not in failures
        }
    errors = {target: str(error) for target, error in failures.items()}
    for target, error in errors.items():
        console.say(f"{target}: {error}")
    document = {
        "cells": [{"id": cell, "dockerfile": path} for cell, path in written.items()],
        "errors": errors,
    }
    console.result(document, "\n".join(written.values()), as_json=as_json)
    return min((error.exit_code for error in failures.values()), default=0)
