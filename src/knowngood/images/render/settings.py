"""workload.json: what an image's entry point is told of its workload."""

import json
import posixpath
from collections.abc import Mapping

from knowngood.matrix.workload import OCRFIX, Workload

FOLDER = "/workload"
_OCRFIX_ALIASES = {
    name: ["ocrfix", name] for name in ("train", "correct", "evaluate", "verify", "demo")
}


def text(workload: Workload | None) -> str:
    return _settings(workload, {}) if workload else _settings(OCRFIX, _OCRFIX_ALIASES)


def links(workload: Workload) -> list[str]:
    """The data mounts that lie inside the code's folder."""
    targets = [posixpath.normpath(posixpath.join(FOLDER, each.target)) for each in workload.data]
    return [posixpath.relpath(path, FOLDER) for path in targets if path.startswith(f"{FOLDER}/")]


def _settings(workload: Workload, aliases: Mapping[str, list[str]]) -> str:
    """Only what `docker run` needs. The gate's criteria arrive with each run."""
    document = {
        "version": 1,
        "folder": FOLDER,
        "prepare": workload.prepare,
        "command": workload.command,
        "cpu_command": workload.cpu_command,
        "env": workload.env,
        "links": links(workload),
        "aliases": aliases,
    }
    return json.dumps(document, indent=2, sort_keys=True) + "\n"
