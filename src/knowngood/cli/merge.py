from pathlib import Path

import click

from knowngood.cli import options
from knowngood.evidence.store import list_files
from knowngood.pipeline import answers
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.errors import InputError


@click.command()
@click.argument(
    "folders",
    metavar="[FOLDER|FILE]...",
    nargs=-1,
    type=click.Path(exists=True, path_type=Path),
)
@options.matrix_file
@options.as_json
def command(folders: tuple[Path, ...], file: Path, as_json: bool) -> int:
    """Bring in the evidence from the registry, and any that lies under these folders.

    A file is the output of an image that was started by hand for a `manual` runner.
    """
    project = Project.open(file)
    if not folders and not project.matrix.registry:
        raise InputError(f"{file} has no registry to merge from. Name a folder of evidence.")
    with project.exclusive():
        received = project.pull_evidence()
        for folder in filter(Path.is_dir, folders):
            sources = {path.parent.parent for path in folder.rglob("*.json")}
            found = [(source, name) for source in sources for name in list_files(source)]
            if not found:
                console.warn(f"There is no evidence under {folder}.")
            received += sum(
                project.store.receive(name, (source / name).read_bytes()) for source, name in found
            )
        project.store.reload()
        for output in (path for path in folders if not path.is_dir()):
            if attempt := answers.take(project, output):
                received += 1
                why = f" ({attempt.cause}). {attempt.reason}" if attempt.cause else ""
                console.say(f"{attempt.cell}: {attempt.stage} {attempt.verdict}{why}")
            else:
                console.warn(f"{output}: its request has been answered already.")
        project.push_evidence()
    console.result({"received": received}, f"Merged {received} new files.", as_json=as_json)
    return 0
