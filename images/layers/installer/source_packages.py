"""Packages that have no wheel: built beside the image's own packages, with tools of their time."""

from __future__ import annotations

import email
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import compilers
import pip_packages
import tomllib
from download import CACHE, InstallError, fetch

WORK = Path("/tmp/source")  # always the same, since compilers write it into what they make
_FRAMEWORKS = ("torch", "tensorflow", "jax", "paddle")
# Old setup.py files import these without saying so.
_UNDECLARED = ("Cython", "ninja", "numpy", "packaging", "psutil", "pybind11", "six")
_MISSING = re.compile(r"No module named '?(\w+)")


class LacksFramework(InstallError):
    """Its setup.py imports one."""


def install(prefix: Path, line: str, options: list[str]) -> None:
    """A wheel is kept for as long as all that it was compiled against is the same."""
    against = sorted(path.name for path in _installed(prefix, "numpy", *_FRAMEWORKS))
    meta = sorted(path.name for path in prefix.glob("conda-meta/pyt*.json"))  # python, pytorch
    key = json.dumps([line, against, meta, os.environ.get("KNOWNGOOD_SM")])
    wheels = CACHE / "wheels" / hashlib.sha256(key.encode()).hexdigest()
    if not wheels.is_dir():
        wheel = _call(prefix, *_unpack(prefix, line, options), "build_wheel")
        wheels.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=wheels.parent) as partial:
            Path(partial, "whole").mkdir()
            shutil.copy(wheel, Path(partial, "whole"))
            if not wheels.is_dir():
                Path(partial, "whole").rename(wheels)
    (wheel,) = wheels.iterdir()
    pin = "==".join(wheel.name.split("-")[:2])
    pip_packages.install(prefix, ["--no-index", f"--find-links {wheels}", pin])


