import threading
from types import SimpleNamespace

import pytest

from knowngood.gate.runners.base import Slot
from knowngood.gate.runners.pool import Pool, Task


def runner(name, gpu, count):
    return SimpleNamespace(name=name, slots=[Slot(gpu, "535", str(n)) for n in range(count)])


def task(gpu, work, count=1):
    return Task(lambda slot: slot.gpu == gpu, count, work)


def test_runners_work_at_once_and_no_gpu_has_two_jobs():
    together = threading.Barrier(3, timeout=60)
    busy, done = set(), []

    def work(runner, slots, stop):
        key = (runner.name, slots[0].device)
        assert key not in busy
        busy.add(key)
        together.wait()
        busy.remove(key)
        done.append(runner.name)

    pool = Pool([runner("a", "sm86", 2), runner("b", "sm90", 1)])
    pool.run([task("sm86", work)] * 4 + [task("sm90", work)] * 2 + [task("sm70", work)])
    assert sorted(done) == ["a"] * 4 + ["b"] * 2


def test_several_gpus_come_from_one_runner():
    pool = Pool([runner("a", "sm86", 1), runner("b", "sm86", 1)])
    assert not pool.can_run(task("sm86", None, count=2))


def test_an_interruption_stops_the_work_under_way():
    stopped = []

    def interrupt(runner, slots, stop):
        raise KeyboardInterrupt

    waiting = task("sm86", lambda runner, slots, stop: stopped.append(stop.wait(60)))
    with pytest.raises(KeyboardInterrupt):
        Pool([runner("a", "sm86", 2)]).run([waiting, task("sm86", interrupt)])
    assert stopped == [True]
