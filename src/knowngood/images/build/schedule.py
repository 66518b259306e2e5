"""Which job may start next."""

from collections.abc import Iterable
from dataclasses import dataclass

from knowngood.images.build import dockerfile
from knowngood.images.build.job import Build

_WARM_SHARE = 20  # With its family's layers there already, a job needs about a twentieth.


@dataclass(frozen=True)
class Turn:
    job: Build
    family: str
    needs: int


class Schedule:
    """Independent jobs run together. A family's first job runs before the rest of that family,
    which then find their layers made. Jobs that would not fit on the disk together take turns.
    """

    def __init__(self, jobs: Iterable[Build], built_families: Iterable[str]) -> None:
        self.waiting = [(job, dockerfile.family(job.dockerfile)) for job in jobs]
        self._built = set(built_families)
        self._tried: set[str] = set()
        self._running: list[Turn] = []

    def take(self, free: int | None) -> Turn | None:
        """None means wait. A job that cannot fit even alone is handed out, to be refused."""
        busy = {turn.family for turn in self._running} - self._tried
        reserved = sum(turn.needs for turn in self._running)
        for index, (job, family) in enumerate(self.waiting):
            needs = job.size // _WARM_SHARE if family in self._built else job.size
            fits = free is None or not self._running or reserved + needs <= free
            if fits and family not in busy:
                del self.waiting[index]
                self._running.append(Turn(job, family, needs))
                return self._running[-1]
        return None

    def finish(self, turn: Turn, *, built: bool) -> None:
        self._running.remove(turn)
        self._tried.add(turn.family)
        if built:
            self._built.add(turn.family)
