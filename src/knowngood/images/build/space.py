"""Free disk space where a build writes."""

import os
import shutil
from pathlib import Path

from knowngood.system.engine import Engine
from knowngood.system.errors import HostError
from knowngood.system.text import human_size

_OVERRIDE = "KNOWNGOOD_IGNORE_FREE_SPACE"
_STAGED_SHARE = 5  # Compressed layers on their way to the engine: a fifth of a build's needs.


def free(engine: Engine) -> int | None:
    """Bytes left for the engine's images; None where we cannot see its disk."""
    root = engine.info.get("DockerRootDir")
    if os.environ.get(_OVERRIDE) or not (engine.is_local and root and os.path.exists(root)):
        return None
    return shutil.disk_usage(root).free


def check(engine: Engine, needs: int, staging: Path | None) -> None:
    if (left := free(engine)) is not None:
        _require(needs, left, engine.info["DockerRootDir"], "run `knowngood prune`")
    if staging and not os.environ.get(_OVERRIDE):
        left = shutil.disk_usage(staging).free
        _require(needs // _STAGED_SHARE, left, staging, "set KNOWNGOOD_HOME to a larger disk")


def _require(needs: int, left: int, where: Path | str, remedy: str) -> None:
    if left < needs:
        raise HostError(
            f"Not enough disk space: this build needs about {human_size(needs)}, and {where} has "
            f"{human_size(left)} free. Make room or {remedy}; {_OVERRIDE}=1 tries anyway."
        )
