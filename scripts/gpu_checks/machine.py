"""What the GPU machine offers the checks: programs, libraries, a folder and a little time."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scripts.gpu_checks import ROOT, Record
from scripts.gpu_checks.kit import Kit

KERNEL = [sys.executable, str(ROOT / "scripts/gpu_kernel.py")]
OUR_CODE = (ROOT, ROOT / "src", ROOT / "entrypoints")
_ASK_TORCH = """\
import importlib.util, json, torch
assert torch.version.cuda
others = [name for name in ("cupy", "jax", "triton") if importlib.util.find_spec(name)]
print(json.dumps([torch.__version__, torch.__path__[0], others]))
"""
_LIBRARY_FOLDERS = ("lib", "lib64", "../nvidia/*/lib", "../../..")
_PATIENCE = 8  # seconds for a program to end once it is told to


class CannotRun(Exception):
    """Says why a check cannot be made here. That is neither right nor wrong."""


class Check(NamedTuple):
    name: str
    observe: Callable[[], Record]  # or raises CannotRun


class Ran(NamedTuple):
    code: int | None  # None if it had to be stopped
    output: str


class Clock:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def run(
        self, command: Sequence[str], env: Mapping[str, str] = {}, *, seconds: float = 60
    ) -> Ran:
        """In an empty folder. Output goes to a file, which a stray child cannot hold up."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise CannotRun("no time was left")
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **env},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
            try:
                code: int | None = process.wait(min(seconds, left))
            except subprocess.TimeoutExpired as error:
                if left < seconds:
                    raise CannotRun("time ran out") from error
                code = None
            finally:
                stop(process)
            file.seek(0)
            return Ran(code, file.read().decode(errors="replace"))


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Gently first, so that a supervisor takes its workload along."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_PATIENCE)
    process.kill()


class Torch(NamedTuple):
    python: str
    version: str
    folder: str
    others: Sequence[str]  # more GPU packages that this Python has


@dataclass(frozen=True)
class Site:
    gpu: str  # "sm90"
    torch: Torch | None
    nvrtc: Path | None
    kit: Kit | None
    scratch: Path
    clock: Clock

    @property
    def sm(self) -> int:
        return int(self.gpu.removeprefix("sm"))

    def torch_python(self) -> str:
        if self.torch is None:
            raise CannotRun("no Python has a CUDA build of PyTorch (name one with --python)")
        return self.torch.python


def pythons(*names: str) -> list[str]:
    """This one, and every other on PATH: the development environment has no PyTorch."""
    found = (shutil.which(name, path=folder) for folder in os.get_exec_path() for name in names)
    return [os.path.abspath(path) for path in dict.fromkeys([sys.executable, *found]) if path]


def find_torch(named: str | None, clock: Clock) -> Torch | None:
    for python in filter(None, [shutil.which(named)] if named else pythons("python3")):
        with contextlib.suppress(CannotRun):
            answer = clock.run([os.path.abspath(python), "-W", "ignore", "-c", _ASK_TORCH])
            lines = [line for line in answer.output.splitlines() if line.startswith('["')]
            if answer.code == 0 and lines:
                return Torch(os.path.abspath(python), *json.loads(lines[-1]))
    return None


def find_library(name: str, torch: Torch | None) -> Path | None:
    """One of CUDA's, from PyTorch's wheels or else from the toolkit. `name` may be a glob."""
    roots = [Path(torch.folder)] if torch else []
    roots.append(Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda"))
    patterns = [f"{folder}/{name}" for folder in _LIBRARY_FOLDERS]
    return next((path for r in roots for each in patterns for path in sorted(r.glob(each))), None)


def before(variable: str, *folders: object) -> dict[str, str]:
    """A search path with these folders first."""
    return {variable: ":".join(filter(None, [*map(str, folders), os.environ.get(variable)]))}
