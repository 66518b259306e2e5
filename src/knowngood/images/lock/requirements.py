"""Finds and reads a project's dependency files, without running or fetching anything."""

import re
from collections.abc import Sequence
from pathlib import Path

from knowngood.images.lock.formats import Reading, find
from knowngood.images.lock.wanted import Requirements, Wanted
from knowngood.matrix.workload import Workload

__all__ = ["Requirements", "Wanted", "find", "of", "read"]


def of(workload: Workload, root: Path) -> Requirements:
    """What the workload's files ask for. `root` is its code's folder."""
    reading = Reading(root)
    for each in workload.requirements:
        reading.file(root / each.file, (*each.extras, *each.groups))
    return reading.result()


def read(root: Path, names: Sequence[str]) -> Requirements:
    """A name may end in extras or groups, as `pyproject.toml[train,gpu]` does."""
    reading = Reading(root)
    for name in names:
        path, _, extras = name.partition("[")
        reading.file(root / path.strip(), re.findall(r"[\w.-]+", extras))
    return reading.result()
