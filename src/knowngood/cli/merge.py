from pathlib import Path

import click

from knowngood.cli import options
from knowngood.evidence.store import list_files
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.errors import InputError


@click.command()
@click.argument(
    "folders",
    metavar="[FOLDER]...",
    nargs=-1,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@options.matrix_file
@options.as_json
def command(folders: tuple[Path, ...], file: Path, as_json: bool) -> int:
    """Bring in the evidence from the registry, and any that lies under these folders."""
    project = Project.open(file)
    if not folders and not project.matrix.registry:
        raise InputError(f"{file} has no registry to merge from. Name a folder of evidence.")
    with project.exclusive():
        received = project.pull_evidence()
        for folder in folders:
            sources = {path.parent.parent for path in folder.rglob("*.json")}
            found = [(source, name) for source in sources for name in list_files(source)]
            if not found:
                console.warn(f"There is no evidence under {folder}.")
            received += sum(
                project.store.receive(name, (source / name).read_bytes()) for source, name in found
            )
        project.store.reload()
        project.push_evidence()
    console.result({"received": received}, f"Merged {received} new files.", as_json=as_json)
    return 0
