"""The workload's own `build` commands."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path

import compilers
from download import InstallError

CODE = Path("/workload")
BUILT = Path("/opt/knowngood/built")
# pip installs the project alone, with the locked tools: there is no network.
_SETTINGS = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # which, in this form, turns the isolation off
    "PIP_NO_COMPILE": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_ROOT_USER_ACTION": "ignore",
    "SETUPTOOLS_SCM_PRETEND_VERSION": "0",  # .git is not in the image
}


def build(prefix: Path, settings: Path) -> None:
    workload = json.loads(settings.read_text())
    env = _SETTINGS | workload["env"] | compilers.environment(prefix)
    if "PYTHONPATH" in workload["env"] and env["PYTHONPATH"] != workload["env"]["PYTHONPATH"]:
        env["PYTHONPATH"] += os.pathsep + workload["env"]["PYTHONPATH"]
    for command in workload["build"]:
        done = subprocess.run([shutil.which("bash") or "sh", "-ec", command], cwd=CODE, env=env)
        if done.returncode:
            raise InstallError(f"`{command}` of workload.build exited {done.returncode}.")
    for path in CODE.rglob("*"):
        if path.lstat().st_uid == 0:
            os.lchown(path, 1000, 1000)


def libraries(prefix: Path) -> dict[Path, int]:
    return {
        path: path.stat().st_mtime_ns
        for root in (prefix, CODE)
        for path in root.rglob("*.so")
        if path.is_file() and not path.is_symlink()
    }


def note_built(prefix: Path, before: dict[Path, int]) -> None:
    """Links to the libraries that were compiled here, which inspection then holds to the GPU."""
    for path, changed in sorted(libraries(prefix).items()):
        if before.get(path) != changed:
            link = BUILT / str(path).strip("/").replace("/", "-")[-200:]
            BUILT.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(path)
