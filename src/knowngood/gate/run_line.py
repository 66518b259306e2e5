"""The `docker run` line that trains as the gate did, and keeps the outputs."""

import posixpath
import re
import shlex
from pathlib import Path

from knowngood.gate.job import Job
from knowngood.gate.protocol import OUTPUTS
from knowngood.system.engine import Engine

# With no network, only this name resolves; torchrun, MPI and Ray all look their own host up.
HOSTNAME = "localhost"


def run_line(
    job: Job, image: str, *, engine: Engine | None = None, outputs: Path | None = None
) -> str:
    """With no engine, the line suits any machine with Docker. `outputs` is ./outputs if unset."""
    words = [engine.docker_command if engine else "docker", "run", "--rm"]
    words += sandbox_options(job, engine)
    if job.workload.outputs:
        folder = shlex.quote(str(outputs)) if outputs else '"$PWD"/outputs'
        words.append(f"--volume={folder}:{OUTPUTS}")
    if job.foreign:
        rest = [*_variables(job), "--entrypoint=sh", image, "-c", _script(job)]
    elif job.workload.outputs:
        rest = ["--env=KNOWNGOOD_OUTPUTS=" + ":".join(job.workload.outputs), image]
    else:
        rest = [image]
    return " ".join([*words, shlex.join(rest)])


def shell_line(job: Job, engine: Engine, *, terminal: bool) -> str:
    """A shell in the gate's sandbox, after `prepare`."""
    words = [engine.docker_command, "run --rm --interactive", *["--tty"] * terminal]
    words += ["--network=none", f"--memory={job.memory}", *sandbox_options(job, engine)]
    script = f"{_steps(job, *job.workload.prepare)}; exec $s"
    if job.foreign:
        rest = [*_variables(job), "--entrypoint=sh", job.reference]
    else:
        rest = [job.reference, *["--cpu"] * (not job.gpus), "sh"]
    return " ".join([*words, shlex.join([*rest, "-c", script])])


def sandbox_options(job: Job, engine: Engine | None) -> list[str]:
    """The devices, user and mounts that the gate shares with ordinary use, quoted for a shell."""
    words = [_gpu_option(engine)] if job.gpus else []
    words += [f"--hostname={HOSTNAME}", f"--shm-size={job.gate.memory >> 20}m"]
    words += [f"--user={job.user}"] if job.user else []
    words += [f"--env={name}={value}" for name, value in job.environment.items()]
    return words + [data.volume for data in job.mounts]


def _gpu_option(engine: Engine | None) -> str:
    return "--device nvidia.com/gpu=all" if engine and engine.is_podman else "--gpus all"


def _variables(job: Job) -> list[str]:
    return [f"--env={name}={value}" for name, value in job.workload.env.items()]


def _steps(job: Job, *commands: str) -> str:
    """`$s` is the image's best shell. Our own entry point has copied writable data already."""
    steps = [
        shlex.join(step)
        for data in job.placed
        if data.writable and job.foreign
        for step in (
            ["mkdir", "-p", posixpath.dirname(data.target)],
            ["cp", "-RT", data.staged.target, data.target],
        )
    ]
    steps += [f"$s -c {shlex.quote(command)}" for command in commands]
    return "s=$(command -v bash || echo sh); " + " && ".join(steps or [":"])


def _script(job: Job) -> str:
    """What our entry point would do, for an image that has only a shell."""
    work = job.workload
    script = _steps(job, *work.prepare, (not job.gpus and work.cpu_command) or work.command)
    if not work.outputs:
        return script
    patterns = " ".join(re.sub(r"[^\w*?\[\]/.-]", r"\\\g<0>", each) for each in work.outputs)
    return f"{script} && cp -R --parents {patterns} {OUTPUTS}"
