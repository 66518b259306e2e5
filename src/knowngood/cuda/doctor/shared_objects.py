"""Reading one installed library. One that is missing or damaged holds nothing."""

import os
import struct
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from knowngood.cuda.inspection import binary, coverage, elf
from knowngood.cuda.inspection.window import DamagedError, Window

_T = TypeVar("_T")
_SYMBOL = struct.Struct("<IBxH16x")  # its name, its binding and its section
_GLOBAL = 1


def _with_elf(path: Path, reader: Callable[[elf.Elf], _T], nothing: _T) -> _T:
    try:
        with path.open("rb") as file:
            data = Window(file, 0, os.fstat(file.fileno()).st_size)
            found = elf.Elf.open(data) if data.peek(0, 4) == elf.MAGIC else None
            return reader(found) if found else nothing
    except (OSError, DamagedError):
        return nothing


def links(path: Path) -> elf.Links:
    return _with_elf(path, elf.Elf.links, elf.Links())


def search_path(path: Path) -> list[Path]:
    origin = str(path.parent)
    folders = (each.replace("${ORIGIN}", origin) for each in links(path).search)
    return [Path(each.replace("$ORIGIN", origin)) for each in folders]


@lru_cache(maxsize=16)
def read(path: Path) -> binary.Binary:
    return _with_elf(path, lambda file: binary.read(str(path), file.data), binary.Binary(str(path)))


def targets(path: Path) -> coverage.Groups:
    return coverage.groups(read(path))


def names(path: Path) -> frozenset[bytes]:
    """Every name that it offers or asks for."""
    return frozenset(_with_elf(path, lambda file: _section(file, b".dynstr"), b"").split(b"\0"))


def imports(path: Path) -> list[bytes]:
    """The names that must be defined elsewhere for it to load."""
    return _with_elf(path, _imports, [])


def _imports(file: elf.Elf) -> list[bytes]:
    strings, table = _section(file, b".dynstr"), _section(file, b".dynsym")
    symbols = _SYMBOL.iter_unpack(table[: len(table) - len(table) % _SYMBOL.size])
    starts = (at for at, binding, section in symbols if not section and binding >> 4 == _GLOBAL)
    return [strings[at : strings.find(b"\0", at)] for at in starts]


def _section(file: elf.Elf, name: bytes) -> bytes:
    return b"".join(data.read(0, data.size, "a section") for _, data in file.sections(name + b"\0"))
