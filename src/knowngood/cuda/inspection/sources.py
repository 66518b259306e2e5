"""Find the binaries in a file or a folder."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from knowngood.cuda.inspection import binary
from knowngood.cuda.inspection.contents import Contents
from knowngood.system.errors import InputError

_ARCHIVES = (".whl", ".conda", ".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")


def read_path(path: Path) -> Contents:
    try:
        if path.is_dir():
            return _read_folder(path)
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path}: not a regular file or a folder.")
        contents = _read_file(path)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}.") from error
    for name, why in contents.unreadable.items():
        raise InputError(f"{path}: {why}." if name == str(path) else f"{path}: {name}: {why}.")
    return contents


def _read_file(path: Path) -> Contents:
    with path.open("rb") as file:
        if binary.is_binary(path.name, file.read(binary.HEAD)):
            contents = Contents()
            contents.add(str(path), file, os.fstat(file.fileno()).st_size)
            return contents
        from knowngood.cuda.inspection import archives

        return archives.read(str(path), file)


def _read_folder(folder: Path) -> Contents:
    contents = Contents()
    for path in _files(folder, contents):
        try:
            with path.open("rb") as file:
                if binary.is_binary(path.name, file.read(binary.HEAD)):
                    contents.add(str(path), file, os.fstat(file.fileno()).st_size)
                elif path.name.endswith(_ARCHIVES):
                    contents.unopened.append(str(path))
        except OSError as error:
            contents.unreadable[str(path)] = f"cannot read it: {error.strerror}"
    if not any(found.has_code for found in contents.binaries.values()):
        for name, why in contents.unreadable.items():
            raise InputError(f"{name}: {why}.")
    return contents


def _files(folder: Path, contents: Contents) -> Iterator[Path]:
    """Each regular file once, under its own name where a link also leads to it."""

    def note(error: OSError) -> None:
        contents.unreadable[str(error.filename)] = f"cannot read it: {error.strerror}"

    paths = [Path(top, name) for top, _, names in os.walk(folder, onerror=note) for name in names]
    seen = set()
    for path in sorted(paths, key=lambda path: (os.path.islink(path), str(path))):
        try:
            info = path.stat()
        except OSError:
            continue  # a broken link
        if stat.S_ISREG(info.st_mode) and (info.st_dev, info.st_ino) not in seen:
            seen.add((info.st_dev, info.st_ino))
            yield path
