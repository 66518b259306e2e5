"""Proof of GPU use, over simulated load traces. No GPU is involved."""

import random
from dataclasses import dataclass

import pytest

from knowngood.cuda.host.nvml import Sample
from supervisor.gpu.proof import assess
from supervisor.gpu.trace import INTERVAL, LAG, Reading, Trace

LOCAL, ON_HOST, MIB = 7, 4007, 1 << 20


@dataclass(frozen=True)
class Process:
    pid: int
    alive: tuple
    work: tuple  # (from, to) pairs


def trace(dice, ours, neighbours, epoch, *, hidden, told=True, period=1 / 6, delay=0.3):
    """As a driver reports it: each period's load goes to one process that ran in it, and late.

    With `hidden`, the process list is that of a container, and the samples have the host's numbers.
    """
    everyone, samples = [ours, *neighbours], []
    phase = dice.uniform(0, period)
    for n in range(-int(10 / period), int((epoch + 5) / period)):
        end = phase + n * period
        ran = [p for p in everyone if any(a < end and b > end - period for a, b in p.work)]
        if ran:
            samples.append((end, dice.choice(ran).pid, dice.randint(1, 100)))

    def read(since, at):
        alive = [p for p in everyone if p.alive[0] <= at <= p.alive[1]]
        listed = {p.pid: 800 * MIB for p in alive}
        if hidden:
            listed = {LOCAL: 800 * MIB} if ours in alive else {}
        new = {
            p: Sample(p, int((1e6 + t) * 1e6), x) for t, p, x in samples if since < t + delay <= at
        }
        load = max((x for t, _, x in samples if at - period < t + delay <= at), default=0)
        local = frozenset({LOCAL} & listed.keys() if hidden and ours in alive else ())
        return Reading(1e6 + at, listed, list(new.values()), load, len(alive) * 800 * MIB, local)

    times = [n * INTERVAL for n in range(int((epoch + 2 * LAG) / INTERVAL) + 2)]
    readings = [read(at - INTERVAL, at) for at in times[1:]]
    host_pids = frozenset({ON_HOST} if told else ())
    return Trace(read(-10, 0), readings, [1e6 + epoch], True, host_pids)


def neighbour(dice, epoch):
    start = dice.uniform(-5, epoch)
    end = dice.choice([start + dice.uniform(0.2, 6), 99])
    bursts = sorted(dice.uniform(start, min(end, epoch + 3)) for _ in range(2 * dice.randint(1, 9)))
    work = dice.choice([((start, end),), tuple(zip(bursts[::2], bursts[1::2], strict=True))])
    return Process(dice.randint(100, 4000), (start, end), work)


@pytest.mark.parametrize("seed", range(8))
def test_no_run_without_gpu_work_of_its_own_passes(seed):
    dice = random.Random(seed)
    for _ in range(100):
        epoch = dice.uniform(0.3, 12)
        made = dice.uniform(0.1, epoch)
        start_up = ((made, min(epoch, made + dice.uniform(0, 1))),)
        ours = Process(ON_HOST, (made, epoch), dice.choice([(), start_up]))
        neighbours = [neighbour(dice, epoch) for _ in range(dice.randint(0, 3))]
        driver = {
            "hidden": dice.random() < 0.5,
            "told": dice.random() < 0.5,
            "period": dice.choice([1 / 6, 0.2, 0.5, 1]),
            "delay": dice.uniform(0, 1),
        }
        use = assess(trace(dice, ours, neighbours, epoch, **driver))
        assert use.proof is None, (ours, neighbours, epoch, driver)


@pytest.mark.parametrize("delay", [0, 0.5, 1])
@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("seconds", [0.45, 2, 5])
def test_an_epoch_of_real_work_is_proven_though_its_samples_come_after_the_exit(
    seconds, hidden, delay
):
    end = 3 + seconds
    ours = Process(ON_HOST, (0.2, end), ((0.2, 0.4), (3, end)))
    seen = trace(random.Random(0), ours, [], end, hidden=hidden, delay=delay)
    assert assess(seen).proof == "process-utilisation"


def test_a_second_of_start_up_load_and_then_none_is_a_fallback():
    ours = Process(ON_HOST, (0.2, 8), ((0.2, 1.2),))
    assert assess(trace(random.Random(0), ours, [], 8, hidden=True)).unused


def test_an_epoch_too_short_to_tell_says_how_long_it_must_be():
    use = assess(
        trace(random.Random(0), Process(ON_HOST, (0.2, 0.7), ((0.2, 0.7),)), [], 0.7, hidden=True)
    )
    assert (use.proof, use.unused) == (None, False)
    assert "s of GPU work were seen and" in use.detail


def test_a_short_epoch_is_not_blamed_on_a_neighbour_that_only_holds_memory():
    ours, idle = Process(ON_HOST, (0.2, 0.7), ((0.2, 0.7),)), Process(99, (-9, 99), ())
    use = assess(trace(random.Random(0), ours, [idle], 0.7, hidden=True, told=False))
    assert use.proof is None
    assert "s of GPU work were seen and" in use.detail
