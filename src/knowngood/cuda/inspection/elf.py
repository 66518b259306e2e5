"""The little of 64-bit little-endian ELF that is needed: sections, and what the loader reads.

pyelftools is not used because importing it takes longer than reading a 1 GB library does.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from knowngood.cuda.inspection.window import DamagedError, Window

MAGIC = b"\x7fELF"
CUDA_MACHINE = 190

_HEADER = struct.Struct("<8xB9xH12xQQI4xH2xHH")
_SECTION = struct.Struct("<II16xQQI20x")
_SEGMENT = struct.Struct("<I4xQQ8xQ16x")
_TAG = struct.Struct("<qQ")
_NO_BITS, _EXTENDED = 8, 0xFFFF
_LOAD, _DYNAMIC = 1, 2
_NEEDED, _STRINGS, _RPATH, _RUNPATH = 1, 5, 15, 29
_MOST_TAGS, _LONGEST_PATHS = 1024, 16384


class Links(NamedTuple):
    needed: tuple[str, ...] = ()
    search: tuple[str, ...] = ()  # RUNPATH or RPATH, with $ORIGIN left in


class Elf(NamedTuple):
    data: Window
    abi_version: int
    machine: int
    segments_at: int
    sections_at: int
    flags: int
    segment_count: int
    section_count: int
    names_index: int

    @classmethod
    def open(cls, data: Window) -> "Elf | None":
        """None for a 32-bit or big-endian file, which no supported toolkit makes."""
        width, order = data.read(4, 2, "the ELF header")
        if width not in (1, 2) or order not in (1, 2):
            raise DamagedError("the ELF header is not valid")
        if (width, order) != (2, 1):
            return None
        return cls(data, *data.unpack(_HEADER, 0, "the ELF header"))

    def sections(self, *prefixes: bytes) -> Iterator[tuple[bytes, Window]]:
        """The sections whose names begin with one of the prefixes."""
        if not self.sections_at:
            return
        what = "the section table"
        # With very many sections, the first row holds the two numbers that do not fit the header.
        *_, long_count, long_index = self.data.unpack(_SECTION, self.sections_at, what)
        count = self.section_count or long_count
        index = long_index if self.names_index == _EXTENDED else self.names_index
        table = self.data.read(self.sections_at, count * _SECTION.size, what)
        if index >= count:
            raise DamagedError("the section table has no names")
        _, _, offset, size, _ = _SECTION.unpack_from(table, index * _SECTION.size)
        names = self.data.read(offset, size, "the table of section names")
        for name_at, kind, offset, size, _ in _SECTION.iter_unpack(table):
            if kind != _NO_BITS and names.startswith(prefixes, name_at):
                name = names[name_at : name_at + 64].partition(b"\0")[0]
                yield name, self.data.part(offset, size, "a section")

    def links(self) -> Links:
        what = "the program header table"
        table = self.data.read(self.segments_at, self.segment_count * _SEGMENT.size, what)
        segments = list(_SEGMENT.iter_unpack(table))
        tags = list(self._tags(segments))
        address = dict(tags).get(_STRINGS, -1)
        for kind, offset, loaded_at, size in segments:
            if kind == _LOAD and loaded_at <= address < loaded_at + size:
                return self._read_links(tags, offset + address - loaded_at)
        return Links()

    def _tags(self, segments: list[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
        dynamic = next((row for row in segments if row[0] == _DYNAMIC and row[3]), None)
        if dynamic:
            size = min(dynamic[3] // _TAG.size, _MOST_TAGS) * _TAG.size
            for tag, value in _TAG.iter_unpack(
                self.data.read(dynamic[1], size, "the dynamic table")
            ):
                if tag == 0:
                    return
                yield tag, value

    def _read_links(self, tags: list[tuple[int, int]], strings_at: int) -> Links:
        def strings(wanted: int) -> list[str]:
            found = (
                self.data.peek(strings_at + at, _LONGEST_PATHS) for t, at in tags if t == wanted
            )
            return [text.partition(b"\0")[0].decode(errors="replace") for text in found]

        paths = ":".join(strings(_RUNPATH) or strings(_RPATH))
        return Links(tuple(strings(_NEEDED)), tuple(filter(None, paths.split(":"))))
