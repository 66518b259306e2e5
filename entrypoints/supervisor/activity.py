"""Busy or idle: the difference between a slow workload and a hung one."""

from dataclasses import dataclass

_SPAN = 1.0  # seconds over which work is judged
_BUSY_CORES = 0.05  # a loop that polls and sleeps stays well under this
_BUSY_BYTES = 16 * 1024  # a second


@dataclass(frozen=True)
class Reading:
    at: float
    cpu: float  # seconds so far
    transferred: int  # bytes read and written so far
    runnable: bool  # some thread wants a core, though on a crowded host it may get little
    gpu_busy: bool = False


class Activity:
    def __init__(self) -> None:
        self.silent = 0.0  # seconds without output
        self.idle = 0.0  # seconds without output or work
        self.cores = 0.0  # in use lately
        self._span: list[Reading] = []

    def spoke(self) -> None:
        self.silent = self.idle = 0.0
        self._span = []

    def update(self, reading: Reading) -> None:
        """Take a reading made during silence."""
        if self._span:
            # A long gap means that we were suspended too, and is not held against the workload.
            elapsed = min(reading.at - self._span[-1].at, _SPAN)
            self.silent += elapsed
            self.idle += elapsed
        self._span.append(reading)
        if reading.at - self._span[0].at >= _SPAN:
            if self._worked():
                self.idle = 0.0
            self._span = [reading]

    def hung(self, stall: float) -> bool:
        """Only said as a span closes, when all the work so far has been counted."""
        return self.idle >= stall and len(self._span) == 1

    def _worked(self) -> bool:
        first, last = self._span[0], self._span[-1]
        seconds = last.at - first.at
        self.cores = max(0.0, last.cpu - first.cpu) / seconds
        return (
            self.cores >= _BUSY_CORES
            or last.transferred - first.transferred >= _BUSY_BYTES * seconds
            or all(reading.runnable for reading in self._span[1:])
            or any(reading.gpu_busy for reading in self._span[1:])
        )
