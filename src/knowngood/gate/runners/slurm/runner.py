"""Submitting a job, following it, and making sure that it does not outlive us."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from threading import Event

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.runners.apptainer.launch import Launcher
from knowngood.gate.runners.apptainer.spool import Spool
from knowngood.gate.runners.base import Slot
from knowngood.gate.runners.slurm import scheduler
from knowngood.gate.runners.slurm.ending import INTERRUPTED, ending
from knowngood.gate.runners.slurm.scheduler import State, Ticket
from knowngood.gate.transcript import Transcript
from knowngood.matrix.runners import RunnerSettings
from knowngood.system import console
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty, write_atomically
from knowngood.system.text import human_time

_CLUSTERS = "clusters"
_LOOK_SECONDS = 0.25
_LONGEST_PAUSE = 20.0  # between questions to Slurm's controller, which a whole cluster shares
_OUTAGE_SECONDS = 300


class SlurmRunner:
    def __init__(
        self,
        name: str,
        slots: Sequence[Slot],
        settings: RunnerSettings,
        state: Path,
        *,
        plain_http: bool = False,
    ) -> None:
        self.name, self.slots, self._settings = name, slots, settings
        cache = state / "slurm"
        if settings.cache:
            cache = state.parent / os.path.expanduser(settings.cache)
        self._launcher = Launcher(name, cache, plain_http=plain_http)

    def cancel_orphans(self) -> None:
        """End the jobs of runs that were killed."""
        for spool in Spool.orphans(self._launcher.jobs):
            console.say(f"{self.name}: cancelling {spool.name}, which a killed run left behind")
            _discard(spool)

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        with self._launcher.prepared(job, transcript, stop) as (spool, command):
            try:
                ticket = self._submit(job, command, spool)
                transcript.note(f"submitted as Slurm job {ticket.number}")
                state = _Watch(ticket, job, spool, self._settings).until_end(transcript, stop)
                return _conclude(state, spool, transcript)
            finally:
                _discard(spool)

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        return self._launcher.replay(job, "srun", *scheduler.request(self._settings, job))

    def _submit(self, job: Job, command: list[str], spool: Spool) -> Ticket:
        options = [*scheduler.request(self._settings, job), *spool.options]
        # A later run, with other settings, may have to find the job.
        write_atomically(spool.folder / _CLUSTERS, scheduler.clusters(self._settings) or "")
        ticket = scheduler.submit([*options, *command])
        write_atomically(spool.folder / _CLUSTERS, ticket.cluster or "")
        return ticket


class _Watch:
    """Follows one job. Its files are cheap to look at; Slurm is asked less and less often."""

    def __init__(self, ticket: Ticket, job: Job, spool: Spool, settings: RunnerSettings) -> None:
        self._ticket, self._spool = ticket, spool
        self._queue_timeout = settings.queue_timeout
        self._time_limit = scheduler.time_limit(job) * 60
        self._state = State("PENDING")
        self._submitted = self._waited = self._asked = self._answered = time.monotonic()
        self._notes: dict[str, str] = {}
        self._news = self._submitted

    def until_end(self, transcript: Transcript, stop: Event) -> str:
        """The job's last state."""
        while not stop.wait(_LOOK_SECONDS):
            self._spool.relay(transcript)
            now = time.monotonic()
            if (notes := self._spool.notes()) != self._notes:
                self._notes, self._news = notes, now
            if now - self._asked >= min(_LONGEST_PAUSE, (now - self._news) / 4):
                self._ask(now)
                if self._state.has_ended or self._state.name in INTERRUPTED:
                    return self._state.name
                if "exit" in notes and now - self._news > _LONGEST_PAUSE:
                    return self._state.name  # a slow epilogue, or a silent controller
                self._check_patience(now)
        raise HostError("Interrupted.")

    def _ask(self, now: float) -> None:
        self._asked = now
        try:
            self._state, self._answered = scheduler.state(self._ticket), now
        except HostError:
            # A job that has started does without the controller.
            if not self._notes and now - self._answered > _OUTAGE_SECONDS:
                raise

    def _check_patience(self, now: float) -> None:
        if self._state.is_waiting and not self._notes:
            self._waited = now
            if now - self._submitted > self._queue_timeout:
                raise HostError(
                    f"The job was still queued after {human_time(self._queue_timeout)} "
                    f"({self._state.reason}). Try later, or raise the runner's queue_timeout."
                )
        elif now - self._waited > self._time_limit:
            raise HostError("The job's node stopped answering.")


def _conclude(state: str, spool: Spool, transcript: Transcript) -> Ending:
    spool.relay(transcript)
    notes, said = spool.notes(), spool.slurm_said()
    transcript.stderr(said.encode())
    if state in INTERRUPTED or "fault" in notes:
        transcript.reports.clear()
    return ending(state, notes, said, reported=bool(transcript.reports))


def _discard(spool: Spool) -> None:
    """If Slurm cannot be told, the folder stays, and the next run tries again."""
    try:
        scheduler.cancel(spool.name, read_or_empty(spool.folder / _CLUSTERS).decode() or None)
    except HostError as error:
        console.warn(f"Cannot cancel {spool.name}: {error}")
    else:
        spool.remove()
