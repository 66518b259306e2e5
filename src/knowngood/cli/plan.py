from pathlib import Path

import click

from knowngood.cli import options
from knowngood.pipeline.project import Project
from knowngood.results.status import table
from knowngood.system import console


@click.command()
@options.cells
@options.matrix_file
@options.as_json
def command(patterns: tuple[str, ...], file: Path, as_json: bool) -> int:
    """List the cells, and rule out those that cannot work. Needs no engine."""
    plan = Project.open(file).plan
    cells = [cell.to_json() for cell in plan.select(patterns)]
    lines = [
        *table.rows([(cell["id"], cell["status"], cell["reason"] or "") for cell in cells]),
        "",
        *table.warnings([(cell["id"], cell["warnings"]) for cell in cells]),
        table.tally([cell["status"] for cell in cells]),
    ]
    console.result({"cells": cells, "warnings": plan.warnings}, "\n".join(lines), as_json=as_json)
    return 0
