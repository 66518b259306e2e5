"""Running the gate on this machine, with no engine and no root."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.runners.apptainer.launch import Launcher, ending_of
from knowngood.gate.runners.apptainer.spool import Spool
from knowngood.gate.runners.base import Slot
from knowngood.gate.transcript import Transcript


@dataclass
class SandboxRunner:
    name: str
    slots: Sequence[Slot]
    launcher: Launcher

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        for orphan in Spool.orphans(self.launcher.jobs):
            orphan.remove()
        env = os.environ | {"OWNER_PID": str(os.getpid())}
        env["CUDA_VISIBLE_DEVICES"] = ",".join(slot.device for slot in slots if job.gpus)
        with self.launcher.prepared(job, transcript, stop) as (spool, command):
            try:
                with subprocess.Popen(
                    ["sh", *command],
                    cwd=spool.folder,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                ) as script:
                    while script.poll() is None and not stop.wait(0.1):
                        spool.relay(transcript)
                    script.terminate()
                spool.relay(transcript)
                notes = spool.notes()
            finally:
                spool.remove()
        if "fault" in notes:
            transcript.reports.clear()
        early = Ending(fault="The sandbox was killed before the image ended.")
        return ending_of(notes, reported=bool(transcript.reports)) or early

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        return self.launcher.replay(job)
