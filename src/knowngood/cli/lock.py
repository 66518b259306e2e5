from pathlib import Path

import click

from knowngood.cli import options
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
    with project.exclusive():
        before, bootstrap = project.lock, project.bootstraps(bootstrap_base)
        if locked:
            locking.require(project, cells, bootstrap=bootstrap)
        failures = locking.update(project, cells, bootstrap=bootstrap, upgrade=upgrade)
    errors = {target: str(error) for target, error in failures.items()}
    lines = [f"{target}: {error}" for target, error in errors.items()]
    console.result(
        {"lock": str(project.lock_path), "changed": project.lock != before, "errors": errors},
        "\n".join(lines) or f"{project.lock_path.name} covers the cells.",
        as_json=as_json,
    )
    return min((error.exit_code for error in failures.values()), default=0)
