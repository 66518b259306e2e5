"""workload.json: what the supervisor is told of an image's workload."""

import json
import posixpath
from typing import Any

from knowngood.matrix.workload import OCRFIX, Workload

FOLDER = "/workload"
_OCRFIX_ALIASES = {
    name: ["ocrfix", name] for name in ("train", "correct", "evaluate", "verify", "demo")
}


def text(workload: Workload | None) -> str:
    found = document(workload) if workload else document(OCRFIX) | {"aliases": _OCRFIX_ALIASES}
    return json.dumps(found, indent=2, sort_keys=True) + "\n"


def links(workload: Workload) -> list[str]:
    """The data mounts that lie inside the code's folder."""
    targets = [posixpath.normpath(posixpath.join(FOLDER, each.target)) for each in workload.data]
    return [posixpath.relpath(path, FOLDER) for path in targets if path.startswith(f"{FOLDER}/")]


def document(workload: Workload, folder: str = FOLDER) -> dict[str, Any]:
    """Only what `docker run` needs. The gate's criteria arrive with each run."""
    return {
        "version": 1,
        "folder": folder,
        "prepare": workload.prepare,
        "command": workload.command,
        "cpu_command": workload.cpu_command,
        "env": workload.env,
        "links": links(workload),
        "aliases": {},
    }
