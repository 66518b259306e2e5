"""What was seen of one GPU during one command. Times are seconds since 1970, by our clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knowngood.cuda.host.nvml import Sample

INTERVAL = 0.15  # between readings: under the driver's shortest period, so no sample is missed
SHORTEST_PERIOD = 1 / 6
LAG = 1.1  # the driver's longest period, which is also how late a sample can be, and a little
_SKEW = 1.5  # a sample that seems older than this when it arrives shows that the clocks differ


class Reading(NamedTuple):
    """One look at one GPU. None stands for what the driver cannot tell."""

    at: float
    listed: Mapping[int, int | None] | None = None  # the bytes of each process with a context
    samples: Sequence[Sample] | None = None  # new since the last reading
    load: int | None = None  # anyone's, in percent
    memory: int | None = None  # everyone's, in bytes
    local: frozenset[int] = frozenset()  # of those numbers, our processes with the device open

    @property
    def pids(self) -> frozenset[int]:
        return frozenset((*(self.listed or ()), *(sample.pid for sample in self.samples or ())))


@dataclass(frozen=True)
class Trace:
    before: Reading  # its samples reach ten seconds back
    readings: Sequence[Reading]  # until the last samples of the command's processes were in
    epochs: Sequence[float]  # when each ended
    opened: bool | None = None  # whether any of our processes had the driver's device open
    host_pids: frozenset[int] = frozenset()  # our processes as the host numbers them
    on_host: bool = False  # our own numbers are the host's
    trial: Mapping[int, int | None] | None = None  # what a trial context added to the list
    lists_ours: bool = False  # it was listed there under our own number for it

    def work(self) -> dict[int, list[float]]:
        """When each process was credited with load. The driver's clock need not be ours."""
        found = [(r.at, each) for r in self.readings for each in r.samples or () if each.load]
        age = min((at - sample.stamp / 1e6 for at, sample in found), default=0)
        shift = 0 if -SHORTEST_PERIOD <= age <= _SKEW else age
        times: dict[int, set[float]] = {}
        for _, sample in found:
            times.setdefault(sample.pid, set()).add(sample.stamp / 1e6 + shift)
        return {pid: sorted(stamps) for pid, stamps in times.items()}
