"""What each build is doing: live lines on a terminal, plain lines anywhere else."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from knowngood.images.build.job import Built
from knowngood.system import console
from knowngood.system.text import human_size, human_time, printable

if TYPE_CHECKING:
    from rich.text import Text

_WORTH_A_LINE_SECONDS = 2
_HEARTBEAT_SECONDS = 60


@dataclass(frozen=True)
class _Activity:
    started: float
    step: str
    step_started: float


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._active: dict[str, _Activity] = {}
        self._said: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def step(self, job: str, step: str) -> None:
        now = time.monotonic()
        with self._lock:
            before = self._active.setdefault(job, _Activity(now, step, now))
            if before.step != step:
                self._active[job] = replace(before, step=step, step_started=now)

    def finish(self, built: Built) -> None:
        with self._lock:
            self._active.pop(built.job.id, None)
            self._done += 1
            lead = f"[{self._done}/{self._total}] {built.job.id}:"
        took = human_time(built.seconds)
        if built.error is None:
            console.say(f"{lead} built in {took}, {human_size(built.size)}")
        else:
            summary = built.error.partition("\n")[0]
            console.say(f"{lead} build failed after {took}: {summary}\n    log: {built.job.log}")

    @contextmanager
    def showing(self) -> Iterator[None]:
        live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")
        with self._live() if live else self._plain():
            yield

    def news(self, now: float) -> list[str]:
        """Plain lines: a step once it proves slow, and again every minute."""
        lines = []
        for job, activity in self._snapshot():
            said = self._said.get((job, activity.step))
            due = (
                said + _HEARTBEAT_SECONDS if said else activity.step_started + _WORTH_A_LINE_SECONDS
            )
            if now >= due:
                self._said[job, activity.step] = now
                lines.append(_line(job, activity, now))
        return lines

    def _snapshot(self) -> list[tuple[str, _Activity]]:
        with self._lock:
            return list(self._active.items())

    @contextmanager
    def _plain(self) -> Iterator[None]:
        over = threading.Event()

        def report() -> None:
            while not over.wait(0.5):
                for line in self.news(time.monotonic()):
                    console.say(line)

        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            over.set()

    @contextmanager
    def _live(self) -> Iterator[None]:
        from rich.console import Console
        from rich.live import Live

        screen = Console(stderr=True)
        with Live(console=screen, get_renderable=self._draw, transient=True, redirect_stdout=False):
            yield

    def _draw(self) -> "Text":
        from rich.text import Text

        now = time.monotonic()
        lines = [f"Building: {self._done} of {self._total} done"]
        lines += [f"  {_line(job, activity, now)}" for job, activity in self._snapshot()]
        return Text(printable("\n".join(lines)), no_wrap=True, overflow="ellipsis")


def _line(job: str, activity: _Activity, now: float) -> str:
    return f"{job} ({human_time(now - activity.started)}): {activity.step}"
