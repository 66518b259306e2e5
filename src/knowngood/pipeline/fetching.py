"""Making sure that what `workload.fetch` downloads is here, and wherever the runners look."""

import tempfile
from collections.abc import Sequence

from knowngood.gate import fetching, supply
from knowngood.gate.fetched import Fetched
from knowngood.matrix.plan import Cell
from knowngood.pipeline.destination import Registry
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.text import human_size, some


def ensure(project: Project, cells: Sequence[Cell], *, again: bool = False) -> None:
    """One download serves every cell. Until one of them has an image, none can be tested."""
    if not project.workload.fetch:
        return
    registry = project.destination if isinstance(project.destination, Registry) else None
    known = None if again else project.fetched
    is_shared = registry and known and registry.fetched(known.home) == known
    if registry and known and is_shared and not known.folder.is_dir():
        _download(registry, known)
    if not (known and known.folder.is_dir()):
        image = _image(project, cells)
        known, is_shared = (run(project, image) if image else None), False
    if registry and known and not is_shared:
        supply.push(registry.repository(registry.candidates).address, known, known.home.name)


def run(project: Project, image: str) -> Fetched:
    console.say("Running workload.fetch, with the network")
    fetched = fetching.run(project.engine, image, project.workload, project.fetch_folder)
    places = some([path for path, _ in fetched.places]) or "nothing"
    console.say(f"Fetched {human_size(fetched.size)}: {places}")
    project.use_fetched(fetched)
    return fetched


def _image(project: Project, cells: Sequence[Cell]) -> str | None:
    """In the engine; the CPU's if there is one, which is the smallest."""
    ordered = sorted((c for c in cells if c.recipe), key=lambda c: c.target.cuda is not None)
    for inputs in map(project.inputs, ordered):
        if (built := project.judge.built(inputs)) and project.engine.image(built.digest):
            return built.digest
    for inputs in map(project.inputs, ordered):
        if (candidate := project.judge.image(inputs)) and project.destination.is_shared:
            project.engine.pull(reference := project.destination.reference(candidate))
            return reference
    return None


def _download(registry: Registry, fetched: Fetched) -> None:
    console.say(f"Taking {human_size(fetched.size)} of fetched data from the registry")
    with tempfile.TemporaryFile(dir=fetched.home) as file:
        registry.repository(registry.candidates).download(fetched.digest, file)
        file.seek(0)
        fetched.restore(file)
