"""A pip requirements file, with the files it includes, as plain lists."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from knowngood.matrix.workload import Workload
from knowngood.system.errors import InputError
from knowngood.system.text import read_text

_LIMIT = 2_000_000
_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[\s=]*(.*)")
_LONG = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}
_INDEXES = ("--index-url", "--extra-index-url", "--find-links")
_IGNORED = ("--prefer-binary", "--require-hashes", "--use-feature")
_PASSWORD = re.compile(r"https?://[^/\s]*@|\$\{\w+\}")
_LOCAL = re.compile(r"[./~]|file:|[^;]*@\s*(file:|[./])|[^:;\s]*(/|\.whl$|\.tar\.gz$|\.zip$)")


@dataclass(frozen=True)
class Requirements:
    packages: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # such as the user's own extra index

    @cached_property
    def digest(self) -> str:
        """Comments, order and line ends change nothing."""
        lists = [sorted(self.packages), sorted(self.constraints), self.options]
        return hashlib.sha256(json.dumps(lists).encode()).hexdigest()


def of(workload: Workload, root: Path) -> Requirements:
    """What the workload asks for. `root` is its code's folder."""
    return read(root / workload.requirements) if workload.requirements else Requirements()


def read(path: Path) -> Requirements:
    reader = _Reader()
    reader.read(path, reader.packages)
    return Requirements(tuple(reader.packages), tuple(reader.constraints), tuple(reader.options))


@dataclass
class _Reader:
    packages: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    seen: set[Path] = field(default_factory=set)

    def read(self, path: Path, into: list[str]) -> None:
        if path.resolve() in self.seen:
            return
        self.seen.add(path.resolve())
        for number, line in _lines(read_text(path, _LIMIT)):
            where = f"{path}:{number}"
            if _PASSWORD.search(line):
                raise InputError(
                    f"{where}: a password or variable here would be written to the lock. "
                    "Put credentials in ~/.netrc, which builds get as a secret."
                )
            if option := _OPTION.fullmatch(line):
                self._option(_LONG.get(option[1], option[1]), option[2], path, where, into)
            else:
                into.append(_package(line, where))

    def _option(self, name: str, value: str, path: Path, where: str, into: list[str]) -> None:
        if name in ("--requirement", "--constraint"):
            self.read(path.parent / value, into if name == "--requirement" else self.constraints)
        elif name == "--editable":
            into.append(_package(value, where))
        elif name in _INDEXES and value.startswith(("http://", "https://")):
            self.options.append(f"{name} {value}")
        elif name in ("--pre", "--no-binary", "--only-binary", "--trusted-host"):
            self.options.append(f"{name} {value}".strip())
        elif name not in _IGNORED:
            raise InputError(f"{where}: `{name} {value}` cannot be locked. Remove it.")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    joined = ""
    for number, line in enumerate((text + "\n").split("\n"), 1):
        joined += re.sub(r"(^|\s)#.*", "", line)
        if joined.endswith("\\"):
            joined = joined[:-1]
            continue
        if joined.strip():
            yield number, joined.strip()
        joined = ""


def _package(line: str, where: str) -> str:
    if _LOCAL.match(line):
        raise InputError(
            f"{where}: `{line}` is a local path, which cannot be locked. The code is already in "
            "the image, in the working folder: list its dependencies instead, and set "
            "PYTHONPATH under workload.env if it lives in a folder such as src."
        )
    return re.sub(r"\s+--hash[=\s]\S+", "", line)
