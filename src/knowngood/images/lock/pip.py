"""Python packages, solved for the image's Python rather than this one, as lines of the lock."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from knowngood.images.lock import uv
from knowngood.images.lock.uv import Described, MustBeBuilt, Package, Problem
from knowngood.system.errors import InputError

Describe = Callable[[str], Described]  # runs a source package's build backend, in a container

_PIN = re.compile(r"([\w.-]+)(?:\[.*?\])?==([^\s;]+)")
_BARE_URL = re.compile(r"[\w+]+://\S+")


class Solution(NamedTuple):
    lines: tuple[str, ...]  # to install
    from_source: tuple[str, ...]  # the names of those that have no wheel
    names: frozenset[str]  # all that is required, with what was there already


def versions(lines: Iterable[str]) -> dict[str, str]:
    return {pin[1]: pin[2] for pin in map(_PIN.match, lines) if pin}


def name_of(line: str) -> str:
    return re.split(r"[^\w.-]", line)[0]


def solve(
    problem: Problem,
    installed: Mapping[str, str],
    skip: Collection[str] = (),
    describe: Describe | None = None,
) -> Solution:
    """What is `installed` is kept if the requirements allow it."""
    known = {**problem.preferred, **installed}
    problem = replace(problem, preferred={name: v for name, v in known.items() if _parsed(v)})
    left_out = {*skip, *versions([*problem.provided, *problem.offered])}
    everything = _described(problem, describe)
    packages = [
        package
        for package in everything
        if package["name"] not in left_out and not _is_installed(package, installed)
    ]
    return Solution(
        tuple(map(_line, packages)),
        tuple(package["name"] for package in packages if not _has_wheel(package)),
        frozenset(package["name"] for package in everything),
    )


def exactly(name: str, version: str, python: str, glibc: str, options: Sequence[str]) -> Solution:
    """One package, and none that it requires."""
    spec = f"{name} @ {version}" if "://" in version else f"{name}=={version}"
    problem = Problem(python, glibc, [spec], options=options, alone=True)
    return solve(problem, {}, describe=lambda _: Described(name, "0"))


def sources(specs: Sequence[str], python: str, glibc: str) -> tuple[str, ...]:
    lines = []
    for package in _described(Problem(python, glibc, specs, alone=True), None):
        pin = f"{package['name']}=={package['version']}"
        if "sdist" not in package:
            raise InputError(f"{pin} has no source archive.")
        lines.append(f"{pin} {_hash(pin, package['sdist'])}")
    return tuple(lines)


def _described(problem: Problem, describe: Describe | None) -> list[Package]:
    """Solves again each time that the solver stops at a package which must be built."""
    asked: set[str] = set()
    while True:
        try:
            return uv.solve(problem)
        except MustBeBuilt as stop:
            bare = next(filter(None, map(_BARE_URL.match, problem.packages)), None)
            spec = bare[0] if bare else stop.spec
            if not (describe and spec) or spec in asked:
                raise InputError(f"Cannot tell what {spec or 'a package'} requires.") from None
        asked.add(spec)
        found = describe(spec)
        named = [
            f"{found.name} @ {p}" if bare and p == bare.string else p for p in problem.packages
        ]
        problem = replace(problem, packages=named, described=(*problem.described, found))


def _parsed(version: str) -> Version | None:
    try:
        return Version(version)
    except InvalidVersion:
        return None


def _is_installed(package: Package, installed: Mapping[str, str]) -> bool:
    present = _parsed(installed.get(package["name"], ""))
    direct = "vcs" in package or "archive" in package
    return not direct and present is not None and present == _parsed(package.get("version", ""))


def _has_wheel(package: Package) -> bool:
    return "wheels" in package or package.get("archive", {}).get("url", "").endswith(".whl")


def _line(package: Package) -> str:
    name = package["name"]
    if origin := package.get("vcs") or package.get("archive"):
        inner = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        if "vcs" in package:
            return f"{name} @ git+{origin['url']}@{origin['commit-id']}{inner}"
        return f"{name} @ {origin['url']}{inner} --hash=sha256:{_hash(name, origin)}"
    pin = f"{name}=={package['version']}"
    files = package.get("wheels") or [package["sdist"]]
    return pin + "".join(sorted({f" --hash=sha256:{_hash(pin, file)}" for file in files}))


def _hash(pin: str, file: Package) -> str:
    if "sha256" not in file.get("hashes", {}):
        raise InputError(f"The index gives no sha256 for {pin}, so it cannot be locked.")
    return str(file["hashes"]["sha256"])
