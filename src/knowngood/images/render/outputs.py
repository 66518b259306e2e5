"""Files beside the code that are knowngood's own doing, and so no part of any image."""

import json
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from knowngood.images.render.roles import is_program
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty, write_atomically

_BY_NAME = re.compile(r"nohup\.out|slurm-[\d_]+\.out")
_HEAD = 4096
# By suffix, what the start of such a file matches: a matrix, a lock, and what `--json` prints.
_MATRIX = re.compile(
    rb"(?ms)^(?:\xef\xbb\xbf)?\{?\s?\"?(?:matrix|include)\"?:"
    rb"(?=.*\bgpu\"?:)(?=.*\bframework\"?:)"
)
_BY_CONTENT = {
    ".yaml": _MATRIX,
    ".yml": _MATRIX,
    ".lock": re.compile(rb'\A\{\s+"version": \d+,\s+"bases": \{'),
    ".json": re.compile(
        rb'\A\{\s+"cells": \[\s+\{\s+"id": "[^"]+",\s+"(?:framework|dockerfile)": '
        rb'|\A\{"error": ".*", "exit_code": \d+\}'
        rb'|\A\{\s+"version": \d+,\s+"generated": "[^"]+",\s+"name": "[^"]+",\s+"images": '
    ),
}


def is_ours(path: Path) -> bool:
    if _BY_NAME.fullmatch(path.name):
        return True
    if (pattern := _BY_CONTENT.get(path.suffix)) and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return pattern.search(file.read(_HEAD)) is not None
    return False


def redirected(root: Path, note: Path) -> set[Path]:
    """The files under `root` that this command's output goes to, or that an earlier one's did.

    They grow during the run, and must not make the next command see new code.
    """
    earlier: set[str] = set()
    with suppress(ValueError, TypeError):
        earlier = {name for name in json.loads(read_or_empty(note)) if (root / name).is_file()}
    now = {str(path.relative_to(root)) for path in _being_written() if path.is_relative_to(root)}
    # Something that can be run, or edited into configuration, is judged afresh each time.
    lasting = {name for name in now | earlier if not is_program(name)}
    if lasting - earlier or (note.exists() and not lasting):
        with suppress(HostError):
            write_atomically(note, json.dumps(sorted(lasting)))
    return {root / name for name in now | lasting}


def _being_written() -> Iterator[Path]:
    """By this process, or by a `tee` that reads from it."""
    streams = {_link(f"/proc/self/fd/{number}") for number in (1, 2)}
    yield from (Path(name) for name in streams if name.startswith("/"))
    pipes = {name for name in streams if name.startswith("pipe:")}
    for pid in filter(str.isdecimal, os.listdir("/proc") if pipes else ()):
        if _link(f"/proc/{pid}/fd/0") in pipes:
            with suppress(OSError):
                for entry in list(os.scandir(f"/proc/{pid}/fd")):
                    # The link's own mode says how the file was opened.
                    if entry.stat(follow_symlinks=False).st_mode & stat.S_IWUSR:
                        yield Path(_link(entry.path))


def _link(path: str) -> str:
    with suppress(OSError):
        return os.readlink(path)
    return ""
