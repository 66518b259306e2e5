"""Ordinary training leaves its results in /outputs, if KNOWNGOOD_OUTPUTS says which they are."""

import os
import shutil

from knowngood.gate.protocol import OUTPUTS
from supervisor.sources import matching_files


def keep_outputs(folder: str) -> str | None:
    """Copy what is new. Returns what went wrong, if anything."""
    patterns = filter(None, os.environ.get("KNOWNGOOD_OUTPUTS", "").split(":"))
    for path, status in (file for each in patterns for file in matching_files(folder, each)):
        name = os.path.relpath(path, folder) if path.startswith(f"{folder}/") else path.lstrip("/")
        target = os.path.join(OUTPUTS, name)
        try:
            if os.path.exists(target) and os.stat(target).st_mtime_ns == status.st_mtime_ns:
                continue
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copyfile(path, f"{target}.partial")
            os.utime(f"{target}.partial", ns=(status.st_atime_ns, status.st_mtime_ns))
            os.replace(f"{target}.partial", target)
        except OSError as error:
            return f"cannot keep {name} in {OUTPUTS}: {error.strerror}."
    return None
