"""Python packages, solved with uv for the image's Python rather than this one."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uv
from packaging.version import InvalidVersion, Version

from knowngood.system import mirrors
from knowngood.system.errors import HostError, InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_NETWORK = re.compile(r"error sending request|Request failed after|HTTP status server error")
UV_NAMES = {
    "PIP_INDEX_URL": "UV_DEFAULT_INDEX",
    "PIP_EXTRA_INDEX_URL": "UV_INDEX",
    "PIP_TRUSTED_HOST": "UV_INSECURE_HOST",
}


@dataclass(frozen=True)
class Requirements:
    packages: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


Package = dict[str, Any]  # an entry of pylock.toml


@dataclass(frozen=True)
class Environment:
    """What is in the image already."""

    python: str
    glibc: str
    installed: Mapping[str, str]  # kept if the requirements allow it
    provided: tuple[str, ...]  # NAME==VERSION of the framework, which nothing may replace


def versions(lines: Iterable[str]) -> dict[str, str]:
    pins = (line.split()[0].partition("==") for line in lines)
    return {name: version for name, _, version in pins if version}


def solve(
    wanted: Requirements,
    environment: Environment,
    preferred: Mapping[str, str],
    skip: Sequence[str],
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines to install, and the names of those that must be built from source."""
    left_out = {*skip, *versions(environment.provided)}
    packages = [
        package
        for package in _compile(wanted, environment, {**preferred, **environment.installed})
        if package["name"] not in left_out and not _is_installed(package, environment)
    ]
    unbuilt = [package["name"] for package in packages if not _has_wheel(package)]
    return tuple(map(_line, packages)), tuple(unbuilt)


def exactly(
    name: str, version: str, python: str, glibc: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """As `solve`, for one package and none that it requires."""
    wanted = Requirements((f"{name} @ {version}" if "://" in version else f"{name}=={version}",))
    (package,) = _compile(wanted, Environment(python, glibc, {}, ()), {}, "--no-deps")
    return (_line(package),), () if _has_wheel(package) else (name,)


def sources(specs: Sequence[str], environment: Environment) -> tuple[str, ...]:
    bare = Environment(environment.python, environment.glibc, {}, ())
    lines = []
    for package in _compile(Requirements(tuple(specs)), bare, {}, "--no-deps"):
        pin = f"{package['name']}=={package['version']}"
        if "sdist" not in package:
            raise InputError(f"{pin} has no source archive.")
        lines.append(f"{pin} {_hash(pin, package['sdist'])}")
    return tuple(lines)


def _compile(
    wanted: Requirements, environment: Environment, preferred: Mapping[str, str], *flags: str
) -> list[Package]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stand_ins = [_stand_in(folder, pin) for pin in environment.provided]
        lines = [*wanted.options, *wanted.packages, *stand_ins]
        (folder / "requirements.txt").write_text("\n".join(lines), "utf-8")
        (folder / "constraints.txt").write_text("\n".join(wanted.constraints), "utf-8")
        (folder / "pylock.toml").write_text(_preferences(preferred), "utf-8")
        command = [
            *(uv.find_uv_bin(), "pip", "compile", "requirements.txt", "-c", "constraints.txt"),
            *("-o", "pylock.toml", "--quiet", "--no-config", "--color=never", *flags),
            *("--python", sys.executable, "--python-version", environment.python),
            f"--python-platform=x86_64-manylinux_{environment.glibc.replace('.', '_')}",
            "--index-strategy=unsafe-best-match",  # as pip chooses between indexes
            *(["--prerelease=allow"] if "--pre" in wanted.options else []),
        ]
        done = subprocess.run(
            command, cwd=folder, env=_variables(folder), capture_output=True, text=True
        )
        if done.returncode:
            raise _failure(done.stderr, environment)
        packages: list[Package] = tomllib.loads((folder / "pylock.toml").read_text("utf-8")).get(
            "packages", []
        )
        return packages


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


def _failure(output: str, environment: Environment) -> Exception:
    detail = "\n".join(output.strip().splitlines()[-25:])
    if _NETWORK.search(output):
        return HostError(f"Cannot reach the Python package index:\n{detail}")
    fixed = "".join(f", with {pin}" for pin in environment.provided)
    return InputError(
        f"These requirements cannot be installed on Python {environment.python}{fixed}:\n{detail}"
    )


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


def _preferences(preferred: Mapping[str, str]) -> str:
    """uv keeps the versions it finds in its output file."""
    entries = [
        f'[[packages]]\nname = "{name}"\nversion = "{version}"\n'
        for name, version in preferred.items()
        if _parsed(version)
    ]
    return "\n".join(
        ['lock-version = "1.0"\ncreated-by = "knowngood"\n', *(entries or ["packages = []"])]
    )


def _parsed(version: str) -> Version | None:
    try:
        return Version(version)
    except InvalidVersion:
        return None


def _is_installed(package: Package, environment: Environment) -> bool:
    present = _parsed(environment.installed.get(package["name"], ""))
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
