"""The compatibility model: which toolkits, drivers, GPUs and compiled code work together.

It is pure and cached, and its facts are the tables in `data/`.
"""

from knowngood.cuda.compat import tables
from knowngood.cuda.compat.answer import Answer, Combination, check
from knowngood.cuda.compat.known_bad import KnownBad, known_problems
from knowngood.cuda.compat.spelling import (
    branch_of,
    parse_cuda,
    parse_driver,
    parse_driver_branch,
    parse_gpu,
    sm_number,
)

__all__ = [
    "Answer",
    "Combination",
    "KnownBad",
    "branch_of",
    "can_target",
    "check",
    "driver_cuda",
    "driver_showing",
    "known_problems",
    "min_driver",
    "parse_cuda",
    "parse_driver",
    "parse_driver_branch",
    "parse_gpu",
    "ptx_driver",
    "runs_under",
    "sm_number",
    "toolkits_for",
]


def can_target(cuda: str, gpu: str) -> bool:
    """Whether the toolkit compiles native code for the GPU. Other code may still run there."""
    return tables.architecture(sm_number(gpu)).compiled_by(tables.toolkit(parse_cuda(cuda)))


def toolkits_for(gpu: str) -> tuple[str, ...]:
    """The toolkits that compile native code for the GPU, oldest first."""
    rows = tables.toolkits().values()
    return tuple(row.name for row in rows if row.released and can_target(row.name, gpu))


def min_driver(cuda: str) -> str:
    """The oldest driver that runs the toolkit's machine code: "450.80.02", or a branch, "525"."""
    return tables.toolkit(parse_cuda(cuda)).floor


def ptx_driver(cuda: str) -> str:
    """The oldest driver branch that compiles the toolkit's PTX."""
    return str(tables.ptx_branch(tables.toolkit(parse_cuda(cuda))))


def driver_cuda(driver: str) -> str | None:
    """The CUDA version that nvidia-smi shows for a driver; None before CUDA 9.0."""
    row = tables.driver_toolkit(parse_driver_branch(driver))
    return row.name if row else None


def driver_showing(cuda: str) -> str | None:
    """The oldest driver branch whose nvidia-smi shows this CUDA version."""
    row = tables.toolkits().get(cuda)
    return str(row.paired_branch) if row else None


def runs_under(cuda: str, driver: str) -> bool:
    """Whether the toolkit's runtime starts under this driver, with no forward compatibility."""
    return parse_driver(driver).at_least(tables.toolkit(cuda).floor) is not False
