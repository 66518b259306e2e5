"""What every runner offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.transcript import Transcript
from knowngood.system.errors import HostError


@dataclass(frozen=True)
class Slot:
    """One GPU, or room for one job on the CPU."""

    gpu: str  # "sm86" or "cpu"
    driver: str | None  # a branch or a full version, where it is known
    device: str  # tells the runner's slots apart: a UUID or an index
    index: str | None = None  # the same device as CDI files name it: `0`, or `0:1` under MIG


class Runner(Protocol):
    name: str
    slots: Sequence[Slot]

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        """Run the job and leave nothing behind. Return early once `stop` is set.

        A HostError makes the attempt inconclusive.
        """

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        """A shell command that runs the same job by hand."""


def require_registry(job: Job, runner: str) -> None:
    if "@" not in job.reference:
        raise HostError(
            f"Runner {runner} gets its images from a registry, and there is none. "
            'Add "registry:" to the matrix file.'
        )


def require_versions(job: Job, where: str) -> None:
    if any(data.fingerprinted_here for data in job.data):
        raise HostError(
            f"{where} mounts its own copy of the data, which cannot be fingerprinted from "
            'here. Give each entry of workload.data a "version".'
        )
