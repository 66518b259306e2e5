"""Did the workload compute on a GPU? Pure reasoning over a trace.

The driver credits the whole load of a period to one process that ran in it. So the size of a
sample says nothing, and one sample can be the making of a context. What counts is how long our
processes went on being credited.

A driver names processes by their number on the host or in the container, and some use one in the
process list and the other in the samples. So a number is ours if it is ours in either.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from knowngood.cuda.host.machine import Gpu
from supervisor.gpu.trace import LAG, SHORTEST_PERIOD, Reading, Trace
from supervisor.verdict import Verdict, failed, inconclusive

_ENOUGH = 1.5  # seconds of work after start-up
_LEAD = 1.5  # work this close to an epoch's end led up to it
_IDLE = 2.0  # seconds of an idle context that show a fallback
_BLIND = 0.5  # a context can come and go unseen between readings this far apart
_SLACK = 48 * 1024**2  # bytes; less than any CUDA context, and more than an idle GPU shows

PROOFS = {  # strongest first
    "process-utilisation": "the driver counted kernels run by its processes",
    "sole-process-and-load": "its processes were alone on the GPU, which showed load",
    "process-listed": "its processes held data there; this GPU reports no load",
    "device-open-and-load": "it opened an idle GPU, which showed load; no processes are reported",
}
WEAK = ("process-listed", "device-open-and-load")


class _Signal(NamedTuple):
    """How far one kind of figure can be trusted. All in seconds."""

    lag: float  # by which it can trail the work
    start_up: float  # for which a second of start-up load can show in it
    brief: float  # enough, for work that leads up to an epoch's end


_SAMPLES = _Signal(LAG, 1.0, 0.3)  # two samples
_LOAD = _Signal(2 * LAG, 2 * LAG, _ENOUGH)  # it has no time stamp, and repeats for a whole period


@dataclass(frozen=True)
class Use:
    proof: str | None = None
    unused: bool = False  # shown to be unused, rather than just not shown to be used
    detail: str = ""
    matched: bool = False  # one of the workload's processes was listed on it


class _Work(NamedTuple):
    all: list[float]
    counted: list[float]  # after start-up, and before the last epoch's end
    needed: float

    @property
    def enough(self) -> bool:
        return _seconds(self.counted) >= self.needed

    @property
    def shortfall(self) -> str:
        seen, counted = _seconds(self.all), _seconds(self.counted)
        needed = max(seen - counted, 0 if counted else _SAMPLES.start_up) + self.needed
        return (
            f"{seen:.1f} s of GPU work were seen and {needed + 0.1:.1f} s are needed, since "
            "start-up does not count; use a longer epoch"
        )


def assess(trace: Trace) -> Use:
    if len(trace.readings) < 2 or not trace.epochs:
        return Use(detail="the epoch was too short to be sampled")
    held = [(reading, pids) for reading in trace.readings if (pids := _ours(trace, reading))]
    if held:
        return _assess_context(trace, held)
    # A list that left out the trial context, as WSL's may, says nothing by being empty.
    if trace.trial or any(reading.listed for reading in (trace.before, *trace.readings)):
        return _assess_absent(trace)
    return _assess_unlisted(trace)


def _ours(trace: Trace, reading: Reading) -> frozenset[int]:
    return frozenset(reading.listed or ()) & (reading.local | trace.host_pids) - trace.before.pids


def _assess_context(trace: Trace, held: list[tuple[Reading, frozenset[int]]]) -> Use:
    sets = [(reading.at, _ours(trace, reading)) for reading in (trace.before, *trace.readings)]
    made = [at for (_, earlier), (at, pids) in pairwise(sets) if pids - earlier]
    if made[0] > trace.epochs[-1] + LAG:
        return Use(None, True, "it made a context there only after the epoch", True)
    loads = [reading.at for reading in trace.readings if reading.load]
    if any(reading.samples is not None for reading in trace.readings):
        mine, unknown = _split(trace, held)
        signal = _SAMPLES
    elif any(reading.load is not None for reading in trace.readings):
        mine, unknown, signal = [], loads, _LOAD
    else:
        return _assess_unmeasured(trace, held, made)
    if _weigh(trace, mine, made, signal).enough:
        return Use("process-utilisation", matched=True)
    work = _weigh(trace, sorted({*mine, *_when_alone(trace, unknown, signal)}), made, signal)
    if work.enough:
        return Use("sole-process-and-load", matched=True)
    # Others' load can be set aside only if ours would have shown under a number that we know.
    no_load = _fell_idle(trace, unknown, made, signal) and _fell_idle(trace, loads, made, _LOAD, 0)
    if _fell_idle(trace, work.all, made, signal) and (mine or no_load):
        return Use(None, True, "it held a context there but ran nothing after start-up", True)
    if not mine and len(work.all) < len(unknown):
        if not (at_most := _weigh(trace, unknown, made, signal)).enough:
            return Use(detail=at_most.shortfall, matched=True)  # an idle GPU would not help
        detail = "it held a context there, but the load may be another program's; use an idle GPU"
        return Use(detail=detail, matched=True)
    return Use(detail=work.shortfall, matched=True)


def _split(
    trace: Trace, held: list[tuple[Reading, frozenset[int]]]
) -> tuple[list[float], list[float]]:
    """The times of our samples, and of those under new numbers that may or may not be ours."""
    first = {pid: reading.at for reading, pids in reversed(held) for pid in pids}
    last = {pid: reading.at for reading, pids in held for pid in pids}
    mine: set[float] = set()
    unknown: set[float] = set()
    for pid, times in trace.work().items():
        if pid in trace.before.pids:
            continue
        # A stranger's number on the host can equal one in the container. Ours work only while held.
        local = pid in first and first[pid] - LAG <= times[0] and times[-1] <= last[pid] + 2 * LAG
        (mine if local or pid in trace.host_pids else unknown).update(times)
    return sorted(mine), sorted(unknown)


def _when_alone(trace: Trace, times: list[float], signal: _Signal) -> list[float]:
    """A container's list hides its neighbours, but the memory that they hold still shows."""

    def crowded(reading: Reading) -> bool:
        listed = reading.listed or {}
        if reading.listed is None or listed.keys() - _ours(trace, reading):
            return True
        if reading.memory is None:
            return not trace.on_host
        return reading.memory - sum(size or 0 for size in listed.values()) > _SLACK

    readings = (trace.before, *trace.readings)
    doubts = [
        (earlier.at, later.at)
        for earlier, later in pairwise(readings)
        if crowded(earlier) or crowded(later) or later.at - earlier.at > _BLIND
    ]
    starts, ends = [start for start, _ in doubts], [end for _, end in doubts]
    return [at for at in times if bisect_left(starts, at) == bisect_right(ends, at - signal.lag)]


