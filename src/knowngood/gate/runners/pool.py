"""Sending work to matching hardware: one job per GPU at a time, in parallel across runners."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.runners.base import Runner, Slot
from knowngood.gate.transcript import Transcript
from knowngood.system.errors import HostError


@dataclass(frozen=True)
class Task:
    fits: Callable[[Slot], bool]
    count: int  # how many slots of one runner it takes
    work: Callable[[Runner, Sequence[Slot], Event], None]


class _Member:
    """A runner, with what it is doing and how its last job went."""

    def __init__(self, runner: Runner) -> None:
        self.name, self.slots, self._runner = runner.name, runner.slots, runner
        self.busy: set[Slot] = set()
        self.is_ailing = False

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        with self._noting_errors():
            ending = self._runner.run(job, slots, transcript, stop)
        self.is_ailing = ending.fault is not None
        return ending

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        with self._noting_errors():
            return self._runner.replay(job, slots)

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except HostError:
            self.is_ailing = True
            raise


_Placement = tuple[_Member, list[Slot]]


class Pool:
    def __init__(self, runners: Sequence[Runner]) -> None:
        self._members = [_Member(runner) for runner in runners]

    def can_run(self, task: Task) -> bool:
        return bool(self._able(task))

    def run(self, tasks: Sequence[Task]) -> None:
        """Run the tasks that some runner fits. An error or Ctrl-C stops those under way."""
        waiting = {n: (task, able) for n, task in enumerate(tasks) if (able := self._able(task))}
        running: dict[Future[None], _Placement] = {}
        stop = Event()
        with ThreadPoolExecutor(max(1, len(waiting))) as threads:
            try:
                while waiting or running:
                    for n, (task, able) in list(waiting.items()):
                        if placement := _place(task, able):
                            del waiting[n]
                            running[threads.submit(task.work, *placement, stop)] = placement
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        member, slots = running.pop(future)
                        member.busy.difference_update(slots)
                        future.result()
            finally:
                stop.set()

    def _able(self, task: Task) -> list[_Placement]:
        """Each runner that could take the task, with the slots that fit."""
        fitting = ((each, list(filter(task.fits, each.slots))) for each in self._members)
        return [(member, slots) for member, slots in fitting if len(slots) >= task.count]


def _place(task: Task, able: Sequence[_Placement]) -> _Placement | None:
    """A dead runner is always free, so it gets only what no healthy one could take."""
    healthy = [placement for placement in able if not placement[0].is_ailing]
    for member, slots in healthy or able:
        free = [slot for slot in slots if slot not in member.busy][: task.count]
        if len(free) == task.count:
            member.busy.update(free)
            return member, free
    return None
