"""Asking a source package what it requires. Its setup.py runs in a container, never here."""

import json
import tarfile
from contextlib import suppress
from pathlib import Path

from knowngood.evidence.documents import hash_of
from knowngood.images import build
from knowngood.images.lock import Lock
from knowngood.images.lock.uv import Described
from knowngood.images.render import Context, Renderer
from knowngood.matrix.layers import Stack, Step
from knowngood.matrix.layers.stack import TOOLKIT
from knowngood.pipeline import building, rendering
from knowngood.pipeline.project import Project
from knowngood.system import console, folders
from knowngood.system.errors import HostError, InputError
from knowngood.system.files import write_atomically

_SIZE = 2_000_000_000


def ask(
    project: Project, lock: Lock, stack: Stack, top: Step, spec: str, *, bootstrap: bool
) -> Described | None:
    """None if it imports a framework that `top` lacks. A release's answer is remembered."""
    chain = [top]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    has_toolkit = any(step.name == TOOLKIT for step in stack.steps)
    asked = [spec, [repr(step.needs) for step in chain], has_toolkit and stack.cuda]
    note = folders.cache() / "metadata" / hash_of({"asked": asked})
    if not note.exists() or "==" not in spec:
        console.say(f"Asking {spec} what it requires, in a container")
        renderer = Renderer(project.library, lock, project.source, project.matrix.image)
        context = renderer.question(stack, top, spec)
        building.make_bases(project, context, bootstrap=bootstrap)
        folder = project.state / "contexts" / "metadata"
        rendering.write_context(context, folder, bootstrap=bootstrap)
        write_atomically(note, _answer(project, context, folder, spec))
    answer = json.loads(note.read_bytes())
    return Described(**answer) if answer else None


def _answer(project: Project, context: Context, folder: Path, spec: str) -> str:
    engine, log = project.engine, project.state / "builds" / "metadata.log"
    tag = f"{project.destination.candidates}:metadata"
    job = build.Build(spec, folder, tag, context.dockerfile, _SIZE, log)
    (built,) = build.build_all(engine, [job])
    if not built.image_id:
        kind = HostError if built.host_fault else InputError
        raise kind(f"{spec} has no wheel, and could not say what it requires. {built.error}")
    try:
        with (
            engine.export(built.image_id) as stream,
            tarfile.open(fileobj=stream, mode="r|") as tar,
        ):
            file = next(tar.extractfile(each) for each in tar if each.name == "answer.json")
            assert file
            return file.read().decode()
    finally:
        with suppress(HostError):
            engine.untag(tag)
