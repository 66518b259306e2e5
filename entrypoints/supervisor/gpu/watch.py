"""Reads the GPUs while the workload trains, on a thread, since a driver call can block."""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Iterable, Sequence

from knowngood.cuda.host.machine import Gpu
from knowngood.cuda.host.nvml import GpuLostError, Nvml
from supervisor import procfs
from supervisor.gpu.trace import INTERVAL, LAG, Reading, Trace

_PATIENCE = 30.0
_SETTLING = 3.0  # seconds that the driver may take to forget a dead process
_MOST_READINGS = 40_000  # of one GPU; of a longer run, the middle is dropped


class HostPids:
    """The container's processes as the host numbers them, which a runner may send on stdin."""

    def __init__(self) -> None:
        self.pids: frozenset[int] = frozenset()
        if sys.stdin and not sys.stdin.isatty():
            threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        rest = b""
        with contextlib.suppress(OSError):
            for data in iter(lambda: os.read(0, 1 << 16), b""):
                *lines, rest = (rest[-(1 << 22) :] + data).split(b"\n")
                for line in lines:
                    with contextlib.suppress(ValueError, KeyError, TypeError):
                        self.pids |= {int(pid) for pid in json.loads(line)["host_pids"]} - {0}


class GpuWatch:
    """The workload is every descendant of this process."""

    def __init__(self, nvml: Nvml, given: Sequence[Gpu]) -> None:
        self._nvml, self._given = nvml, given
        self._host_pids = HostPids()
        self._zero = time.time() - time.monotonic()  # so that setting the clock changes nothing
        # NVML holds the device open in this process. If that does not show, it would not show
        # in the workload either, and its absence there means nothing.
        self._opened = False if procfs.holds_gpu(os.getpid()) else None
        self._searched_at = self._busy_at = float("-inf")
        self._since = dict.fromkeys(nvml.host.gpus, 0)
        self._readings: dict[Gpu, list[Reading]] = {gpu: [] for gpu in nvml.host.gpus}
        self._epochs: list[float] = []
        self._known: set[int] = set()  # every number that the driver has named
        self._trials: dict[Gpu, dict[int, int | None]] = {}
        self._trial_pid, self._trial_at = 0, float("-inf")
        self._ready, self._done, self._finished = (threading.Event() for _ in range(3))
        self.lost = False

    def listed(self) -> dict[Gpu, dict[int, int | None]]:
        try:
            return {gpu: self._nvml.processes(gpu) or {} for gpu in self._given}
        except GpuLostError:
            self.lost = True
            return {}

    def calibrate(self, before: dict[Gpu, dict[int, int | None]], pid: int) -> None:
        """Learn how the driver lists a child of ours that holds a bare context on each GPU."""
        self._trial_pid, self._trial_at = pid, self._now()
        for gpu, listed in self.listed().items():
            self._trials[gpu] = {new: listed[new] for new in listed.keys() - before.get(gpu, ())}

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        if not self._ready.wait(_PATIENCE):
            self.lost = True

    def epoch_ended(self) -> None:
        self._epochs.append(self._now())

    def busy(self) -> bool:
        return self._now() - self._busy_at < 2 * LAG

    def finish(self) -> dict[Gpu, Trace] | None:
        """Call it once the workload's processes are gone. None if a GPU stopped answering."""
        self._done.set()
        if self.lost or not self._finished.wait(_PATIENCE) or self.lost:
            return None
        return {
            gpu: Trace(
                before,
                readings,
                self._epochs,
                self._opened,
                self._host_pids.pids,
                procfs.has_host_pids(),
                self._trials.get(gpu),
                any(self._trial_pid in trial for trial in self._trials.values()),
            )
            for gpu, (before, *readings) in self._readings.items()
        }

    def _now(self) -> float:
        return self._zero + time.monotonic()

    def _watch(self) -> None:
        try:
            self._settle()
            self._ready.set()
            while not self._done.wait(INTERVAL):
                self._record()
            until = self._now() + 2 * LAG  # the last period must end, and its sample arrive
            while self._now() < until:
                self._record()
                time.sleep(INTERVAL)
        except GpuLostError:
            self.lost = True
        finally:
            self._ready.set()
            self._finished.set()

    def _settle(self) -> None:
        """Wait for the traces of the trial and of `prepare` to go, then take the first reading."""
        time.sleep(max(0, self._trial_at + 2 * LAG - self._now()))  # its samples come late too
        until = self._now() + _SETTLING
        while self._now() < until and any(map(self._shows_leavings, self._given)):
            time.sleep(INTERVAL)
        for gpu, readings in self._readings.items():
            readings.append(self._read(gpu))
            self._known |= readings[0].pids

    def _shows_leavings(self, gpu: Gpu) -> bool:
        listed = self._nvml.processes(gpu)
        if listed and listed.keys() & self._trials.get(gpu, ()):
            return True
        return not listed and self._nvml.samples(gpu, 0) is None and bool(self._nvml.load(gpu))

    def _read(self, gpu: Gpu) -> Reading:
        nvml = self._nvml
        try:
            # Twice: what a process of ours takes or frees between two calls is no stranger's.
            earlier, listed, later = nvml.memory(gpu), nvml.processes(gpu), nvml.memory(gpu)
            samples, load = nvml.samples(gpu, self._since[gpu]), nvml.load(gpu)
        except GpuLostError:
            if gpu in self._given:
                raise
            return Reading(self._now())
        memory = None if earlier is None or later is None else min(earlier, later)
        self._since[gpu] = max((each.stamp for each in samples or ()), default=self._since[gpu])
        return Reading(self._now(), listed, samples, load, memory)

    def _record(self) -> None:
        for gpu, readings in self._readings.items():
            reading = self._read(gpu)
            kept = readings[-1].local.intersection(reading.listed or ())
            found = kept.union(filter(self._is_ours, (reading.listed or {}).keys() - kept))
            reading = reading._replace(local=found)
            readings.append(reading)
            if len(readings) > _MOST_READINGS:
                del readings[_MOST_READINGS // 4 : _MOST_READINGS // 2]
            self._search(reading.pids)
            if gpu in self._given and self._is_our_work(reading, readings[0]):
                self._busy_at = reading.at

    def _is_ours(self, pid: int) -> bool:
        """A number in the container can also be a stranger's on the host, hence the device."""
        return _descends(pid) and (self._opened is None or procfs.holds_gpu(pid))

    def _search(self, named: Iterable[int]) -> None:
        """For a process of ours with the device open: now and then, and when a number is new."""
        due = not self._known.issuperset(named) or self._now() - self._searched_at > 1
        self._known.update(named)
        if self._opened is False and due:
            self._searched_at = self._now()
            self._opened = any(map(procfs.holds_gpu, _descendants()))

    def _is_our_work(self, reading: Reading, before: Reading) -> bool:
        """For telling busy from hung, where a likely answer is enough."""
        if reading.samples is None:
            return bool(reading.load) and self._opened is not False and not before.load
        working = {sample.pid for sample in reading.samples if sample.load} - before.pids
        if self._host_pids.pids or procfs.has_host_pids():
            return bool(working & (reading.local | self._host_pids.pids))
        return bool(working) and self._opened is not False


def _descends(pid: int) -> bool:
    while process := procfs.process(pid):
        if (pid := process.parent) == os.getpid():
            return True
    return False


def _descendants() -> list[int]:
    parents = {process.pid: process.parent for process in procfs.living()}
    found: list[int] = []
    generation = {os.getpid()}
    while generation := {pid for pid, parent in parents.items() if parent in generation}:
        found += generation
    return found
