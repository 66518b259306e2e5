from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.pipeline import overrides
from knowngood.pipeline.project import Project
from knowngood.system import console


@click.command()
@click.argument("attempt")
@options.reason
@click.option(
    "--changed",
    is_flag=True,
    help="Say only that the work has changed since this failure or withdrawal, where its record "
    "cannot tell. Its own image stays out of use.",
)
@options.matrix_file
@options.as_json
def command(attempt: str, reason: str, changed: bool, file: Path, as_json: bool) -> int:
    """Record that a failed ATTEMPT does not count. The cell still needs its passes."""
    project = Project.open(file)
    with project.exclusive():
        project.pull_evidence()
        dismissal = (overrides.outgrow if changed else overrides.dismiss)(project, attempt, reason)
        project.push_evidence()
    done = (
        f"{dismissal.outgrown} now holds for its own image only"
        if changed
        else f"Dismissed {dismissal.attempt}"
    )
    text = f"{done}. `knowngood run` takes its cell on from here."
    console.result(asdict(dismissal), text, as_json=as_json)
    return 0
