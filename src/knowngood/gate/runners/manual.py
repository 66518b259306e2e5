"""A runner that is a person: they start the image somewhere, and bring its output to `merge`."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.protocol import spec_digest
from knowngood.gate.run_line import sandbox_options
from knowngood.gate.runners.base import Slot, require_registry, require_versions
from knowngood.gate.transcript import Transcript
from knowngood.system.errors import HostError


@dataclass
class ManualRunner:
    name: str
    slots: Sequence[Slot]

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        mounts = [
            f"\n  mount:     {data.source if data.fetched else data.source.name} at {data.target}"
            for data in job.mounts
        ]
        transcript.note(
            f"start this on {job.gpu}, save all that it prints, and run `knowngood merge FILE`."
            f"\n  image:     {job.reference}"
            f"\n  arguments: {shlex.join(job.arguments)}{''.join(mounts)}"
            "\n  If the entry point is replaced, put /opt/knowngood/bin/supervise first."
        )
        return Ending(request=spec_digest(job.arguments[-1]))

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        require_registry(job, self.name)
        require_versions(job, f"Runner {self.name}")
        if job.foreign:
            raise HostError(
                f"Runner {self.name} needs an image that knowngood built: nothing else can put "
                "the supervisor beside it."
            )
        options = sandbox_options(job, None)
        return " ".join(["docker run --rm --network=none", *options, job.reference, *job.arguments])