def _weigh(trace: Trace, times: list[float], made: list[float], signal: _Signal) -> _Work:
    """Of the samples after the last epoch's end, only the first can cover any of it."""
    end = trace.epochs[-1]
    times = [at for at in times[: bisect_right(times, end) + 1] if made[0] - LAG <= at <= end + LAG]
    counted = times
    for at in made:
        low = bisect_left(counted, at - LAG)
        counted = counted[:low] + counted[bisect_right(counted, _started_up(times, at, signal)) :]
    leading = (counted[bisect_left(counted, at - _LEAD) :] for at in trace.epochs[-3:])
    brief = any(_seconds(recent) >= signal.brief for recent in leading)
    near = not times or times[-1] >= end - _LEAD
    return _Work(times, counted, signal.brief if brief or (near and len(counted) < 2) else _ENOUGH)


def _started_up(times: Sequence[float], made: float, signal: _Signal) -> float:
    """When the load of making a context is over. Its first figure may be late."""
    first = next(iter(times[bisect_left(times, made) :][:1]), made)
    return (first if first <= made + signal.lag else made) + signal.start_up


def _fell_idle(
    trace: Trace, times: list[float], made: list[float], signal: _Signal, idle: float = _IDLE
) -> bool:
    """Whether all work belonged to start-up, and a good stretch of the epoch then had none."""
    end = trace.epochs[-1]
    counted = _weigh(trace, times, made, signal).counted
    quiet_from = max([made[0], *(at for at in times if at <= end + LAG)])
    settled = _started_up(times, made[-1], signal) + LAG
    fading = _seconds(counted) <= 0.5 and all(at <= settled for at in counted)
    return fading and end - quiet_from >= idle and end - made[0] >= _IDLE + _SAMPLES.start_up


