"""What the training command is there to do: finish an epoch, write outputs, use the GPU."""

import time
from typing import TYPE_CHECKING

from knowngood.gate.protocol import Spec
from supervisor.outputs import Outputs, Settling, Written, being_written
from supervisor.progress import Progress
from supervisor.sources import LogFiles
from supervisor.tree import Tree

if TYPE_CHECKING:
    from supervisor.gpu.gate import GpuGate


_LONGEST_VALIDATION = 60.0  # seconds at least, between an epoch's line and its save


class Goal:
    """Made just before the command starts: whatever exists by then is not its work."""

    def __init__(self, spec: Spec, folder: str, gpus: "GpuGate | None") -> None:
        self._spec, self._gpus = spec, gpus
        self._outputs = Outputs(folder, spec.outputs, time.time())
        self._settling = Settling(spec.grace, spec.stall)
        self._epochs = 0
        self._ready = False
        self.deadline = float("inf")
        self.logs = LogFiles(folder, spec.logs)
        self.progress = Progress(spec.epoch_done, spec.loss)
        self.written = Written()
        self.epoch_seconds: float | None = None
        self._started, self._began = time.monotonic(), time.time()

    def update(self) -> None:
        progress, now = self.progress, time.monotonic()
        if progress.epoch_at is None:
            return
        self.epoch_seconds = progress.epoch_at - self._started
        if self._gpus and progress.epochs > self._epochs:
            self._gpus.epoch_ended()
        self._epochs = progress.epochs
        self.written = self._outputs.check(self._began + self.epoch_seconds, self.logs.files)
        self._ready = not self.written.problems
        if self._ready:
            self._settling.update(now, self.written.size, progress.reports)

    def gpu_busy(self) -> bool:
        return self._gpus is not None and self._gpus.busy()

    def is_lost(self) -> bool:
        """Nothing that the command does from here on could make it pass."""
        return self.progress.bad_loss_line is not None or bool(self._gpus and self._gpus.lost)

    def at_rest(self, tree: Tree) -> bool:
        return self._ready and not self._open_outputs(tree)

    def freeze_if_reached(self, tree: Tree, working: bool) -> bool:
        """Freeze first and then look again, so that the stop never lands inside a save."""
        if not self._may_stop(tree, working):
            return False
        tree.freeze()
        self.update()
        if self._may_stop(tree, working):
            return True
        tree.thaw()
        return False

    def _may_stop(self, tree: Tree, working: bool) -> bool:
        now = time.monotonic()
        due = self._ready and self._settling.due(now) and not self._may_yet_save(now)
        return due and self._settling.allows_stop(now, self._open_outputs(tree), working)

    def _may_yet_save(self, now: float) -> bool:
        """A wildcard can match files that were written before the model. Then it gets time."""
        if self.written.is_the_epochs or self._epochs > 1 or self.progress.epoch_at is None:
            return False
        patience = max(_LONGEST_VALIDATION, self._spec.grace + self._spec.stall)
        return now < min(self.progress.epoch_at + patience, self.deadline - 1)

    def _open_outputs(self, tree: Tree) -> set[str]:
        return being_written(self.written.paths, (process.pid for process in tree.processes))
