"""Fat binaries: containers, one for each source file, of code for several GPUs.

NVIDIA does not document the layout; docs/inspect.md describes it. Entry headers are never
compressed, so the targets are read without touching the code itself.
"""

import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from knowngood.cuda.compat.code import Code
from knowngood.cuda.compat.tables import Version
from knowngood.cuda.inspection import elf
from knowngood.cuda.inspection.window import DamagedError, Window

MAGIC = b"\x50\xed\x55\xba"

_CONTAINER = struct.Struct("<4sHHQ")
_ENTRY = struct.Struct("<H2xIQI4xHHI8xQ")
_UNPACKED_SIZE, _UNPACKED_SIZE_AT = struct.Struct("<Q"), 56
_CUBIN_HEADER = struct.Struct("<8xB11xI")  # the ABI, and under ABI 7 the toolkit: 129
_GROUP, _GROUP_AT = struct.Struct("<II"), 64
_PTX, _CUBIN, _CONCATENATED = 1, 2, 256
_LZ4, _ZSTD, _SUFFIX_A, _SUFFIX_F = 0x2000, 0x8000, 0x100000, 0x200000
_LARGEST_EMPTY = 8192  # bytes; code that is larger is taken to hold a function, unread
_MOST_ENTRIES = 4096


class Member(NamedTuple):
    code: Code
    isa: Version | None = None  # the version of PTX


class Container(NamedTuple):
    entries: tuple[Member, ...]
    empty: bool = False  # it defines no function, like the one that nvcc's link step adds
    toolkit: Version | None = None  # that compiled it, at the least, where that can be seen


def containers(data: Window) -> Iterator[Container]:
    offset = 0
    while (offset := _after_padding(data, offset)) < data.size:
        magic, version, header, size = data.unpack(_CONTAINER, offset, "a fat binary's header")
        if magic != MAGIC or version != 1 or header < _CONTAINER.size:
            raise DamagedError(
                f"there is no fat binary where one should start (byte {data.start + offset})"
            )
        yield _container(data.part(offset + header, size, "a fat binary"))
        offset += header + size


def _after_padding(data: Window, offset: int) -> int:
    step = 16
    while block := data.peek(offset, step):
        rest = block.lstrip(b"\0")
        offset += len(block) - len(rest)
        if rest:
            break
        step = 1 << 16
    return offset


def _container(data: Window) -> Container:
    entries: list[Member] = []
    offset = largest_at = largest = 0
    while offset < data.size:
        kind, header, size, _, minor, major, sm, flags = data.unpack(_ENTRY, offset, "an entry")
        if header < _ENTRY.size or len(entries) > _MOST_ENTRIES:
            raise DamagedError("a fat binary's entry has an impossible header")
        if offset + (whole := header + size) > data.size:
            raise DamagedError("a fat binary's entry runs past the end of its data")
        if kind in (_PTX, _CUBIN):
            entries.append(_entry(kind, sm, flags & (_SUFFIX_A | _SUFFIX_F), major, minor))
        elif kind == _CONCATENATED:
            entries += _members(data.part(offset, header, "a group"))
        if whole > largest and kind in (_PTX, _CUBIN, _CONCATENATED):
            largest_at, largest = offset, whole
        offset += whole
    if not entries:
        return Container((), empty=True)
    # Every entry is the same source compiled again, so the largest answers for them all.
    payload, complete = _payload(data.part(largest_at, largest, "an entry"))
    toolkit = _toolkit(payload, entries)
    return Container(tuple(entries), complete and _defines_nothing(payload), toolkit)


@lru_cache(maxsize=1024)
def _entry(kind: int, sm: int, flags: int, major: int, minor: int) -> Member:
    if not 10 <= sm < 1000:
        raise DamagedError(f"a fat binary's entry is for a GPU that cannot exist (sm{sm})")
    suffix = "a" if flags & _SUFFIX_A else "f" if flags & _SUFFIX_F else ""
    return Member(Code(kind == _PTX, sm, suffix), (major, minor) if kind == _PTX else None)


def _members(header: Window) -> Iterator[Member]:
    """The entries that `nvcc --concat` packs into one."""
    count, length = header.unpack(_GROUP, _GROUP_AT, "a group's table")
    table = header.part(_GROUP_AT + _GROUP.size, length - _GROUP.size, "a group's table")
    if not 0 < count <= min(_MOST_ENTRIES, table.size // _ENTRY.size):
        raise DamagedError("a group's table does not hold its members")
    for index in range(count):
        at = index * (table.size // count)
        kind, _, _, _, minor, major, sm, flags = table.unpack(_ENTRY, at, "a group's member")
        if kind in (_PTX, _CUBIN):
            yield _entry(kind, sm, flags & (_SUFFIX_A | _SUFFIX_F), major, minor)


def _defines_nothing(payload: bytes) -> bool:
    if payload.startswith(elf.MAGIC):
        return b".text." not in payload  # each function has a section named so
    return b".target" in payload and b".entry" not in payload and b".func" not in payload


def _toolkit(payload: bytes, entries: list[Member]) -> Version | None:
    if not payload.startswith(elf.MAGIC) or len(payload) < _CUBIN_HEADER.size:
        return None
    abi, toolkit = _CUBIN_HEADER.unpack_from(payload)
    if abi == 7:
        return (toolkit // 10, toolkit % 10)
    # ABI 8 came with 12.8 for sm100 and newer, and with 13.0 for the rest.
    return (13, 0) if abi == 8 and all(entry.code.sm < 100 for entry in entries) else None


def _payload(entry: Window) -> tuple[bytes, bool]:
    """What is cheap to read of it, decompressed, and whether that is all of it."""
    kind, header, size, packed, _, _, _, flags = entry.unpack(_ENTRY, 0, "an entry")
    small = entry.size <= _LARGEST_EMPTY
    if kind == _CONCATENATED:
        return b"", False
    if not flags & (_LZ4 | _ZSTD):
        return entry.peek(header, size if small else _CUBIN_HEADER.size), small
    if not small or header < _UNPACKED_SIZE_AT + _UNPACKED_SIZE.size:
        return b"", False
    (unpacked,) = entry.unpack(_UNPACKED_SIZE, _UNPACKED_SIZE_AT, "an entry")
    if not 0 < unpacked <= _LARGEST_EMPTY:
        return b"", False
    stored = entry.peek(header, packed or size)
    return (_lz4 if flags & _LZ4 else _zstd)(stored, unpacked), True


def _lz4(stored: bytes, size: int) -> bytes:
    import lz4.block

    try:
        return bytes(lz4.block.decompress(stored, uncompressed_size=size))
    except lz4.block.LZ4BlockError:
        return b""


def _zstd(stored: bytes, size: int) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(stored).read(size)
    except zstandard.ZstdError:
        return b""
