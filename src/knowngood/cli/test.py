from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cli.session import Session
from knowngood.system.errors import InputError
from knowngood.system.text import some


@click.command()
@options.cells
@options.matrix_file
@options.retest
@options.runner
@options.strict
@options.as_json
def command(
    patterns: tuple[str, ...],
    file: Path,
    retest: bool,
    runners: tuple[str, ...],
    strict: bool,
    as_json: bool,
) -> int:
    """Rehearse on the CPU, and train one epoch wherever a runner has the cell's hardware."""
    session = Session.open(file, patterns)
    with session.working():
        session.test(session.runners(runners), retest=retest)
    unbuilt = [cell.id for cell in session.cells if session.project.standing(cell).needs == "build"]
    if unbuilt:
        advice = "Run `knowngood build` first."
        session.errors.append(InputError(f"Not built, so not tested: {some(unbuilt)}. {advice}"))
    return session.finish(as_json=as_json, strict=strict)
