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
    if workload.build:
        words = re.findall(r"[\w./-]+", " ".join(workload.build))
        for folder in dict.fromkeys([root, *(root / w for w in words if not w.startswith("/"))]):
            if folder == root or (folder / "pyproject.toml").is_file():
                reading.build_tools(folder)
    return reading.result()


def read(root: Path, names: Sequence[str]) -> Requirements:
    """A name may end in extras or groups, as `pyproject.toml[train,gpu]` does."""
    reading = Reading(root)
    for name in names:
        path, _, extras = name.partition("[")
        reading.file(root / path.strip(), re.findall(r"[\w.-]+", extras))
    return reading.result()
