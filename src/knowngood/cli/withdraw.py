from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.pipeline import overrides, publishing
from knowngood.pipeline.project import Project
from knowngood.system import console


@click.command()
@click.argument("image")
@options.reason
@options.matrix_file
@options.as_json
def command(image: str, reason: str, file: Path, as_json: bool) -> int:
    """Take a published IMAGE (a cell, tag or digest) out of use, for good.

    Its moving tags go back to the last good image, or are removed if there is none.
    """
    project = Project.open(file)
    with project.exclusive():
        project.pull_evidence()
        withdrawal = overrides.withdraw(project, image, reason, project.destination.tag_store)
        project.push_evidence()
        publishing.publisher(project).restore()
        project.push_evidence()
    console.result(asdict(withdrawal), f"Withdrew {withdrawal.digest}", as_json=as_json)
    return 0
