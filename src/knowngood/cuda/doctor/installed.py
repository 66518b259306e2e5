"""A Python environment, from its files. None of its packages is imported."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.utils import canonicalize_name

from knowngood.cuda.doctor.frameworks import pip_name
from knowngood.cuda.doctor.setup import CPU, Package, Setup
from knowngood.system.errors import InputError
from knowngood.system.files import read_or_empty

_ASK = "import sys; print('\\n'.join(['%d.%d' % sys.version_info[:2], sys.prefix] + sys.path[1:]))"
_PATIENCE = 20
_LIBRARY = re.compile(r"^([^,\n]*\.so(?:\.[\d.]+)?),", re.MULTILINE)
_MODULE = re.compile(r"^([A-Za-z]\w*)(?:/[\w/]+)?\.(?:py|[\w.-]*so),", re.MULTILINE)
_BUILDER = re.compile(r"^Generator: ([\w-]+) \(?(\d[\d.]*)", re.MULTILINE)
_ISOLATED = re.compile(rb"include-system-site-packages\s*=\s*false", re.IGNORECASE)
# Where each framework writes down its CUDA version.
_BUILD_FILES = {
    "torch": ("torch/version.py", rb"^cuda\b[^=\n]*= *(?:None|['\"](\d+\.\d+))"),
    "torchvision": ("torchvision/version.py", rb"^__version__ = ['\"].*\+(?:cpu|(cu\d+))"),
    "torchaudio": ("torchaudio/version.py", rb"^__version__ = ['\"].*\+(?:cpu|(cu\d+))"),
    "tensorflow": (
        "tensorflow/python/platform/build_info.py",
        rb"cuda_version\W+(\d+\.\d+)|is_cuda_build\W+False",
    ),
}


def read(named: str | None) -> Setup:
    """`named` is an interpreter or an environment's folder. Without it, the one on PATH."""
    python = _interpreter(named)
    version, prefix, folders = _from_files(python) or _from_asking(python)
    packages = {each.name: each for each in _conda_packages(prefix)}
    for folder in reversed(folders):  # the first on the path wins
        for package in _packages(folder):
            same = packages.get(package.name)
            conda = same.conda if same and same.release == package.release else None
            packages[package.name] = replace(package, conda=conda)
    library_path = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    is_arm = sys.platform == "linux" and platform.machine() == "aarch64"
    return Setup(
        python=version,
        system="arm" if is_arm else sys.platform,
        packages=packages,
        built_with=dict(_built_with(folders)),
        pip=_pip(python, has_pip="pip" in packages, is_named=named is not None),
        is_whole=True,
        library_path=tuple(map(Path, filter(None, library_path))),
        library_folders=(prefix / "lib", *prefix.glob("targets/*/lib")),
    )


def _interpreter(named: str | None) -> Path:
    if named is None:
        return Path(shutil.which("python") or shutil.which("python3") or sys.executable)
    path = Path(named if Path(named).exists() else shutil.which(named) or named).absolute()
    if path.is_dir() and any(path.glob("lib/python3*/site-packages")):
        return path / "bin/python"
    if path.is_dir() or not os.path.lexists(path):
        raise InputError(f"--python {named}: not a Python, nor the folder of an environment.")
    return path


def _from_files(python: Path) -> tuple[str, Path, list[Path]] | None:
    """A virtual environment needs no asking, and one whose interpreter is gone cannot be asked."""
    prefix = python.parent.parent
    folders = sorted(prefix.glob("lib/python3*/site-packages"))
    is_isolated = _ISOLATED.search(read_or_empty(prefix / "pyvenv.cfg"))
    if not folders or (os.access(python, os.X_OK) and not is_isolated):
        return None
    return folders[-1].parent.name.removeprefix("python").rstrip("t"), prefix, folders[-1:]


def _from_asking(python: Path) -> tuple[str, Path, list[Path]]:
    try:
        done = subprocess.run([python, "-c", _ASK], capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{python}: cannot ask it for its folders: {error}.") from error
    lines = os.fsdecode(done.stdout).splitlines()
    start = next((n for n, line in enumerate(lines[:-1]) if re.fullmatch(r"\d\.\d+", line)), None)
    if done.returncode or start is None:
        raise InputError(f"{python}: it does not answer as a Python does.")
    version, prefix, *path = lines[start:]
    return version, Path(prefix), [Path(each) for each in path if os.path.isdir(each)]


def _packages(folder: Path) -> Iterator[Package]:
    for info in sorted([*folder.glob("*.egg-info"), *folder.glob("*.dist-info")]):
        try:
            found = PathDistribution(info)
            metadata, record = found.metadata, found.read_text("RECORD") or ""
            built = _BUILDER.search(found.read_text("WHEEL") or "")
        except (OSError, ValueError, TypeError):  # an install that was cut short
            continue
        if metadata and "Name" in metadata and "Version" in metadata:
            yield Package(
                canonicalize_name(metadata["Name"]),
                metadata["Version"],
                requires=tuple(metadata.get_all("Requires-Dist") or ()) or None,
                libraries=tuple(folder / name for name in _LIBRARY.findall(record)),
                modules=frozenset(_MODULE.findall(record)),
                builder=(built[1], built[2]) if built else None,
            )


def _conda_packages(prefix: Path) -> Iterator[Package]:
    for path in prefix.glob("conda-meta/*-*-*.json"):
        name, version, build = path.stem.rsplit("-", 2)
        yield Package(pip_name(name), version, conda=build)


def _built_with(folders: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for name, (file, pattern) in _BUILD_FILES.items():
        text = next(filter(None, (read_or_empty(folder / file) for folder in folders)), b"")
        is_for_another_maker = re.search(rb"^(?:hip|xpu)\b[^=\n]*= *['\"]\d", text, re.MULTILINE)
        if (found := re.search(pattern, text, re.MULTILINE)) and not is_for_another_maker:
            yield name, found[1].decode() if found[1] else CPU


def _pip(python: Path, *, has_pip: bool, is_named: bool) -> str:
    path = shlex.quote(str(python))
    if has_pip:
        return f"{path} -m pip" if is_named else "pip"
    return f"UV_PYTHON={path} uv pip" if is_named else "uv pip"
