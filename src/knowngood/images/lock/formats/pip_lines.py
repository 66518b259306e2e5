"""pip's requirements files, and the lines of that form in other files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from knowngood.images.lock.formats.base import File, Format, Found, refuse_passwords
from knowngood.images.lock.wanted import Wanted
from knowngood.system.errors import InputError

_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[\s=]*(.*)")
_LONG = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}
_INDEXES = ("--index-url", "--extra-index-url", "--find-links")
_KEPT = ("--pre", "--no-binary", "--only-binary", "--trusted-host")
_IGNORED = (
    *("--prefer-binary", "--require-hashes", "--use-feature", "--use-deprecated", "--upgrade"),
    *("--no-build-isolation", "--no-cache-dir", "--index-strategy"),
)
# Bare addresses, and the old spellings that uv still takes.
_LOOSE = re.compile(r"[\w+]+://\S+|[\w.-]+\s*(\[.*\])?\s*(@|[<>]|[!~=]=)")
_ELSEWHERE = re.compile(r"([\w.-]+)\s*@\s*file:///\S*")
_LOCAL = re.compile(r"(?:[\w.-]+\s*@\s*)?(?:file:(?://)?)?([^\s\[;#]+)(?:#\S*)?(?:\[(.*)\])?")
_IS_LOCAL = re.compile(r"[./~]|file:|[^;]*@\s*(file:|[./])|[^:;\s]*(/|\.whl$|\.tar\.gz$|\.zip$)")
_FROZEN = re.compile(r"@ file:///|^nvidia-\S+-cu\d+==|^\s+# via\b|^pkg.resources==0", re.MULTILINE)
_FEWEST_IN_A_FREEZE = 15


class RequirementsFile(Format):
    def detect(self, file: File) -> bool:
        return file.path.suffix not in (".toml", ".py", ".cfg", ".lock") or "==" in file.text

    def read(self, file: File, found: Found, *, constrains: bool = False) -> None:
        file.check_extras(())
        lines = [(line, file.at(number)) for number, line in _lines(file.text)]
        plain = [line for line, _ in lines if not line.startswith("-") and "://" not in line]
        all_pinned = len(plain) >= _FEWEST_IN_A_FREEZE and all("==" in line for line in plain)
        recorded = all_pinned or bool(_FROZEN.search(file.text))
        add_lines(lines, file.path.parent, found, recorded=recorded, constrains=constrains)


def add_lines(
    lines: Iterable[tuple[str, str]],
    folder: Path,
    found: Found,
    *,
    recorded: bool = False,
    constrains: bool = False,
) -> None:
    """Each is a line and its place. Paths in them start from `folder`."""
    for line, where in lines:
        refuse_passwords(line, where)
        option = _OPTION.fullmatch(line)
        name, value = (_LONG.get(option[1], option[1]), option[2]) if option else ("", line)
        if name in ("--requirement", "--constraint"):
            path = folder / value.removeprefix("file:")
            found.include(path, where, constrains=constrains or name == "--constraint")
        elif name not in ("", "--editable"):
            _option(name, value, where, found)
        elif wanted := _package(
            Wanted(value, where, recorded=recorded, editable=bool(name)), folder, found
        ):
            (found.constraints if constrains else found.packages).append(wanted)


def _option(name: str, value: str, where: str, found: Found) -> None:
    if name in _KEPT or (name in _INDEXES and value.startswith(("http://", "https://"))):
        found.options.append(Wanted(f"{name} {value}".strip(), where))
    elif name not in _IGNORED:
        raise InputError(f"{where}: `{name} {value}` cannot be locked. Remove it.")


def _package(wanted: Wanted, folder: Path, found: Found) -> Wanted | None:
    line, where = wanted.text, wanted.where
    if elsewhere := _ELSEWHERE.fullmatch(line):
        found.notes.append(
            f"{where}: {elsewhere[1]} names a folder of another machine; taking it from the index."
        )
        return replace(wanted, text=elsewhere[1])
    if _IS_LOCAL.match(line) and (local := _LOCAL.fullmatch(line)):
        if local[1].endswith((".whl", ".tar.gz", ".zip")):
            raise InputError(
                f"{where}: `{line}` is a local file, which cannot be locked. Give its URL, or "
                "install it in a layer of your own."
            )
        found.project(folder / local[1], re.findall(r"[\w.-]+", local[2] or ""), where)
        return None
    line = re.sub(r"\s+--(hash|global-option|install-option|config-settings)[=\s]\S+", "", line)
    wanted = replace(wanted, text=line)
    if not wanted.parsed and not _LOOSE.match(line):
        hint = " pip pins with ==." if re.fullmatch(r"[\w.-]+\s*=\s*[\w.*]+", line) else ""
        raise InputError(f"{where}: `{line:.100}` is not a requirement, such as numpy>=1.26.{hint}")
    return wanted


def _lines(text: str) -> Iterator[tuple[int, str]]:
    joined, first = "", 0
    for number, line in enumerate((text + "\n").split("\n"), 1):
        first = first or number
        joined += re.sub(r"(^|\s)#.*", "", line)
        if joined.endswith("\\"):
            joined = joined[:-1]
            continue
        if joined.strip():
            yield first, joined.strip()
        joined, first = "", 0
