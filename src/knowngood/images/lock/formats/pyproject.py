"""pyproject.toml: the standard tables, uv's sources, and Poetry's own tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from packaging.utils import canonicalize_name

from knowngood.images.lock.formats import tables
from knowngood.images.lock.formats.base import File, Format, Found, key
from knowngood.images.lock.formats.pip_lines import add_lines
from knowngood.images.lock.wanted import Wanted


class Pyproject(Format):
    def detect(self, file: File) -> bool:
        if file.path.suffix != ".toml":
            return False
        project = file.toml.get("project", {})
        if "dependencies" in project.get("dynamic", ()):
            return "dependencies" in _tool(file, "setuptools").get("dynamic", {})
        return bool(project or "dependency-groups" in file.toml) and (
            "dependencies" in project or not Poetry().detect(file)
        )

    def read(self, file: File, found: Found) -> None:
        project = file.toml.get("project", {})
        if python := project.get("requires-python"):
            found.python(python, file.where(key("requires-python")))
        file.check_extras([*_lists(file), *_dynamic_extras(file), *_poetry_groups(file)])
        lines = [(line, _where(file, "dependencies", line)) for line in _main(file)]
        chosen: set[str] = set()
        lines = list(self._expanded(file, lines, file.extras, chosen))
        add_lines(((_sourced(file, line), where) for line, where in lines), file.path.parent, found)
        dynamic = _tool(file, "setuptools").get("dynamic", {})
        listed = [dynamic.get("dependencies", {}), *map(_dynamic_extras(file).get, chosen)]
        for paths in (entry["file"] for entry in listed if entry):
            for path in [paths] if isinstance(paths, str) else paths:
                found.include(file.path.parent / path, file.where(re.escape(path)))
        _add_poetry_groups(file, found)
        _add_uv_settings(file, found)

    def _expanded(
        self, file: File, lines: Sequence[tuple[str, str]], extras: Sequence[str], chosen: set[str]
    ) -> Iterator[tuple[str, str]]:
        """With the extras and groups, which may name each other."""
        own = canonicalize_name(file.toml.get("project", {}).get("name", ""))
        for line, where in lines:
            parsed = Wanted(line, where).parsed
            if parsed and canonicalize_name(parsed.name) == own:
                yield from self._expanded(file, (), sorted(parsed.extras), chosen)
            else:
                yield line, where
        for extra in map(canonicalize_name, extras):
            if extra not in chosen:
                chosen.add(extra)
                items = _lists(file).get(extra, ())
                more = [(item, _where(file, extra, item)) for item in items if type(item) is str]
                groups = [item["include-group"] for item in items if type(item) is dict]
                yield from self._expanded(file, more, groups, chosen)


class Poetry(Format):
    def detect(self, file: File) -> bool:
        return file.path.suffix == ".toml" and "dependencies" in _tool(file, "poetry")

    def read(self, file: File, found: Found) -> None:
        poetry = _tool(file, "poetry")
        extras = {canonicalize_name(k): v for k, v in poetry.get("extras", {}).items()}
        file.check_extras([*extras, *_poetry_groups(file)])
        optional: set[str] = {
            canonicalize_name(name)
            for extra in file.extras
            for name in extras.get(canonicalize_name(extra), ())
        }
        _add_poetry(file, poetry["dependencies"], r"poetry\.dependencies", optional, found)
        _add_poetry_groups(file, found)


def _tool(file: File, name: str) -> Mapping[str, Any]:
    table: Mapping[str, Any] = file.toml.get("tool", {}).get(name, {})
    return table


def _main(file: File) -> Sequence[str]:
    lines: Sequence[str] = file.toml.get("project", {}).get("dependencies", ())
    return lines


def _lists(file: File) -> dict[str, list[Any]]:
    """Extras and groups. An extra and a group of one name both count."""
    lists: dict[str, list[Any]] = {}
    uv = _tool(file, "uv")
    for table in (
        file.toml.get("project", {}).get("optional-dependencies", {}),
        file.toml.get("dependency-groups", {}),
        {"dev": uv["dev-dependencies"]} if "dev-dependencies" in uv else {},
    ):
        for name, items in table.items():
            lists.setdefault(canonicalize_name(name), []).extend(items)
    return lists


def _dynamic_extras(file: File) -> dict[str, Any]:
    table = _tool(file, "setuptools").get("dynamic", {}).get("optional-dependencies", {})
    return {canonicalize_name(name): entry for name, entry in table.items()}


def _where(file: File, table: str, line: str) -> str:
    return file.where(key(table), rf"""["']{re.escape(line)}["']""")


def _sourced(file: File, line: str) -> str:
    """From where uv would take it. An index named for one package was chosen for a machine."""
    wanted = Wanted(line, "").parsed
    for name, given in _tool(file, "uv").get("sources", {}).items():
        source = given[0] if isinstance(given, list) else given
        if wanted and canonicalize_name(name) == canonicalize_name(wanted.name):
            if source.get("workspace"):
                source = {"path": _member(file, name)}
            if "index" not in source:
                own = {"extras": sorted(wanted.extras), "markers": str(wanted.marker or "")}
                return tables.line(name, {**source, **own})
    return line


def _member(file: File, name: str) -> str:
    folder = file.path.parent
    for pattern in _tool(file, "uv").get("workspace", {}).get("members", ()):
        for path in sorted(folder.glob(f"{pattern}/pyproject.toml")):
            if re.search(
                rf"""{key("name")}\s*["']{re.escape(name)}["']""".encode(), path.read_bytes(), re.M
            ):
                return str(path.parent.relative_to(folder))
    return name


def _add_uv_settings(file: File, found: Found) -> None:
    uv = _tool(file, "uv")
    for setting in ("constraint-dependencies", "override-dependencies"):
        lines = [(line, _where(file, setting, line)) for line in uv.get(setting, ())]
        add_lines(lines, file.path.parent, found, recorded=True, constrains=True)
    add_indexes(file, [each for each in uv.get("index", ()) if not each.get("explicit")], found)


def add_indexes(file: File, indexes: Sequence[Mapping[str, Any]], found: Found) -> None:
    urls = [index["url"] for index in indexes if "url" in index]
    lines = [
        (f"--extra-index-url {url}", file.where(re.escape(url)))
        for url in urls
        if not re.match(r"https?://pypi\.(python\.)?org\b", url)
    ]
    add_lines(lines, file.path.parent, found)


def _poetry_groups(file: File) -> dict[str, Mapping[str, Any]]:
    poetry = _tool(file, "poetry")
    groups = {name: each.get("dependencies", {}) for name, each in poetry.get("group", {}).items()}
    if "dev-dependencies" in poetry:
        groups["dev"] = {**poetry["dev-dependencies"], **groups.get("dev", {})}
    return {canonicalize_name(name): table for name, table in groups.items()}


def _add_poetry_groups(file: File, found: Found) -> None:
    for extra in file.extras:
        table = _poetry_groups(file).get(canonicalize_name(extra), {})
        _add_poetry(file, table, rf"{re.escape(extra)}[.-]dependencies", set(table), found)
    add_indexes(file, _tool(file, "poetry").get("source", ()), found)


def _add_poetry(
    file: File, table: Mapping[str, Any], heading: str, optional: set[str], found: Found
) -> None:
    """Of the optional ones, only those named."""
    for name, given in table.items():
        where = file.where(heading, key(name))
        if name == "python":
            found.python(tables.specifier(given), where)
            continue
        for each in given if isinstance(given, list) else [given]:
            is_optional = isinstance(each, dict) and each.get("optional")
            if not is_optional or {name, canonicalize_name(name)} & optional:
                add_lines([(tables.line(name, each), where)], file.path.parent, found)


def beside(file: File, found: Found) -> File:
    """The pyproject.toml that a lock file was made from."""
    project = found.open(file.path.with_name("pyproject.toml"), asker=file.shown)
    return replace(project, extras=file.extras)
