"""One run of one image under the supervisor."""

import base64
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from knowngood.matrix.model import Gate
from knowngood.matrix.target import CPU
from knowngood.matrix.workload import Workload

# The supervisor enforces the limits and can say why. The runner's own sit a little above them.
_DEADLINE_MARGIN = 60
_GPU_START_MARGIN = 60
_MEMORY_MARGIN = 256 << 20


@dataclass(frozen=True)
class Data:
    source: Path  # absolute, on the runner's host
    target: str  # absolute, in the container
    fingerprinted_here: bool  # its fingerprint holds only for this machine's file system

    @property
    def volume(self) -> str:
        """As an option of `docker run`, quoted for a shell."""
        return shlex.quote(f"--volume={self.source}:{self.target}:ro")

    @property
    def bind(self) -> str:
        """As the value of Apptainer's `--mount`, which is a line of CSV."""
        fields = ("type=bind", f"source={self.source}", f"destination={self.target}", "ro")
        return ",".join('"' + field.replace('"', '""') + '"' for field in fields)


@dataclass(frozen=True)
class Job:
    cell: str
    reference: str  # repository@digest, or an image ID in the local engine
    gpu: str  # "cpu" for a cpu cell and for a rehearsal
    driver: int | None
    workload: Workload
    gate: Gate
    data: tuple[Data, ...] = ()

    @property
    def gpus(self) -> int:
        return 0 if self.gpu == CPU else self.gate.gpus

    @property
    def deadline(self) -> float:
        """Seconds from the container's start after which the runner kills it."""
        return (
            self.gate.timeout
            + self.gate.grace
            + _DEADLINE_MARGIN
            + bool(self.gpus) * _GPU_START_MARGIN
        )

    @property
    def memory(self) -> int:
        """The container's memory limit."""
        return self.gate.memory + _MEMORY_MARGIN

    @property
    def arguments(self) -> list[str]:
        """What follows the image's entry point."""
        spec = {
            "version": 1,
            "device": "gpu" if self.gpus else "cpu",
            "gpu": self.gpu if self.gpus else None,
            "driver": self.driver,
            "gpus": self.gate.gpus,
            **self.workload.model_dump(
                include={"logs", "epoch_done", "loss", "loss_falls", "outputs", "verify"}
            ),
            **self.gate.model_dump(include={"timeout", "stall", "grace", "memory"}),
        }
        packed = json.dumps(spec, separators=(",", ":")).encode()
        return ["--gate", base64.urlsafe_b64encode(packed).decode()]
