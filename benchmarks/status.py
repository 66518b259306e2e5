"""`status` over 10,000 evidence files, from a fresh process. The evidence is made up."""

import tempfile
from pathlib import Path

from benchmarks.commands import timed
from benchmarks.planning import matrix
from knowngood.evidence.records import Attempt, Identity
from knowngood.pipeline import locking
from knowngood.pipeline.project import Project

CELLS = 100
FILES = 10_000


def fill(project: Project) -> None:
    terms = project.judge.terms
    for cell in project.plan.cells:
        inputs = project.inputs(cell)
        image = Identity("engine", f"sha256:{inputs}", f"sha256:{inputs[::-1]}")
        stages = ["build", "inspection", "rehearsal"]
        for stage in stages + ["training"] * (FILES // CELLS - len(stages)):
            attempt = Attempt(
                inputs=inputs,
                target=cell.target.id,
                stage=stage,
                verdict="passed",
                image=image,
                criteria=terms.criteria,
                limits=terms.limits,
                gpu=cell.target.gpu,
                driver="535.104.05",
                losses=tuple(1 / n for n in range(1, 21)),
                replay="x" * 600,
            )
            project.store.add(attempt)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "matrix.yaml").write_text(matrix(CELLS))
        project = Project.open(folder / "matrix.yaml")
        locking.update(project, project.plan.cells, bootstrap=True)
        fill(project)
        print(
            f"status, {CELLS} cells, {FILES:,} evidence files: {timed(folder, 'status')} (aim 2 s)"
        )


if __name__ == "__main__":
    main()
