"""Adds to the catalogue what the publishers' indexes list: `python -m scripts.refresh_catalogue`.

Nothing is removed, since a mirror may hold only part of an index, and no default release moves.
Without PyTorch's own index the rest is still refreshed, and the exit code is 3.
"""

import json
import os
import re
import sys
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import requests
from packaging.version import Version
from pip._internal.models.index import PyPI

from knowngood.cuda import catalogue
from knowngood.cuda.catalogue import CONDA, PYPI, PYTORCH
from knowngood.cuda.compat import tables
from knowngood.images.lock import conda, pip, uv
from knowngood.system import mirrors
from knowngood.system.errors import InputError

FILE = catalogue.DATA / "listed.json"
PACKAGES = {"torch": "torch", "jax": "jaxlib", "tensorflow": "tensorflow"}
OLDEST = {"torch": "1.4", "jax": "0.4.18", "tensorflow": "1.15"}
# From these on, a wheel's requirements name its CUDA. For older ones see documented.json.
NAMES_ITS_CUDA = {"torch": "1.13", "jax": "0.4.26", "tensorflow": "2.15"}
WITH_CUDA = {"torch": [""], "jax": ["[cuda12]", "[cuda13]"], "tensorflow": ["[and-cuda]"]}
LIBRARIES = "cuda-toolkit[cublas,cudart,cufft,cupti,cusolver,cusparse,nvjitlink,nvrtc]"
SAME_TIME = timedelta(days=2)  # within which a companion follows its torch
_WHEEL = re.compile(
    r"\w+-(\d[\d.]*)-(?:\d+-)?(?:cp3(\d+)|py3)-\w+-[\w.]*linux\w*_x86_64[\w.]*\.whl"
)
_VARIANT = re.compile(r"torch-([\d.]+)\+(cpu|cu\d+)-cp3\d+-\w+-[\w.]*linux\w*_x86_64")


def files_on_pypi(package: str) -> list[dict[str, Any]]:
    index = mirrors.settings(os.environ, Path.home()).get("PIP_INDEX_URL")
    url = f"{(index or PyPI.simple_url).rstrip('/')}/{package}/"
    reply = requests.get(url, headers={"Accept": "application/vnd.pypi.simple.v1+json"}, timeout=60)
    reply.raise_for_status()
    return list(reply.json()["files"])


def on_pypi(package: str) -> dict[str, tuple[date, str]]:
    """Each final release with Linux wheels: its first day, and its Pythons."""
    days, minors = defaultdict(list), defaultdict(set)
    for file in files_on_pypi(package):
        if (wheel := _WHEEL.fullmatch(file["filename"])) and not file.get("yanked"):
            days[wheel[1]].append(date.fromisoformat(file["upload-time"][:10]))
            minors[wheel[1]].add(f"3.{wheel[2] or 0}")
    return {release: (min(days[release]), _pythons(minors[release])) for release in days}


def on_pytorch(index: str) -> dict[str, set[str]]:
    """Each release's CUDA versions. The index has a folder for each, laid out as PyPI is."""
    top = requests.get(f"{index}/", timeout=60)
    top.raise_for_status()
    found = defaultdict(set)
    for variant in sorted(set(re.findall(r"""href=["'][^"']*?\b(cpu|cu\d+)/?["']""", top.text))):
        page = unquote(requests.get(f"{index}/{variant}/torch/", timeout=60).text)
        for release, tag in _VARIANT.findall(page):
            found[release].add(tag if tag == "cpu" else f"{tag[2:-1]}.{tag[-1]}")
    return found


def on_conda_forge() -> dict[tuple[str, str], set[str]]:
    """The Pythons of each release and CUDA version of PyTorch."""
    found = defaultdict(set)
    for record in conda.records(["pytorch"]):
        cpu = "cpu_generic_?" if Version(str(record.version)).major > 1 else "cpu_"
        if build := re.match(rf"(?:{cpu}|cuda(\d+)(\d)\w*?)py3(\d+)", str(record.build)):
            place = f"{build[1]}.{build[2]}" if build[1] else "cpu"
            found[str(record.version), place].add(f"3.{build[3]}")
    return found


