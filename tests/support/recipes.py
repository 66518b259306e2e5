"""Targets, workloads and project folders for tests of layers, locks and images."""

import textwrap

from knowngood.images import lock
from knowngood.images.render import Renderer, Source
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.target import Target
from knowngood.matrix.workload import Workload


def target(framework="python", cuda=None, gpu="cpu", version=None, base=None):
    return Target(framework, framework, version, cuda, gpu, base)


def workload(**keys):
    return Workload(**{"command": "python train.py", "epoch_done": "done", **keys})


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
    return folder


def source(folder, work=None, **options):
    return Source.load(folder, work, folder / ".knowngood", **options)


def render(folder, cell=None, work=None, locked=None, image="lab"):
    """One target's context, locking whatever `locked` lacks."""
    library, code = LayerLibrary.load(folder), source(folder, work)
    recipe = library.resolve(cell or target(), work)
    locked = lock.update(locked or lock.Lock(), [recipe], code)
    for error in locked.failures.values():
        raise error
    return Renderer(library, locked, code, image).render(recipe)
