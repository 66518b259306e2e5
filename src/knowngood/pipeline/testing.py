"""The gate: rehearsals on the CPU, then one epoch on matching hardware."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Literal

from knowngood.cuda.compat import branch_of
from knowngood.evidence.records import Attempt, Identity
from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending, conclude
from knowngood.gate.runners.base import Runner, Slot
from knowngood.gate.runners.manual import ManualRunner
from knowngood.gate.runners.pool import Pool, Task
from knowngood.gate.transcript import Transcript
from knowngood.matrix.plan import Cell
from knowngood.matrix.target import CPU
from knowngood.pipeline.project import Project, one_per_target
from knowngood.system import console
from knowngood.system.errors import HostError
from knowngood.system.text import human_time


def run(
    project: Project, cells: Sequence[Cell], runners: Sequence[Runner], *, retest: bool
) -> None:
    pool = Pool(runners)
    unrehearsed = one_per_target(c for c in cells if project.standing(c).needs == "rehearsal")
    pool.run([_Trial.of(project, cell, "rehearsal").task(1) for cell in unrehearsed])

    # A pass under a named driver also counts for the cell with `any`, so those go first.
    tasks = {cell.id: task for cell in cells if (task := _training(project, cell, retest))}
    named = {c.target.id for c in cells if c.driver and c.id in tasks and pool.can_run(tasks[c.id])}
    pool.run([task for cell_id, task in tasks.items() if cell_id not in named])
    later = (_training(project, cell, retest=False) for cell in cells if cell.id in named)
    pool.run([task for task in later if task])


def unrecorded(project: Project, cell: Cell, image: Identity, runners: Sequence[Runner]) -> Attempt:
    """One training of any image, on the cell's hardware. It is no evidence."""
    job = project.job(cell, project.destination.reference(image))
    trial, attempts = _Trial(project, cell, "training", image, job), []
    task = replace(trial.task(1), work=lambda *where: attempts.append(trial.once(*where)[0]))
    Pool([runner for runner in runners if not isinstance(runner, ManualRunner)]).run([task])
    if not attempts:
        raise HostError(f"No runner here can train {cell.id}.")
    return attempts[0]


def _training(project: Project, cell: Cell, retest: bool) -> Task | None:
    standing = project.standing(cell)
    if standing.image is None or project.judge.readiness(cell, project.inputs(cell)):
        return None
    if standing.needs in ("training", "rehearsal"):
        return _Trial.of(project, cell, "training").task(cell.repeat - len(standing.passes))
    if retest and standing.attempt and standing.attempt.stage == "training":
        return _Trial.of(project, cell, "training").task(cell.repeat)
    return None


@dataclass(frozen=True)
class _Trial:
    """Runs of one cell's image at one stage."""

    project: Project
    cell: Cell
    stage: Literal["rehearsal", "training"]
    image: Identity
    job: Job

    @classmethod
    def of(cls, project: Project, cell: Cell, stage: Literal["rehearsal", "training"]) -> "_Trial":
        image = project.judge.image(project.inputs(cell))
        assert image
        job = project.job(cell, project.destination.reference(image), on_cpu=stage == "rehearsal")
        return cls(project, cell, stage, image, job)

    def task(self, times: int) -> Task:
        return Task(self._fits, max(1, self.job.gpus), partial(self._repeat, times))

    def _fits(self, slot: Slot) -> bool:
        if slot.gpu != self.job.gpu:
            return False
        if self.job.driver:
            return branch_of(slot.driver) == self.job.driver
        return slot.gpu == CPU or slot.driver is None or self.cell.suits(slot.driver)

    def _repeat(self, times: int, runner: Runner, slots: Sequence[Slot], stop: Event) -> None:
        """A failure does not end the series: only the rest can tell flaky from broken."""
        doing = "rehearsing on the CPU" if self.stage == "rehearsal" else "training one epoch"
        for n in range(1, times + 1):
            count = f" ({n} of {times})" if times > 1 else ""
            self._say(f"{doing}{count}, on runner {runner.name}")
            attempt, log = self.once(runner, slots, stop)
            if stop.is_set() and attempt.verdict != "failed":
                return
            if attempt.request and any(a.request == attempt.request for a in self._earlier()):
                return
            self.project.store.add(attempt, log)
            with suppress(HostError):  # tried again, and reported, before anything is published
                self.project.push_evidence()
            took = f" in {human_time(attempt.seconds)}" if attempt.seconds else ""
            why = f" ({attempt.cause})" if attempt.cause else ""
            self._say(f"{self.stage} {attempt.verdict}{took}{why}")
            if attempt.verdict == "inconclusive" or stop.is_set():
                return

    def once(self, runner: Runner, slots: Sequence[Slot], stop: Event) -> tuple[Attempt, str]:
        transcript, replay = Transcript(self._say), None
        job = replace(self.job, nonce=self._nonce())
        try:
            replay = runner.replay(job, slots)
            ending = runner.run(job, slots, transcript, stop)
        except HostError as error:
            ending = Ending(fault=str(error))
        blank = Attempt(
            inputs=self.project.inputs(self.cell),
            target=self.cell.target.id,
            stage=self.stage,
            verdict="inconclusive",
            image=self.image,
            criteria=self.project.judge.terms.criteria,
            limits=self.project.judge.terms.limits,
            cell=self.cell.id,
            runner=runner.name,
            replay=replay,
        )
        attempt = conclude(blank, self.job, transcript, ending, self.cell.target.cuda)
        return replace(attempt, speedup=self._speedup(attempt)), "\n".join(transcript.lines)

    def _earlier(self) -> Sequence[Attempt]:
        attempts = self.project.store.ledger.attempts(self.project.inputs(self.cell), self.stage)
        return [attempt for attempt in attempts if attempt.cell == self.cell.id]

    def _nonce(self) -> str:
        """A request to a person stays the same until it is answered, or asks for something else."""
        answered = sorted({each.request or "" for each in self._earlier() if each.carried_by})
        asked = (self.cell.id, self.image.digest, self.project.judge.terms.criteria, answered)
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]

    def _speedup(self, attempt: Attempt) -> float | None:
        if not (self.job.gpus and attempt.throughput):
            return None
        for rehearsal in reversed(self.project.store.ledger.attempts(attempt.inputs, "rehearsal")):
            if rehearsal.criteria == attempt.criteria and rehearsal.throughput:
                return round(attempt.throughput / rehearsal.throughput, 2)
        return None

    def _say(self, text: str) -> None:
        console.say(f"{self.cell.id}: {text}")
