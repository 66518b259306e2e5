"""What a file, folder, archive or image was found to hold."""

import posixpath
from dataclasses import dataclass, field
from typing import IO

from knowngood.cuda.inspection import binary
from knowngood.cuda.inspection.binary import Binary
from knowngood.cuda.inspection.window import DamagedError, Window


@dataclass
class Contents:
    """What was found, by path."""

    binaries: dict[str, Binary] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # why
    unopened: list[str] = field(default_factory=list)  # archives in a folder
    links: dict[str, str] = field(default_factory=dict)  # symbolic and hard, to their targets
    loader_cache: bytes = b""  # an image's /etc/ld.so.cache

    def add(self, path: str, file: IO[bytes], size: int) -> None:
        try:
            self.binaries[path] = binary.read(path, Window(file, 0, size))
        except DamagedError as error:
            self.unreadable[path] = f"truncated or corrupt: {error}"

    def real_path(self, path: str) -> str:
        """An image's absolute path, with its links followed inside the image."""
        real, ahead = "/", path.split("/")[::-1]
        for _ in range(1024):  # links may form a loop
            if not ahead:
                break
            step = posixpath.normpath(posixpath.join(real, ahead.pop()))
            if (target := self.links.get(step)) is None:
                real = step
            else:
                real = "/" if target.startswith("/") else real
                ahead += target.split("/")[::-1]
        return real