def cudas_on_pypi(framework: str, release: str, python: str) -> set[str]:
    """The CUDA that a wheel brings, and each earlier one that its requirements also admit."""
    found: set[str] = set()
    for extra in WITH_CUDA[framework]:
        wanted = f"{framework}{extra}=={release}"
        newest = _runtime(python, wanted)
        earlier = [
            name
            for name, toolkit in tables.toolkits().items()
            if newest
            and toolkit.released
            and Version(newest) > Version(name) >= Version(newest[:2])
        ]
        oldest = next((n for n in earlier if _runtime(python, wanted, f"{LIBRARIES}=={n}.*")), None)
        found |= {newest, *(earlier[earlier.index(oldest) :] if oldest else ())} - {None}
    return found


def _runtime(python: str, *specs: str) -> str | None:
    try:
        lines = pip.solve(uv.Problem(python, "2.28", specs), {}).lines
    except InputError:
        return None
    runtimes = [v for name, v in pip.versions(lines).items() if "nvidia-cuda-runtime" in name]
    return ".".join(runtimes[0].split(".")[:2]) if runtimes else None


def add_from_pypi(framework: str, releases: dict) -> None:
    for release, (day, pythons) in on_pypi(PACKAGES[framework]).items():
        if Version(release) < Version(OLDEST[framework]):
            continue
        entry = releases.setdefault(release, {"day": day.isoformat()})
        entry["pythons"] = pythons
        if entry.get(PYPI, "cpu") == "cpu" and Version(release) >= Version(
            NAMES_ITS_CUDA[framework]
        ):
            print(framework, release, file=sys.stderr)
            _add(entry, PYPI, cudas_on_pypi(framework, release, pythons.split()[0]))
        _add(entry, PYPI, {"cpu"})


def add_companions(releases: dict) -> None:
    """Each comes out with its torch. One that has stopped doing so serves the later ones too."""
    for name in ("torchvision", "torchaudio"):
        days = {version: day for version, (day, _) in on_pypi(name).items()}
        for entry in releases.values():
            last = date.fromisoformat(entry["day"]) + SAME_TIME
            newest = max((version for version in days if days[version] <= last), key=Version)
            entry.setdefault("companions", {})[name] = newest


def add_from_conda_forge(releases: dict) -> None:
    for (release, place), pythons in sorted(on_conda_forge().items()):
        if entry := releases.get(release):
            _add(entry, CONDA, {place})
            key = f"{CONDA} {place}"
            entry[key] = _pythons({*pythons, *entry.get(key, "").split()})


def add_from_pytorch(releases: dict, index: str) -> None:
    for release, places in on_pytorch(index).items():
        if release in releases:
            _add(releases[release], PYTORCH, places)


def add_defaults(document: dict) -> None:
    """A CUDA version that is new gets the newest release that has a build for it."""
    for framework, section in document.items():
        for build in catalogue.builds(framework):
            section["defaults"].setdefault(build.cuda or "cpu", build.release)


def _add(entry: dict, source: str, places: set[str]) -> None:
    known = {*places, *entry.get(source, "").split()}
    entry[source] = " ".join(sorted(known, key=lambda p: Version("0" if p == "cpu" else p)))


def _pythons(minors: set[str]) -> str:
    return " ".join(sorted((m for m in minors if Version(m) >= Version("3.6")), key=Version))


def save(document: dict) -> None:
    """One release a line, so that a diff shows what is new."""
    sections = []
    for framework, section in sorted(document.items()):
        releases = sorted(section["releases"].items(), key=lambda item: Version(item[0]))
        rows = ",\n".join(f'    "{release}": {json.dumps(entry)}' for release, entry in releases)
        defaults = json.dumps(section["defaults"])
        sections.append(
            f'  "{framework}": {{"defaults": {defaults}, "releases": {{\n{rows}\n  }}}}'
        )
    FILE.write_text("{\n" + ",\n".join(sections) + "\n}\n")


def main() -> int:
    document, code = json.loads(FILE.read_text()), 0
    for framework, section in document.items():
        add_from_pypi(framework, section["releases"])
    torch = document["torch"]["releases"]
    add_companions(torch)
    add_from_conda_forge(torch)
    try:
        add_from_pytorch(torch, mirrors.torch_index())
    except requests.RequestException as error:
        print(f"PyTorch's index was not read: {type(error).__name__}.", file=sys.stderr)
        code = 3
    save(document)  # which the catalogue then reads
    add_defaults(document)
    save(document)
    return code


if __name__ == "__main__":
    sys.exit(main())
