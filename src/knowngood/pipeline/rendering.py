"""Writing build contexts."""

from pathlib import Path

from knowngood.images import bootstrap as base_image
from knowngood.images.render import Context
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.system.files import read_or_empty, write_atomically


def context_of(project: Project, cell: Cell) -> Context:
    assert cell.recipe
    return project.renderer.render(cell.recipe)


def write(project: Project, cell: Cell, folder: Path, *, bootstrap: bool) -> Path:
    """Write the cell's context into `folder`, and return that. Needs no engine."""
    return write_context(context_of(project, cell), folder, bootstrap=bootstrap)


def write_context(context: Context, folder: Path, *, bootstrap: bool) -> Path:
    if not (ignore := folder.with_name(".gitignore")).exists():
        write_atomically(ignore, "*\n")
    ours = {each.arg: base_image.reference(each.suite) for each in context.bases if each.suite}
    context.write(folder, ours if bootstrap else {})
    return folder


def shown_in(project: Project) -> Path:
    """Where `render` writes: images/cells, unless that is data or holds the user's own files."""
    usual = project.folder / "images" / "cells"
    is_data = any(usual.resolve().is_relative_to(data.source.resolve()) for data in project.mounts)
    others = (path for path in usual.glob("*") if path.name != ".gitignore")
    is_ours = read_or_empty(usual / ".gitignore") == b"*\n" or not any(others)
    if is_data or not is_ours or any(path.is_file() for path in (usual, usual.parent)):
        return project.state / "cells"
    return usual