def keep_source(prefix: Path, name: str, line: str, options: list[str]) -> None:
    """For `-e URL`, which is often the only way to import a project whose wheel is incomplete."""
    folder, kept = _unpack(prefix, line, options)[0], prefix / "src" / name
    shutil.copytree(folder, kept, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    packages = next(prefix.glob("lib/python3.*/site-packages"))
    (packages / f"{name}-source.pth").write_text(f"{kept}\n")


def describe(prefix: Path, question: Path) -> dict[str, object] | None:
    """None if it needs a framework that is not here."""
    *options, spec = (question / "pip.txt").read_text().splitlines()
    if spec.startswith("./"):
        folder, day = Path(shutil.copytree(question / "code", WORK, symlinks=True), spec), None
    else:
        folder, day = _unpack(prefix, spec, options)
    try:
        made = _call(prefix, folder, day, "prepare_metadata_for_build_wheel")
    except LacksFramework:
        return None
    if made.is_file():
        zipfile.ZipFile(made).extractall(made.parent)
    metadata = email.message_from_bytes(next(made.parent.glob("*.dist-info/METADATA")).read_bytes())
    return {
        "name": metadata["Name"],
        "version": metadata["Version"],
        "requires": metadata.get_all("Requires-Dist", []),
        "extras": [extra for extra in metadata.get_all("Provides-Extra", []) if extra],
        "has_cuda": any(folder.rglob("*.cu")),
    }


def _unpack(prefix: Path, line: str, options: list[str]) -> tuple[Path, str | None]:
    """The project's folder, and the day on which it was published, if that is known."""
    spec, _, sha256 = line.partition(" --hash=sha256:")
    url, _, fragment = spec.rpartition(" @ ")[2].partition("#")
    inner = found[1] if (found := re.search(r"subdirectory=([^&]+)", fragment)) else ""
    shutil.rmtree(WORK, ignore_errors=True)
    if url.startswith("git+"):
        return WORK / inner, _clone(prefix, url.removeprefix("git+"))
    day = None
    if "://" not in url:
        url, day = pip_packages.source_archive(prefix, spec, options)
    pip_packages.unpack(fetch(url, sha256 or None), WORK)
    return WORK / inner, day


def _clone(prefix: Path, url: str) -> str:
    def git(*arguments: str | Path) -> str:
        env = compilers.environment(prefix)
        done = subprocess.run(["git", *arguments], env=env, text=True, stdout=subprocess.PIPE)
        if done.returncode:
            raise InstallError(f"network error: git could not fetch {url}.")
        return done.stdout.strip()

    address, revision = re.fullmatch(r"(.*?://[^/]*/[^@]*)@?(.*)", url).groups()
    git("clone", "--quiet", address, WORK)
    git("-C", WORK, "checkout", "--quiet", revision or "HEAD")
    git("-C", WORK, "submodule", "update", "--quiet", "--init", "--recursive")
    return git("-C", WORK, "log", "-1", "--format=%cs")


def _call(prefix: Path, folder: Path, day: str | None, hook: str) -> Path:
    """What the hook made. Where the tools of its day fail, today's get a turn."""
    minor = int(next(prefix.glob("lib/python3.*/os.py")).resolve().parent.name.split(".")[1])
    if day:
        try:
            # Python 3.N came out in 2011 + N, and older tools do not run on it.
            return _Workshop(prefix, folder, max(day, f"{2011 + minor}-12-31")).make(hook)
        except LacksFramework:
            raise
        except InstallError:
            print("Trying again, with today's build tools.", file=sys.stderr)
    return _Workshop(prefix, folder, None).make(hook)


def _installed(prefix: Path, *names: str) -> list[Path]:
    pattern = "lib/python3.*/site-packages/{}-*-info"
    return [path for name in names for path in prefix.glob(pattern.format(name))]


class _Workshop:
    """A virtual environment for the build tools, which also sees the image's packages."""

    def __init__(self, prefix: Path, folder: Path, day: str | None) -> None:
        self._prefix, self._folder, self._day = prefix, folder, day
        self._tools = Path("/tmp/tools")
        settings = folder / "pyproject.toml"
        project = tomllib.loads(settings.read_text()) if settings.exists() else {}
        self._system = project.get("build-system", {})
        make = ["-m", "venv", "--clear", "--without-pip", "--system-site-packages", self._tools]
        subprocess.run([prefix / "bin/python", "-B", *make], check=True)

    def make(self, hook: str) -> Path:
        # Before 40.8, setuptools had no backend that runs a plain setup.py.
        legacy = [] if "build-backend" in self._system else ["setuptools>=40.8", "wheel"]
        # setuptools uses whichever `packaging` it finds, and the image's may be of another age.
        self._add([*self._system.get("requires", ()), *legacy, "packaging"])
        self._add(self._hook("get_requires_for_build_wheel")[1])
        out, name = self._hook(hook)
        return out / name

    def _add(self, specs: list[str]) -> None:
        """It must be compiled against the image's own framework and NumPy, whatever it names."""
        wanted = []
        for spec in specs:
            name = re.match(r"(?:oldest-supported-)?([\w.-]+)", spec)[1].lower()
            if name in _FRAMEWORKS and not _installed(self._prefix, name):
                raise LacksFramework(f"building it needs {name}, which this cell lacks.")
            if name not in ("numpy", *_FRAMEWORKS) or not _installed(self._prefix, name):
                wanted.append(spec)
        if wanted:
            day = self._day and max(self._day, "2019-03-01")
            dated = [f"--exclude-newer={day}T23:59:59Z"] if day else []
            pip_packages.uv(self._tools, "install", "--quiet", *dated, *wanted)

    def _hook(self, hook: str, tried: tuple[str, ...] = ()) -> tuple[Path, object]:
        out = Path(tempfile.mkdtemp())
        backend = self._system.get("build-backend", "setuptools.build_meta:__legacy__")
        env = compilers.environment(self._prefix)
        env["PATH"] = f"{self._tools}/bin:{env['PATH']}"
        if not (self._folder / "PKG-INFO").exists() and not (WORK / ".git").exists():
            env["SETUPTOOLS_SCM_PRETEND_VERSION"] = "0"
        script = [self._tools / "bin/python", Path(__file__).with_name("backend.py")]
        done = subprocess.run(
            [*script, backend, hook, out, *self._system.get("backend-path", ())],
            cwd=self._folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if not done.returncode:
            return out, json.loads((out / "answer.json").read_text())
        missing = (_MISSING.findall(done.stdout) or [""])[-1]
        if missing in _UNDECLARED and missing not in tried:
            self._add([missing])
            return self._hook(hook, (*tried, missing))
        sys.stderr.write(done.stdout)
        kind = LacksFramework if missing in _FRAMEWORKS else InstallError
        raise kind("a package could not be built from its source; the reason is above.")
