from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cli.session import Session
from knowngood.pipeline import bisecting
from knowngood.system import console
from knowngood.system.errors import InputError


@click.command()
@click.argument("cell")
@options.matrix_file
@options.bootstrap_base
@options.runner
@options.as_json
def command(
    cell: str, file: Path, bootstrap_base: bool | None, runners: tuple[str, ...], as_json: bool
) -> int:
    """Find the package change that broke a cell which passed before. Its trials are no evidence."""
    session = Session.open(file, [cell])
    if len(session.cells) > 1:
        raise InputError(f'"{cell}" names {len(session.cells)} cells. Name one.')
    project = session.project
    with project.exclusive():
        project.pull_evidence()
        found = bisecting.run(
            project,
            session.cells[0],
            session.runners(runners),
            bootstrap=project.bootstraps(bootstrap_base),
        )
    lines = [f"{each.name} {each.good} -> {each.bad or 'removed'}" for each in found.packages]
    pins = [f'"{each.name}=={each.good}" under workload.{each.kind}' for each in found.packages]
    if pins:
        together = " They fail only together." if len(pins) > 1 else ""
        lines.append(f"Found in {found.trainings} trainings.{together}")
        lines.append(f"To avoid it, add {' or '.join(pins)}, then: knowngood run")
    console.result(asdict(found), found.reason or "\n".join(lines), as_json=as_json)
    return 0 if found.packages else 1