def _seconds(times: Sequence[float]) -> float:
    """How long a run of samples shows work for. A lone one counts for the shortest period."""
    gaps = (later - earlier for earlier, later in pairwise(times))
    return SHORTEST_PERIOD * bool(times) + sum(g if g <= LAG else SHORTEST_PERIOD for g in gaps)


def _assess_unmeasured(
    trace: Trace, held: list[tuple[Reading, frozenset[int]]], made: list[float]
) -> Use:
    """MIG gives no load of either kind. All that tells training from a context is its memory."""
    bare = max((size or 0 for size in (trace.trial or {}).values()), default=0)
    times = [
        reading.at
        for reading, pids in held
        if bare and any(((reading.listed or {})[pid] or 0) > bare + _SLACK for pid in pids)
    ]
    work = _weigh(trace, times, made, _SAMPLES._replace(brief=_ENOUGH))
    if work.enough:
        return Use("process-listed", matched=True)
    why = work.shortfall if times else "it held no more memory than a bare context does"
    return Use(detail=f"this GPU reports no load, and {why}", matched=True)


def _assess_absent(trace: Trace) -> Use:
    """Processes are listed, and none has a number that we know as ours."""
    listed = {pid for reading in trace.readings for pid in reading.listed or ()}
    work = {pid: times for pid, times in trace.work().items() if pid not in trace.before.pids}
    gap = max(later.at - earlier.at for earlier, later in pairwise((trace.before, *trace.readings)))
    if any(pid not in listed and times[-1] - times[0] <= gap for pid, times in work.items()):
        return Use(detail="a process came and went between two looks; use a longer epoch")
    ruled_out = (
        trace.on_host
        or trace.lists_ours
        or trace.opened is False
        # The runner's numbers can be of a namespace in between, as with Docker in Docker.
        or (bool(trace.host_pids) and not trace.opened)
    )
    if ruled_out or not (work or listed - trace.before.pids):
        return Use(unused=True, detail="none of its processes appeared there")
    return Use(
        detail="this driver gives only the host's process numbers, which the runner did not "
        "supply; run it in the host's PID namespace, or update the driver"
    )


def _assess_unlisted(trace: Trace) -> Use:
    if trace.opened is False:
        return Use(unused=True, detail="none of its processes opened the driver")
    loads = [reading.at for reading in trace.readings if reading.load]
    was_idle = not trace.before.load and not trace.readings[-1].load
    if not (trace.opened and was_idle and loads) or trace.work():
        return Use(detail="the driver does not say which processes use it")
    work = _weigh(trace, loads, loads[:1], _LOAD)
    return Use("device-open-and-load") if work.enough else Use(detail=work.shortfall)


def conclude(
    given: Sequence[tuple[Gpu, Use]], others: Sequence[tuple[Gpu, Use]], need: int
) -> Verdict:
    """`others` are GPUs that the job was not given, or that are of another generation."""
    proven = [(gpu, use) for gpu, use in given if use.proof]
    if len(proven) >= need:
        where = "; ".join(f"{gpu}: {PROOFS[use.proof or '']}" for gpu, use in proven)
        return Verdict("passed", None, f"It trained one epoch on {where}.")
    for gpu, use in others:
        if use.matched and not use.unused:
            reason = f"It chose {gpu} for itself, which is not one of the cell's GPUs."
            return inconclusive("gpu-mismatch", reason)
    details = "; ".join(f"{gpu}: {use.detail}" for gpu, use in given if not use.proof)
    if sum(not use.unused for _, use in given) >= need:
        return inconclusive("gpu-unproven", f"It trained, but GPU use is unproven. {details}.")
    if proven:
        summary = f"It used {len(proven)} of the {need} GPUs that gate.gpus asks for."
    else:
        summary = "It trained without the GPU." if need == 1 else "It left a GPU unused."
    return failed("cpu-fallback", f"{summary} {details}.")
