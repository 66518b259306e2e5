"""Slurm's commands, and what a job asks of them."""

import math
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from knowngood.gate.job import Job
from knowngood.matrix.runners import RunnerSettings
from knowngood.system.errors import HostError

_COMMAND_SECONDS = 120
# Slurm's own limit is a last resort: the job's script keeps the deadline.
_TIME_MARGIN = 300
_MOST_GPUS = 64
# Slurm stores a job's environment, so tokens and passwords stay out of it.
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|LD_LIBRARY_PATH|KRB5CCNAME|SLURM_CONF(_SERVER)?"
    r"|SBATCH_(ACCOUNT|PARTITION|QOS|RESERVATION|WCKEY)"
)
_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"),
    *("OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT", "GONE"),
}


@dataclass(frozen=True)
class State:
    name: str  # as squeue spells it, or GONE once Slurm has forgotten the job
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.name in _ENDED

    @property
    def is_waiting(self) -> bool:
        return self.name in ("PENDING", "CONFIGURING")


def time_limit(job: Job) -> int:
    """In minutes."""
    return math.ceil((job.deadline + _TIME_MARGIN) / 60)


def request(settings: RunnerSettings, job: Job) -> list[str]:
    """The options that `sbatch` and `srun` share."""
    asked = {
        "partition": settings.partition,
        "constraint": settings.constraint,
        "gres": gres(settings.gres, job.gpus),
        "nodes": 1,
        "ntasks": 1,
        "time": time_limit(job),
        "mem": None if "--mem=0" in settings.options else f"{math.ceil(job.memory / 2**20)}M",
    }
    return [*settings.options, *(f"--{key}={value}" for key, value in asked.items() if value)]


def gres(given: str | None, gpus: int) -> str | None:
    """The number of GPUs comes from `gate.gpus`. In `gpu:3090`, the number is a type."""
    if not gpus:
        return given
    entries = [entry.strip().split(":") for entry in (given or "gpu").split(",")]
    for entry in entries:
        if entry[0] == "gpu":
            if entry[-1].isdecimal() and int(entry[-1]) <= _MOST_GPUS:
                entry.pop()
            entry.append(str(gpus))
    return ",".join(map(":".join, entries))


def submit(arguments: Sequence[str]) -> str:
    """The job's number."""
    said = call("sbatch", "--parsable", "--no-requeue", *arguments)
    if found := re.search(r"^(\d+)(;.*)?$", said, re.MULTILINE):
        return found[1]
    raise HostError(f"sbatch gave no job number: {said.strip()}")


def state(number: str) -> State:
    try:
        said = call("squeue", "--noheader", "--states=all", f"--jobs={number}", "--format=%T %r")
    except HostError as error:
        if "Invalid job id" not in str(error):
            raise
        said = ""
    name, _, reason = said.strip().partition(" ")
    return State(name or "GONE", reason)


def cancel(name: str) -> None:
    """By name, which is known before the job is submitted."""
    call("scancel", "--quiet", f"--user={os.getuid()}", f"--name={name}")


def call(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            env={name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_COMMAND_SECONDS,
            start_new_session=True,  # Ctrl-C must not cut a submission or a cancellation short
        )
    except FileNotFoundError as error:
        raise HostError(
            f"{command[0]} is not on PATH. Run `knowngood test` on the cluster's login node."
        ) from error
    except subprocess.TimeoutExpired as error:
        raise HostError(f"Slurm did not answer {command[0]}.") from error
    if done.returncode:
        raise HostError(f"{command[0]} failed: {' '.join(done.stderr.split())}")
    return done.stdout
