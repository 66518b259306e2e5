"""Whose fault the end of a job was, from Slurm's word and the notes of the job's script. Pure."""

import re
from collections.abc import Mapping

from knowngood.gate.outcome import Ending
from knowngood.gate.runners.apptainer.launch import ending_of

_OUT_OF_MEMORY = re.compile(r"oom[-_]kill|exceeded (job )?memory limit", re.IGNORECASE)
# Slurm signals every process of such a job, so the supervisor may report a crash that was none.
INTERRUPTED = {
    "CANCELLED": "was cancelled by someone else",
    "PREEMPTED": "was preempted",
    "SUSPENDED": "was suspended, which spoils its timings",
    "STOPPED": "was stopped, which spoils its timings",
    "TIMEOUT": "reached Slurm's time limit with no word from its node",
    "NODE_FAIL": "lost its node",
    "BOOT_FAIL": "lost its node",
}


def ending(state: str, notes: Mapping[str, str], slurm_said: str, *, reported: bool) -> Ending:
    code = int(notes["exit"]) if notes.get("exit", "").isdecimal() else None
    if "started" in notes and (state == "OUT_OF_MEMORY" or _OUT_OF_MEMORY.search(slurm_said)):
        return Ending(code, out_of_memory=True)
    if state in INTERRUPTED:
        return Ending(fault=f"The job {INTERRUPTED[state]}.")
    if not notes:
        return Ending(
            fault=f"The job ended ({state}) and wrote nothing. Set the runner's `cache` to a "
            "folder that its nodes share with this machine."
        )
    early = Ending(fault=f"The job ended ({state}) before the image did.")
    return ending_of(notes, reported=reported) or early
