"""What every runner offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.transcript import Transcript


@dataclass(frozen=True)
class Slot:
    """One GPU, or room for one job on the CPU."""

    gpu: str  # "sm86" or "cpu"
    driver: str | None  # a branch or a full version, where it is known
    device: str  # tells the runner's slots apart: a UUID or an index


class Runner(Protocol):
    name: str
    slots: Sequence[Slot]

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        """Run the job and leave nothing behind. Return early once `stop` is set.

        A HostError makes the attempt inconclusive.
        """

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        """A shell command that runs the same job by hand."""
