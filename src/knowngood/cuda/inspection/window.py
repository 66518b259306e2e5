"""Bounds-checked reads from part of a file. No size that a file states about itself is trusted."""

import struct
from typing import IO, Any, NamedTuple

LARGEST_READ = 32 << 20


class DamagedError(Exception):
    """The bytes are not what their format requires. The message is a clause that says how."""


class Window(NamedTuple):
    file: IO[bytes]
    start: int
    size: int

    def part(self, offset: int, size: int, what: str) -> "Window":
        if offset < 0 or size < 0 or offset + size > self.size:
            raise DamagedError(f"{what} runs past the end of its data")
        return Window(self.file, self.start + offset, size)

    def read(self, offset: int, size: int, what: str) -> bytes:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise DamagedError(f"{what} runs past the end of its data")
        if size > LARGEST_READ:
            raise DamagedError(f"{what} is implausibly large")
        self.file.seek(self.start + offset)
        data = self.file.read(size)
        if len(data) < size:
            raise DamagedError(f"{what} is cut short")
        return data

    def peek(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes; fewer at the end."""
        return self.read(offset, min(size, self.size - offset), "an offset")

    def unpack(self, layout: struct.Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.read(offset, layout.size, what))
