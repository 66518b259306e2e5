"""Running uv's solver on this machine, where it may read metadata but build nothing."""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from knowngood.system import mirrors
from knowngood.system.errors import HostError, InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

UV_NAMES = {
    "PIP_INDEX_URL": "UV_DEFAULT_INDEX",
    "PIP_EXTRA_INDEX_URL": "UV_INDEX",
    "PIP_TRUSTED_HOST": "UV_INSECURE_HOST",
}
_NETWORK = re.compile(
    r"error sending request|Request failed after|HTTP status server error"
    r"|Failed to read `--find-links`|fatal: unable to access"
)
_UNBUILT = re.compile(r"Failed to (?:download and )?build\s+`([^`]+)`")
_REFUSAL = "knowngood builds nothing on the host"
# uv asks its Python about itself, and would run a source package's setup.py with it. This line,
# in a .pth file, ends that Python before any script but the first starts.
_GUARD = (
    "import os, sys; 'get_interpreter_info' in ' '.join(sys.orig_argv) "
    f"or (os.write(2, b'{_REFUSAL}'), os._exit(1))\n"
)

Package = dict[str, Any]  # an entry of pylock.toml


@dataclass(frozen=True)
class Described:
    """A source package, as its own build backend reports it."""

    name: str
    version: str
    requires: Sequence[str] = ()
    extras: Sequence[str] = ()
    has_cuda: bool = False


# These require "pytz>=2011k", which is no version, so uv would pass them over.
_MISSPELT = [
    Described("pandas", f"0.{minor}.{patch}", ["numpy", "python-dateutil", "pytz"])
    for minor in range(19, 25)
    for patch in range(5)
]


@dataclass(frozen=True)
class Problem:
    python: str
    glibc: str
    packages: Sequence[str]
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()
    options: Sequence[str] = ()
    provided: Sequence[str] = ()  # NAME==VERSION: there already, and never fetched
    offered: Sequence[str] = ()  # likewise, but only if something requires it
    preferred: Mapping[str, str] = field(default_factory=dict)
    as_of: str = ""
    later: Mapping[str, str | bool] = field(default_factory=dict)  # a package's own day, or False
    described: Sequence[Described] = ()
    alone: bool = False  # without what the packages require


class Unsolvable(InputError):
    """The message is the solver's."""


class MustBeBuilt(Exception):
    """A package's requirements are known only to its build backend."""

    def __init__(self, spec: str | None) -> None:
        super().__init__(spec)
        self.spec = spec  # None for a URL that names no package


def solve(problem: Problem) -> list[Package]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write(folder, problem)
        command = [
            *(find_uv_bin(), "pip", "compile", "requirements.txt", "-c", "constraints.txt"),
            *("--overrides", "overrides.txt"),
            *("-o", "pylock.toml", "--quiet", "--config-file=uv.toml", "--color=never"),
            *("--python", _guarded_python(folder), "--no-build-isolation"),
            *("--python-version", problem.python, *["--no-deps"] * problem.alone),
            f"--python-platform=x86_64-manylinux_{problem.glibc.replace('.', '_')}",
            "--index-strategy=unsafe-best-match",  # as pip chooses between indexes
            *(["--prerelease=allow"] if "--pre" in problem.options else []),
        ]
        done = subprocess.run(
            command, cwd=folder, env=_variables(folder), capture_output=True, text=True
        )
        if done.returncode:
            raise _failure(done.stderr)
        solved = tomllib.loads((folder / "pylock.toml").read_text("utf-8"))
    packages: list[Package] = solved.get("packages", [])
    return packages


def _write(folder: Path, problem: Problem) -> None:
    provided = [_stand_in(folder, pin) for pin in problem.provided]
    offered = [_stand_in(folder, pin) for pin in problem.offered]
    texts = {
        "requirements.txt": [*problem.options, *problem.packages, *provided],
        "constraints.txt": [*problem.constraints, *offered],
        "overrides.txt": problem.overrides,
        "pylock.toml": _preferences(problem.preferred),
        "uv.toml": _settings(problem),
    }
    for name, lines in texts.items():
        (folder / name).write_text("\n".join(lines), "utf-8")


def _settings(problem: Problem) -> list[str]:
    """JSON's strings, lists and booleans are TOML's too."""

    def end_of(day: str | bool) -> str:
        return json.dumps(day and f"{day}T23:59:59Z")

    lines = []
    if problem.as_of:
        lines += [f"exclude-newer = {end_of(problem.as_of)}", "[exclude-newer-package]"]
        lines += [f'"{name}" = {end_of(day)}' for name, day in problem.later.items()]
    for each in (*_MISSPELT, *problem.described):
        values = (each.name, each.version, each.requires, each.extras)
        keys = ("name", "version", "requires-dist", "provides-extra")
        lines.append("[[dependency-metadata]]")
        lines += [f"{key} = {json.dumps(value)}" for key, value in zip(keys, values, strict=True)]
    return lines


def _guarded_python(scratch: Path) -> str:
    venv.create(scratch / "python", symlinks=True)
    (packages,) = scratch.glob("python/lib/*/site-packages")
    (packages / "guard.pth").write_text(_GUARD)
    return str(scratch / "python/bin/python")


def _variables(scratch: Path) -> dict[str, str]:
    """uv follows pip's settings, and the system's certificates, only when told to."""
    variables = {**mirrors.settings(os.environ, Path.home()), **os.environ, "UV_NO_WRAP": "1"}
    for pip, own in UV_NAMES.items():
        if variables.get(pip):
            variables.setdefault(own, variables[pip])
    if trusted := mirrors.certificates(os.environ):
        (scratch / "trusted.pem").write_bytes(trusted)
        variables["SSL_CERT_FILE"] = str(scratch / "trusted.pem")
    return variables


def _failure(output: str) -> Exception:
    detail = "\n".join(output.strip().splitlines()[-25:])
    if _REFUSAL in output:
        return MustBeBuilt(found[1] if (found := _UNBUILT.search(output)) else None)
    if _NETWORK.search(output):
        return HostError(
            f"Cannot reach the Python package index, or a package's own host:\n{detail}"
        )
    return Unsolvable(detail)


def _stand_in(folder: Path, pin: str) -> str:
    """An empty wheel, so that requirements are checked against the framework but never fetch it."""
    name, _, version = pin.partition("==")
    stem = f"{name.replace('-', '_')}-{version}"
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{name} @ {path.as_uri()}"


def _preferences(preferred: Mapping[str, str]) -> list[str]:
    """uv keeps the versions it finds in its output file."""
    entries = [f'[[packages]]\nname = "{n}"\nversion = "{v}"' for n, v in preferred.items()]
    return ['lock-version = "1.0"', 'created-by = "knowngood"', *(entries or ["packages = []"])]
