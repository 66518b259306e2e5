"""Which local candidates are of no more use."""

from dataclasses import dataclass

from knowngood.pipeline.project import Project, one_per_target


@dataclass(frozen=True)
class Superseded:
    references: tuple[str, ...]
    size: int


def superseded(project: Project) -> list[Superseded]:
    """Candidates that a later build of their target has replaced, and that were never published.

    What this project's evidence does not know, such as another checkout's image, is left alone.
    """
    ledger, names = project.store.ledger, project.destination
    keep = {
        move.image.config
        for tag in ledger.tags(names.published)
        for move in ledger.moves(names.published, tag)
    }
    published = set(project.engine.tags(names.published).values())
    tags: dict[str, list[str]] = {}
    for tag, image_id in project.engine.tags(names.candidates).items():
        tags.setdefault(image_id, []).append(f"{names.candidates}:{tag}")
    found = {}
    for cell in one_per_target(project.plan.cells):
        current = project.judge.built(project.inputs(cell))
        builds = [a.image for a in ledger.history(cell.target.id) if a.stage == "build" and a.image]
        if current is None:
            continue
        position = builds.index(current)
        for old in set(builds[:position]) - set(builds[position:]):
            if old.config in keep or old.digest in published or old.digest not in tags:
                continue
            if image := project.engine.image(old.digest):
                found[old.digest] = Superseded(tuple(tags[old.digest]), image.size)
    return list(found.values())
