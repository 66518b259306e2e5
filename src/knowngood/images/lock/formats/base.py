"""A dependency file, and the lists that reading one adds to."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from knowngood.images.lock.wanted import Computed, Wanted
from knowngood.system.errors import InputError, did_you_mean

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_PASSWORD = re.compile(r"https?://[^/\s]*@|\$\{\w+\}")


@dataclass
class File:
    path: Path
    shown: str  # the path from the code's folder
    text: str
    extras: Sequence[str] = ()

    def at(self, line: int) -> str:
        return f"{self.shown}:{line}"

    def where(self, *patterns: str) -> str:
        """The line of the last pattern, each looked for after the one before it."""
        position = 0
        for pattern in patterns:
            if found := re.compile(pattern, re.MULTILINE).search(self.text, position):
                position = found.start()
        return self.at(self.text.count("\n", 0, position) + 1)

    @cached_property
    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            where = self.at(int(line[1]) if line else self.text.count("\n") + 1)
            raise InputError(f"{where}: not valid TOML: {error}.") from None

    def check_extras(self, known: Collection[str]) -> None:
        for extra in self.extras:
            if canonicalize_name(extra) not in map(canonicalize_name, known):
                hint = did_you_mean(extra, known) or f" It has: {', '.join(known) or 'none'}."
                raise InputError(f'{self.shown} has no extra or group "{extra}".{hint}')


@dataclass
class Found(ABC):
    """All that the files read so far ask for."""

    root: Path
    packages: list[Wanted] = field(default_factory=list)
    constraints: list[Wanted] = field(default_factory=list)
    options: list[Wanted] = field(default_factory=list)
    conda: list[Wanted] = field(default_factory=list)
    computed: list[Computed] = field(default_factory=list)
    pythons: list[Wanted] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @abstractmethod
    def open(self, path: Path, extras: Sequence[str] = (), asker: str = "") -> File: ...

    @abstractmethod
    def include(self, path: Path, asker: str, *, constrains: bool = False) -> None:
        """Read a requirements file that another names."""

    @abstractmethod
    def project(self, folder: Path, extras: Sequence[str], asker: str) -> None:
        """Read what the Python project in that folder depends on."""

    def python(self, specifier: str, where: str) -> None:
        self.pythons.append(Wanted(f"python{specifier}", where))


class Format(ABC):
    @abstractmethod
    def detect(self, file: File) -> bool: ...

    @abstractmethod
    def read(self, file: File, found: Found) -> None: ...


def refuse_passwords(text: str, where: str) -> None:
    if _PASSWORD.search(text):
        raise InputError(
            f"{where}: a password or variable here would be written to the lock. "
            "Put credentials in ~/.netrc, which builds get as a secret."
        )


def key(name: str) -> str:
    """A pattern for the TOML line that sets this key."""
    return rf"""^[ \t]*["']?{re.escape(name)}["']?[ \t]*="""
