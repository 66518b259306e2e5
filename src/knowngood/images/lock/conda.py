"""Conda packages, solved against conda-forge with rattler."""

import asyncio
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

import rattler
from packaging.utils import canonicalize_name
from rattler.exceptions import GatewayError, InvalidMatchSpecError, SolverError

from knowngood.system import console, mirrors
from knowngood.system.errors import HostError, InputError

CHANNEL = "conda-forge"

Packages = Mapping[str, str]  # a package's name to its line in the lock


def installed(lines: Iterable[str]) -> dict[str, str]:
    """What is there after these lines of the lock, in order."""
    packages: dict[str, str] = {}
    for line in lines:
        if line.startswith("- "):
            packages.pop(line[2:], None)
        else:
            packages[_parts(line)[0]] = line
    return packages


_NEEDS_PYTHON = re.compile(r"python(?![\w-])")


def difference(before: Packages, after: Packages) -> tuple[str, ...]:
    added = [line for name, line in sorted(after.items()) if before.get(name) != line]
    return (*added, *(f"- {name}" for name in sorted(before) if name not in after))


def merged(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    """Two differences as one."""
    return tuple({name_of(line): line for line in (*first, *second)}.values())


def versions(lines: Iterable[str]) -> dict[str, str]:
    return {name: _parts(line)[1] for name, line in installed(lines).items()}


def removed(lines: Iterable[str]) -> list[str]:
    return [canonicalize_name(line[2:]) for line in lines if line.startswith("- ")]


def python_version(lines: Iterable[str]) -> str:
    packages = installed(lines)
    if "python" not in packages:
        raise InputError(
            "A layer with pip packages must be built `from: interpreter`, or above it."
        )
    return _parts(packages["python"])[1]


def python_packages(lines: Iterable[str]) -> dict[str, str]:
    """The versions of those that pip would also see."""
    return {
        canonicalize_name(name): version
        for name, version, build in map(_parts, installed(lines).values())
        if re.search(r"(^|_)py", build)
    }


def records(names: Iterable[str]) -> list[rattler.RepoDataRecord]:
    """Every build that the channel has of these packages."""
    try:
        parts = asyncio.run(_gateway().query(*_places(), list(names), recursive=False))
    except GatewayError as error:
        raise HostError(f"Cannot read {CHANNEL}'s index: {error}") from None
    return [record for part in parts for record in part]


def without_python(names: Sequence[str]) -> set[str]:
    """Those that the channel has as programs or libraries. On PyPI, such a name is anybody's."""
    found = records(names)
    known = {record.name.normalized for record in found}
    python = {record.name.normalized for record in found if _is_python(record)}
    return {name for name in names if name.lower() in known - python}


def _is_python(record: rattler.RepoDataRecord) -> bool:
    """A library may need Python for its tools, without being built for one."""
    is_built_for_one = record.subdir == "noarch" or re.search(r"py", str(record.build))
    return bool(is_built_for_one) and any(map(_NEEDS_PYTHON.match, record.depends))


def solve(
    specs: Sequence[str], present: Packages, cuda: str, glibc: str, as_of: str = ""
) -> dict[str, str]:
    """All that the environment will hold. What is `present` stays where it can.

    Python and the framework are today's builds, which the packages of `as_of` may not fit. Then
    the day moves on, a year at a time.
    """
    day = datetime.fromisoformat(f"{as_of}T23:59:59+00:00") if as_of else None
    try:
        records = asyncio.run(_solve([_spec(text) for text in specs], present, cuda, glibc, day))
    except SolverError as error:
        if day and day < datetime.now(timezone.utc):
            later = (day + timedelta(days=365)).date().isoformat()
            solved = solve(specs, present, cuda, glibc, later)
            console.say(f"No conda packages as of {as_of} fit this cell, so later ones are taken.")
            return solved
        lines = str(error).strip().splitlines()
        detail = "\n".join(line[:200] for line in lines[:20])
        raise InputError(f"These conda packages cannot be installed: {detail}") from None
    except GatewayError as error:
        raise HostError(f"Cannot read {CHANNEL}'s index: {error}") from None
    for record in records:
        if not record.sha256:
            raise InputError(
                f"{CHANNEL} gives no sha256 for {record.file_name}. Ask for a newer one."
            )
    return {record.name.normalized: _line(record) for record in records}


async def _solve(
    specs: Sequence[rattler.MatchSpec],
    present: Packages,
    cuda: str,
    glibc: str,
    day: datetime | None,
) -> list[rattler.RepoDataRecord]:
    channels, platforms = _places()
    known = await _gateway().query(channels, platforms, list(present), recursive=False)
    lines = set(present.values())
    kept = [record for part in known for record in part if _line(record) in lines]
    for record in kept if day else ():
        record.timestamp = record.indexed_timestamp = day  # so that the day keeps what is there
    host = {"__unix": "0", "__linux": "4.18", "__glibc": glibc} | ({"__cuda": cuda} if cuda else {})
    return await rattler.solve(
        channels,
        specs,
        gateway=_gateway(),
        platforms=platforms,
        exclude_newer=day,
        timestamp_policy="allow-missing",
        locked_packages=kept,
        constraints=[f"{name} {cuda}.*" for name in ("cuda-version", "cudatoolkit") if cuda],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in host.items()
        ],
    )


def exactly(name: str, version: str, build: str) -> str:
    """The line for one package, with no regard to what it requires."""
    for record in records([name]):
        if (str(record.version), str(record.build)) == (version, build):
            return _line(record)
    raise HostError(f"{CHANNEL} no longer has {name} {version} ({build}).")


def name_of(line: str) -> str:
    return line[2:] if line.startswith("- ") else _parts(line)[0]


def channel_url() -> str:
    """Where this machine gets conda-forge's packages."""
    return str(_places()[0][0].base_url).rstrip("/")


def _places() -> tuple[list[rattler.Channel], list[rattler.Subdir]]:
    alias = {**mirrors.settings(os.environ, Path.home()), **os.environ}.get("CONDA_CHANNEL_ALIAS")
    config = rattler.ChannelConfig(alias.rstrip("/") + "/") if alias else None
    return [rattler.Channel(CHANNEL, config)], [
        rattler.Subdir("linux-64"),
        rattler.Subdir("noarch"),
    ]


@cache
def _gateway() -> rattler.Gateway:
    return rattler.Gateway()


def _spec(text: str) -> rattler.MatchSpec:
    text = text.removeprefix(f"{CHANNEL}::")
    if "::" in text or "/" in text:
        raise InputError(f'conda package "{text}": only the {CHANNEL} channel can be locked.')
    try:
        return rattler.MatchSpec(text)
    except InvalidMatchSpecError as error:
        raise InputError(f'"{text}" is not a conda package, such as numpy=1.26: {error}') from None


def _line(record: rattler.RepoDataRecord) -> str:
    return f"{record.subdir}/{record.file_name} {(record.sha256 or b'').hex()}"


def _parts(line: str) -> tuple[str, str, str]:
    name, version, build = line.split()[0].partition("/")[2].rsplit("-", 2)
    return name, version, build
