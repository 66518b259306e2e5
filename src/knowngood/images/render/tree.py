"""A set of files as an image sees them: names, contents and the executable bit, and no more."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from knowngood.system.errors import InputError


@dataclass(frozen=True)
class Entry:
    kind: str  # "file", "program", "link" or "folder"
    digest: str = ""  # of a file's content; for a link, its target
    origin: Path | bytes = b""

    @classmethod
    def of_text(cls, text: str) -> "Entry":
        content = text.encode()
        return cls("file", hashlib.sha256(content).hexdigest(), content)


@dataclass(frozen=True, eq=False)
class Tree:
    entries: Mapping[str, Entry]

    @classmethod
    def of_texts(cls, texts: Mapping[str, str]) -> "Tree":
        return cls({name: Entry.of_text(text) for name, text in texts.items()})

    @classmethod
    def scan(
        cls,
        root: Path,
        keep: Callable[[str], bool],
        enter: Callable[[str], bool] | None = None,
        digest: Callable[[Path], str] | None = None,
    ) -> "Tree":
        """`keep` judges each path, relative to `root`; `enter` each folder, if it differs."""
        try:
            return cls(dict(_scan(root, "", keep, enter or keep, digest or file_digest)))
        except OSError as error:
            raise InputError(f"{error.filename}: cannot read it: {error.strerror}.") from error

    @cached_property
    def digest(self) -> str:
        listing = [(name, entry.kind, entry.digest) for name, entry in sorted(self.entries.items())]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    def with_parents_of(self, mounts: Iterable[str]) -> "Tree":
        """An engine would make the folders above a mount itself, for root alone to write in."""
        parents = {str(parent) for name in mounts for parent in PurePosixPath(name).parents[:-1]}
        return Tree({**dict.fromkeys(parents, Entry("folder")), **self.entries})

    def write(self, root: Path) -> None:
        """Files get the present time: BuildKit takes an unchanged size and time for no change."""
        _make_folder(root)
        for name, entry in sorted(self.entries.items()):
            path = root / name
            _make_folder(path if entry.kind == "folder" else path.parent)
            if entry.kind == "link":
                path.symlink_to(entry.digest)
            elif entry.kind != "folder":
                _write_file(path, entry)


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def is_litter(name: str) -> bool:
    """What Python and desktops leave beside files."""
    return name.rpartition("/")[2] in ("__pycache__", ".DS_Store")


def _scan(
    folder: Path,
    prefix: str,
    keep: Callable[[str], bool],
    enter: Callable[[str], bool],
    digest: Callable[[Path], str],
) -> Iterator[tuple[str, Entry]]:
    for path in folder.iterdir():
        name = prefix + path.name
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode):
            if keep(name):
                yield name, Entry("folder")
            if enter(name):
                yield from _scan(path, f"{name}/", keep, enter, digest)
        elif stat.S_ISLNK(mode) and keep(name):
            yield name, Entry("link", os.readlink(path))
        elif stat.S_ISREG(mode) and keep(name):
            yield name, Entry("program" if mode & stat.S_IXUSR else "file", digest(path), path)


def _make_folder(path: Path) -> None:
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir(exist_ok=True)
        path.chmod(0o755)


def _write_file(path: Path, entry: Entry) -> None:
    if isinstance(entry.origin, bytes):
        path.write_bytes(entry.origin)
    else:
        if entry.origin.exists():
            shutil.copyfile(entry.origin, path)
        if not path.exists() or file_digest(path) != entry.digest:
            raise InputError(f"{entry.origin} changed while knowngood was running. Run it again.")
    path.chmod(0o755 if entry.kind == "program" else 0o644)
