from pathlib import Path

import click

from knowngood.cli import options
from knowngood.images.render.context import MARKER
from knowngood.pipeline import reporting
from knowngood.pipeline.project import Project
from knowngood.results.status import table
from knowngood.system import console
from knowngood.system.text import some


@click.command()
@options.cells
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write.",
)
@click.option("--offline", is_flag=True, help="Do not merge the registry's evidence first.")
@options.matrix_file
@options.as_json
def command(
    patterns: tuple[str, ...], folder: Path, offline: bool, file: Path, as_json: bool
) -> int:
    """Write the dashboard, known-good.json, a job summary, JUnit XML and badges.

    Needs no engine. Exits 0 once they are written, whatever the cells' status.
    """
    project = Project.open(file)
    cells = project.plan.select(patterns)
    notices = [] if offline else _merge(project)
    written = reporting.write(project, cells, folder, notices, offline=offline or bool(notices))
    if _changed_the_code(project, folder):
        console.warn(
            f"the report in {folder} now counts as part of the workload's code, so every image "
            "would be rebuilt. Give it a folder of its own, or list its files in .dockerignore."
        )
    broke = [entry.id for entry in written.changed("broke")]
    document = {
        "index": str(folder / "index.html"),
        "counts": written.counts,
        "broke": broke,
        "fixed": [entry.id for entry in written.changed("fixed")],
        "warnings": notices,
    }
    lines = [table.tally([entry.status for entry in written.entries])]
    lines += [f"Broke since the last run: {some(broke)}."] if broke else []
    console.result(document, "\n".join([*lines, f"Wrote {document['index']}"]), as_json=as_json)
    return 0


def _merge(project: Project) -> list[str]:
    """A registry that is down leaves a notice on the report, not the lack of one."""
    if error := reporting.merge(project):
        console.warn(notice := f"This report lacks any newer evidence in the registry. {error}")
        return [notice]
    return []


def _changed_the_code(project: Project, folder: Path) -> bool:
    if project.matrix.workload is None or (folder / MARKER).exists():
        return False
    return project.load_source().code.digest != project.source.code.digest
