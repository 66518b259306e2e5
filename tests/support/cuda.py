"""NVIDIA's compiler and cuobjdump, and real libraries to try `inspect` on."""

import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import requests
import yaml

from knowngood.system import folders
from tests.support import tools

REAL_LIBRARIES = yaml.safe_load(Path(__file__).with_name("real_libraries.yaml").read_text())
_VERSION = "cuda-version=12.9"  # the last that compiles for a V100 and reads sm35


def cuobjdump():
    return tools.conda("cuobjdump", _VERSION, "cuda-cuobjdump") / "cuobjdump"


def nvcc(folder, *arguments):
    """Run nvcc in a folder."""
    programs = tools.conda("nvcc", _VERSION, "cuda-nvcc-impl")
    if not shutil.which("g++"):
        tools.apt("g++")
    target = programs.parent / "targets" / "x86_64-linux"
    # With _GNU_SOURCE, glibc 2.41 declares sinpi and cospi in a way that CUDA 12 rejects.
    common = ["-U_GNU_SOURCE", "-D_DEFAULT_SOURCE", "-Wno-deprecated-gpu-targets"]
    common += ["-Xcompiler=-fPIC", f"-I{target}/include", f"-L{target}/lib"]
    subprocess.run([programs / "nvcc", *common, *arguments], cwd=folder, check=True)


def dumped_targets(path):
    """How many entries cuobjdump finds for each target, spelled `sm86` or `ptx86`."""
    dump = subprocess.check_output([cuobjdump(), path], text=True)
    found = re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", dump)
    return Counter(("sm" if kind == "elf" else kind) + sm for kind, sm in found)


def download(archive):
    """A wheel or conda package, by its file name. It is kept for the next run."""
    path = folders.cache() / "downloads" / archive
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        (_download_wheel if archive.endswith(".whl") else _download_conda)(path)
    return path


def _download_wheel(path):
    name, version, python, _, platforms = path.stem.split("-")
    options = ["--no-deps", "--no-cache-dir", "--only-binary=:all:", f"--dest={path.parent}"]
    options += [f"--python-version={python[2:]}", f"--platform={platforms.split('.')[0]}"]
    pip = [sys.executable, "-m", "uv", "tool", "run", "pip"]
    subprocess.run([*pip, "download", *options, f"{name}=={version}"], check=True)


def _download_conda(path):
    import rattler

    url = f"{rattler.Channel('conda-forge').base_url}linux-64/{path.name}"
    partial = path.with_suffix(".partial")
    with requests.get(url, stream=True, timeout=180) as response, partial.open("wb") as file:
        response.raise_for_status()
        shutil.copyfileobj(response.raw, file)
    partial.rename(path)


def extract(archive, member, folder):
    """One file of a wheel."""
    with zipfile.ZipFile(archive) as wheel:
        return Path(wheel.extract(member, folder))
