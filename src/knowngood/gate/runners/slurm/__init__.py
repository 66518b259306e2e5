"""Running the gate as a Slurm job, under Apptainer."""

from knowngood.gate.runners.slurm.runner import SlurmRunner

__all__ = ["SlurmRunner"]
