"""Builds rendered contexts in a real engine, and runs commands in the result."""

import secrets
import subprocess
from contextlib import contextmanager

from knowngood.images import bootstrap, build
from knowngood.images.render import Context

CONFINED = ("--network=none", "--read-only", "--tmpfs=/tmp", "--user=4321")


@contextmanager
def built(engine, context, folder, **options):
    """Builds a Context or a folder, yields the result, and removes the image afterwards."""
    tag = f"localhost/knowngood-test:{secrets.token_hex(6)}"
    if isinstance(context, Context):
        bases = {
            each.arg: bootstrap.ensure(engine, each.suite) for each in context.bases if each.suite
        }
        context.write(folder / "context", bases)
        context = folder / "context"
    dockerfile = (context / "Dockerfile").read_text()
    job = build.Build("test", context, tag, dockerfile, 0, folder / "build.log")
    results = []
    build.build_all(engine, [job], on_done=results.append, **options)
    try:
        yield results[0]
    finally:
        if results[0].image_id:
            engine.untag(tag)


def shell(result, command):
    """The output of a command that must succeed, run as a cluster would run it."""
    assert result.image_id, f"{result.error}\n{result.job.log.read_text()[-3000:]}"
    done = subprocess.run(
        [
            "docker",
            "run",
            "--rm",
            "--pull=never",
            *CONFINED,
            "--entrypoint=sh",
            result.job.tag,
            "-ec",
            command,
        ],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()
