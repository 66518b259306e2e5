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
@options.matrix_file
@options.as_json
def command(attempt: str, reason: str, file: Path, as_json: bool) -> int:
    """Record that a failed ATTEMPT does not count. The cell still needs its passes."""
    project = Project.open(file)
    with project.exclusive():
        project.pull_evidence()
        dismissal = overrides.dismiss(project, attempt, reason)
        project.push_evidence()
    text = f"Dismissed {dismissal.attempt}. `knowngood run` takes its cell on from here."
    console.result(asdict(dismissal), text, as_json=as_json)
    return 0
