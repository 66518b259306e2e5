"""The report's folder. Only files that carry our stamp are ever replaced or removed."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from knowngood.images.render.context import MARKER
from knowngood.results import known_good
from knowngood.system.errors import InputError
from knowngood.system.files import write_atomically
from knowngood.system.text import some

STAMP = "Written by knowngood report"
KNOWN_GOOD = "known-good.json"
BADGES = "badges"
LOGS = "attempts"
_STAMP_WITHIN = 200


def save(folder: Path, files: Mapping[str, str]) -> None:
    """Write all the files, or none if one of the user's is in the way."""
    paths = {folder / name: text.encode(errors="replace") for name, text in files.items()}
    _check(folder, paths)
    # The markers go first, so that not even an interrupted report is taken for the user's code.
    for place in (folder, folder / BADGES, folder / LOGS):
        is_used = any(place in path.parents for path in paths)
        if is_used and not (place / MARKER).exists() and all(map(_is_ours, _files(place))):
            write_atomically(place / MARKER, "")
    for path, content in paths.items():
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)
    for path in [*_files(folder / BADGES), *_files(folder / LOGS)]:
        if path not in paths and path.name != MARKER and _is_ours(path):
            path.unlink()


def _check(folder: Path, paths: Mapping[Path, bytes]) -> None:
    places = {parent for path in paths for parent in path.parents}
    blocked = [place for place in places if os.path.lexists(place) and not place.is_dir()]
    blocked += [path for path in paths if os.path.lexists(path) and not _is_ours(path)]
    if blocked:
        raise InputError(
            f"Cannot write the report to {folder}: knowngood did not write "
            f"{some(sorted(map(str, blocked)))}. Move that away, or give -o another folder."
        )


def _files(folder: Path) -> Iterator[Path]:
    """Nearest first. A link to a folder counts as a file."""
    for parent, folders, names in os.walk(folder):
        yield from (Path(parent, name) for name in names)
        yield from (path for name in folders if (path := Path(parent, name)).is_symlink())


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if path.name == MARKER:
        return True
    try:
        if path.name == KNOWN_GOOD:  # JSON has no comment to carry a stamp
            known_good.load(path)
            return True
        with path.open("rb") as file:
            return STAMP.encode() in file.read(_STAMP_WITHIN)
    except (OSError, InputError):
        return False
