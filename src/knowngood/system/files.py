"""Writes that a crash or a full disk cannot leave half done."""

import os
import secrets
from pathlib import Path

from knowngood.system.errors import HostError


def write_atomically(path: Path, content: bytes | str) -> None:
    """Afterwards `path` holds either what it held before or all of `content`."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}.") from error


def read_or_empty(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
