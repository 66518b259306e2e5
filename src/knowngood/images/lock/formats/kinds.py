"""Which kind a file is, and which of a folder's files says most about its dependencies."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from knowngood.images.lock.formats.base import File, Format, Found
from knowngood.images.lock.formats.conda_files import CondaList, EnvironmentFile
from knowngood.images.lock.formats.lock_files import Pipfile, PipfileLock, PoetryLock, UvLock
from knowngood.images.lock.formats.pip_lines import RequirementsFile
from knowngood.images.lock.formats.pyproject import Poetry, Pyproject
from knowngood.images.lock.formats.setuptools_files import SetupCfg, SetupPy
from knowngood.images.lock.wanted import Requirements, Wanted
from knowngood.system.errors import InputError
from knowngood.system.text import read_text

_LIMIT = 20_000_000
_PROJECTS: tuple[Format, ...] = (Pyproject(), Poetry(), SetupCfg(), SetupPy())
_KINDS = (
    *(UvLock(), PoetryLock(), PipfileLock(), Pipfile()),
    *_PROJECTS,
    *(EnvironmentFile(), CondaList(), RequirementsFile()),
)
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_BEST_FIRST = (
    *("uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt", "environment.y*ml"),
    *("pyproject.toml", "Pipfile", "setup.cfg", "setup.py", "[Rr]equirement*.txt"),
    *("requirements.in", "requirements/*.txt", "*env*.y*ml", "conda*.y*ml", "spec-file.txt"),
)
_NOT_FOR_TRAINING = re.compile(r"(?<![a-z])(dev|tests?|docs?|lint|ci|build)(?![a-z])")


@dataclass
class Reading(Found):
    seen: set[tuple[object, ...]] = field(default_factory=set)

    def file(self, path: Path, extras: Sequence[str]) -> None:
        if path.is_dir() or path.name in _PROJECT_FILES:
            self._project(path, extras)
        elif self._is_new(path, False, *extras):
            file = self.open(path, extras)
            if not self._read(file, _KINDS):
                raise InputError(f"{file.shown} is no kind of dependency file that is known.")

    def open(self, path: Path, extras: Sequence[str] = (), asker: str = "") -> File:
        try:
            text = read_text(path, _LIMIT)
        except InputError as error:
            raise InputError(f"{asker}: {error}" if asker else str(error)) from None
        return File(path, os.path.relpath(path, self.root), text, extras)

    def include(self, path: Path, asker: str, *, constrains: bool = False) -> None:
        if self._is_new(path, constrains):
            RequirementsFile().read(self.open(path, asker=asker), self, constrains=constrains)

    def project(self, folder: Path, extras: Sequence[str], asker: str) -> None:
        shown = os.path.relpath(folder, self.root)
        if not any((folder / name).is_file() for name in _PROJECT_FILES):
            self.notes.append(f"{asker}: left out {shown}, where there is no Python project.")
            return
        self.notes.append(
            f"{asker}: locking what {shown} depends on. To install it as well, put "
            f"`pip install -e {os.path.join('.', shown).removesuffix('/.')}` under workload.build."
        )
        self._project(folder, extras)

    def build_tools(self, folder: Path) -> None:
        """What `pip install` of the project there would fetch, had it a network."""
        path = folder / "pyproject.toml"
        file = self.open(path) if path.is_file() else File(path, "workload.build", "")
        named = file.toml.get("build-system", {}).get("requires", ())
        for text in (*named, *["editables"] * ("hatchling" in str(named)), "setuptools", "wheel"):
            # It is built against the image's own NumPy, whatever it would choose.
            text = "numpy" if re.match(r"(oldest-supported-)?numpy\b", text) else text
            self.packages.append(Wanted(text, file.where(r"^\[build-system")))

    def result(self) -> Requirements:
        exact = [each for each in self.pythons if "==" in each.text]
        return Requirements(
            *(tuple(self.packages), tuple(self.constraints), tuple(self.options)),
            *(tuple(self.conda), tuple(self.computed)),
            python=next(iter(exact or self.pythons), None),
            notes=tuple(self.notes),
        )

    def _project(self, path: Path, extras: Sequence[str]) -> None:
        """A project's three files are one description, of which any may hold the list."""
        if not path.is_dir():
            self.open(path)
        folder = path if path.is_dir() else path.parent
        if not self._is_new(folder, *extras):
            return
        paths = [folder / name for name in _PROJECT_FILES if (folder / name).is_file()]
        if not any(self._read(self.open(each, extras), _PROJECTS) for each in paths):
            shown = os.path.relpath(path, self.root)
            raise InputError(f"{shown} lists no dependencies. Name the file that does.")

    def _read(self, file: File, kinds: Sequence[Format]) -> bool:
        try:
            kind = next((kind for kind in kinds if kind.detect(file)), None)
            if kind:
                kind.read(file, self)
        except (AttributeError, KeyError, TypeError, IndexError, RecursionError) as error:
            raise InputError(
                f"{file.shown}: an entry is not of the form that such a file has ({error})."
            ) from error
        return kind is not None

    def _is_new(self, path: Path, *how: object) -> bool:
        """A file may be read once for its packages and once as constraints."""
        known = len(self.seen)
        self.seen.add((path.resolve(), *how))
        return len(self.seen) > known


def find(root: Path) -> list[str]:
    """The file that says most about what the project needs, as workload.requirements takes it.

    One that cannot be read is given only if no other can, so that its error is shown.
    """
    broken = []
    for pattern in _BEST_FIRST:
        for path in sorted(root.glob(pattern), key=lambda path: (len(path.name), path)):
            name, reading = path.relative_to(root).as_posix(), Reading(root)
            if not path.is_file() or _NOT_FOR_TRAINING.search(name):
                continue
            try:
                reading.file(path, ())
            except InputError as error:
                broken += [name] * bool(re.match(r"\S+:\d+: ", str(error)) and pattern[0] != "*")
                continue
            found = [each.where for each in (*reading.packages, *reading.conda)]
            found += [each.where for each in reading.computed]
            if found:
                is_elsewhere = path.name in _PROJECT_FILES and len(reading.seen) == 1
                return [found[0].rpartition(":")[0] if is_elsewhere else name]
    return broken[:1]
