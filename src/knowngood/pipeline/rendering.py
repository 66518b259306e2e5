"""Writing build contexts."""

from pathlib import Path

from knowngood.images import bootstrap as base_image
from knowngood.images.render import Context
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.system.files import write_atomically


def context_of(project: Project, cell: Cell) -> Context:
    assert cell.recipe
    return project.renderer.render(cell.recipe)


def write(project: Project, cell: Cell, *, bootstrap: bool) -> Path:
    """Write the cell's context and return its folder. Needs no engine."""
    context, folder = context_of(project, cell), project.context_folder(cell)
    if not (ignore := folder.with_name(".gitignore")).exists():
        write_atomically(ignore, "*\n")
    ours = {each.arg: base_image.reference(each.suite) for each in context.bases if each.suite}
    context.write(folder, ours if bootstrap else {})
    return folder
