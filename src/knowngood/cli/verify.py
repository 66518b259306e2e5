from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.pipeline import verifying
from knowngood.pipeline.project import Project, one_per_target
from knowngood.system import console
from knowngood.system.errors import InputError


@click.command()
@click.argument("patterns", metavar="CELL...", nargs=-1, required=True)
@options.matrix_file
@options.bootstrap_base
@options.as_json
def command(
    patterns: tuple[str, ...], file: Path, bootstrap_base: bool | None, as_json: bool
) -> int:
    """Rebuild with no cache, compare with the image that was built, and name what differs."""
    project = Project.open(file)
    cells = one_per_target(project.plan.select(patterns))
    if not cells:
        raise InputError("Those cells are excluded, so there is nothing to verify.")
    with project.exclusive():
        project.pull_evidence()
        bootstrap = project.bootstraps(bootstrap_base)
        results = [verifying.run(project, cell, bootstrap=bootstrap) for cell in cells]
    document = {"cells": [asdict(result) for result in results]}
    console.result(document, "\n".join(map(_describe, results)), as_json=as_json)
    return 1 if any(result.differences for result in results) else 0


def _describe(result: verifying.Comparison) -> str:
    if result.same_digest:
        return f"{result.id}: the same image, bit for bit ({result.digest})"
    if not result.differences:
        return f"{result.id}: the same file contents and settings, under another digest"
    return "\n  ".join([f"{result.id}: these differ:", *result.differences])
