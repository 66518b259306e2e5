"""Other tools' locks, and Pipfile. A lock gives versions to what its project asks for."""

import json
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from packaging.utils import canonicalize_name

from knowngood.images.lock.formats import tables
from knowngood.images.lock.formats.base import File, Format, Found, key
from knowngood.images.lock.formats.pip_lines import add_lines
from knowngood.images.lock.formats.pyproject import Poetry, Pyproject, add_indexes, beside
from knowngood.system.errors import InputError

Package = Mapping[str, Any]
_UV_GIT = re.compile(r"([^?#]+)(?:.*subdirectory=([^&#]+))?.*#(\w+)")


class _ProjectLock(Format):
    def read(self, file: File, found: Found) -> None:
        start, project = len(found.packages), beside(file, found)
        (Pyproject() if Pyproject().detect(project) else Poetry()).read(project, found)
        by_name = defaultdict(list)
        for package in file.toml.get("package", ()):
            by_name[canonicalize_name(package["name"])].append(package)
        for name, packages in by_name.items():
            where = file.where(rf'^name = "{re.escape(packages[0]["name"])}"')
            if url := self.url(name, packages[0]):
                asked = [n for n, each in enumerate(found.packages) if each.name == name]
                for index in (n for n in asked if n >= start):
                    found.packages[index] = replace(found.packages[index], text=url, where=where)
                lines = [] if asked else [(url, where)]
            else:
                lines = [(line, where) for line in self._pins(name, packages)]
            add_lines(lines, file.path.parent, found, recorded=True, constrains=True)

    def _pins(self, name: str, packages: list[Package]) -> Iterator[str]:
        """A lock for many Pythons and systems may hold several versions of a package."""
        listed = [package for package in packages if self.is_from_index(package)]
        if len({package["version"].partition("+")[0] for package in listed}) == 1:
            yield f"{name}=={listed[0]['version'].partition('+')[0]}"
            return
        for package in listed:
            if marker := self.marker(package):
                yield f"{name}=={package['version']} ; {marker}"

    @abstractmethod
    def url(self, name: str, package: Package) -> str:
        """A line for pip, if the package comes from git or an address."""

    @abstractmethod
    def is_from_index(self, package: Package) -> bool: ...

    @abstractmethod
    def marker(self, package: Package) -> str:
        """Where this version, of several, applies."""


class UvLock(_ProjectLock):
    def detect(self, file: File) -> bool:
        return file.path.name == "uv.lock"

    def url(self, name: str, package: Package) -> str:
        source = package.get("source", {})
        if git := _UV_GIT.fullmatch(source.get("git", "")):
            return tables.line(name, {"git": git[1], "rev": git[3], "subdirectory": git[2]})
        return tables.line(name, source) if "url" in source else ""

    def is_from_index(self, package: Package) -> bool:
        return "registry" in package.get("source", {})

    def marker(self, package: Package) -> str:
        forks = package.get("resolution-markers", ())
        plain = {re.sub(r"( and )?extra [!=]= '[^']*'", "", fork) for fork in forks}
        return " or ".join(f"({fork})" for fork in sorted(plain) if fork)


class PoetryLock(_ProjectLock):
    def detect(self, file: File) -> bool:
        return file.path.name == "poetry.lock"

    def url(self, name: str, package: Package) -> str:
        source = package.get("source", {})
        if source.get("type") == "git":
            commit = source.get("resolved_reference") or source["reference"]
            inner = source.get("subdirectory")
            return tables.line(name, {"git": source["url"], "rev": commit, "subdirectory": inner})
        return tables.line(name, {"url": source["url"]}) if source.get("type") == "url" else ""

    def is_from_index(self, package: Package) -> bool:
        return bool(package.get("source", {}).get("type", "legacy") == "legacy")

    def marker(self, package: Package) -> str:
        marker = package.get("markers", "")
        return str(marker.get("main", "") if isinstance(marker, dict) else marker)


class Pipfile(Format):
    def detect(self, file: File) -> bool:
        return file.path.name == "Pipfile"

    def read(self, file: File, found: Found) -> None:
        groups = {name.removesuffix("-packages"): name for name in file.toml}
        file.check_extras(groups.keys() - {"source", "requires", "packages", "pipenv", "scripts"})
        for table in ("packages", *(groups[extra] for extra in file.extras)):
            lines = [
                (tables.line(name, given), file.where(rf"^\[{table}\]", key(name)))
                for name, given in file.toml.get(table, {}).items()
            ]
            add_lines(lines, file.path.parent, found)
        _add_python(file, file.toml.get("requires", {}), found)
        add_indexes(file, file.toml.get("source", ()), found)


class PipfileLock(Format):
    def detect(self, file: File) -> bool:
        return file.path.name == "Pipfile.lock"

    def read(self, file: File, found: Found) -> None:
        try:
            document = json.loads(file.text)
        except json.JSONDecodeError as error:
            raise InputError(f"{file.at(error.lineno)}: not valid JSON: {error.msg}.") from None
        groups = {"dev" if name == "develop" else name: name for name in document}
        file.check_extras(groups.keys() - {"_meta", "default"})
        for table in ("default", *(groups[extra] for extra in file.extras)):
            lines = [
                (tables.line(name, given), file.where(f'"{table}":', f'"{re.escape(name)}":'))
                for name, given in document[table].items()
            ]
            add_lines(lines, file.path.parent, found, recorded=True)
        _add_python(file, document["_meta"].get("requires", {}), found)
        add_indexes(file, document["_meta"].get("sources", ()), found)


def _add_python(file: File, requires: Mapping[str, str], found: Found) -> None:
    if version := requires.get("python_full_version") or requires.get("python_version"):
        whole = version if version.count(".") > 1 else f"{version}.*"
        found.python(f"=={whole}", file.where(r"python_(full_)?version\W+\d"))
