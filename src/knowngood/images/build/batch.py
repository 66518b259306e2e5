"""Building many images at once."""

import queue
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial

from knowngood.images.build import space
from knowngood.images.build.builder import Builder
from knowngood.images.build.history import workspace
from knowngood.images.build.job import Build, Built
from knowngood.images.build.progress import Progress
from knowngood.images.build.schedule import Schedule, Turn
from knowngood.system.engine import Engine

_MOST_AT_ONCE = 4
_CLEAN_UP_SECONDS = 10


def build_all(
    engine: Engine,
    jobs: Iterable[Build],
    *,
    parallel: int | None = None,
    no_cache: bool = False,
    on_done: Callable[[Built], None] = lambda built: None,
) -> list[Built]:
    """Build every job, whatever happens to the others; return the results as they finished.

    `on_done` is called in the calling thread, while the remaining builds go on.
    """
    jobs = list(jobs)
    if not jobs:
        return []
    progress, results = Progress(len(jobs)), []
    with workspace() as work, progress.showing():
        crew = _Crew(engine, Builder(engine, work, no_cache=no_cache), jobs, progress)
        try:
            crew.start(min(max(parallel or _default_parallel(engine), 1), len(jobs)))
            for _ in jobs:
                results.append(crew.next_result())
                on_done(results[-1])
        finally:
            crew.stop()
    return results


def _default_parallel(engine: Engine) -> int:
    """Any one build may run a compiler on every core, at a gigabyte each."""
    affordable: int = engine.info["MemTotal"] // (engine.info["NCPU"] << 30)
    return min(affordable, _MOST_AT_ONCE)


class _Crew:
    """Threads that take jobs from the schedule."""

    def __init__(
        self, engine: Engine, builder: Builder, jobs: list[Build], shown: Progress
    ) -> None:
        self._engine = engine
        self._builder = builder
        self._progress = shown
        self._schedule = Schedule(jobs, builder.built_families)
        self._changed = threading.Condition()
        self._results: queue.Queue[Built | Exception] = queue.Queue()
        self._threads: list[threading.Thread] = []

    def start(self, count: int) -> None:
        for _ in range(count):
            thread = threading.Thread(target=self._work, daemon=True)
            thread.start()
            self._threads.append(thread)

    def next_result(self) -> Built:
        result = self._results.get()
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._builder.cancel()
        with self._changed:
            self._changed.notify_all()
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _work(self) -> None:
        try:
            while turn := self._take():
                on_step = partial(self._progress.step, turn.job.id)
                on_step("starting")
                built = self._builder.build(turn, on_step)
                if self._builder.cancelled:
                    return
                self._progress.finish(built)
                with self._changed:
                    self._schedule.finish(turn, built=built.error is None)
                    self._changed.notify_all()
                self._results.put(built)
        except Exception as error:  # A bug of ours: the caller must not wait for ever.
            self._results.put(error)

    def _take(self) -> Turn | None:
        with self._changed:
            while self._schedule.waiting and not self._builder.cancelled:
                if turn := self._schedule.take(space.free(self._engine)):
                    return turn
                self._changed.wait()
        return None
