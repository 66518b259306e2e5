"""Which files of a workload's folder go into its images."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from knowngood.images.render import outputs
from knowngood.images.render.context import MARKER
from knowngood.images.render.ignore import Ignore
from knowngood.images.render.tree import Tree, file_digest, is_litter
from knowngood.system import console
from knowngood.system.files import read_or_empty
from knowngood.system.text import human_size, some

# At any depth, whatever .dockerignore says.
_NEVER = re.compile(r"\.git|\.knowngood|\.env(\..*)?")
# A folder that holds one of these is our output, an environment or a cache.
_NOT_CODE = (MARKER, "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
# `report` writes these beside its badges, perhaps straight into the code's folder.
_REPORT = ("index.html", "summary.md", "junit.xml", "known-good.json")
_LARGE = 500_000_000


def scan(root: Path, excluded: Iterable[Path]) -> Tree:
    places = [form for path in excluded for form in _forms(path) if form.is_relative_to(root)]
    scanner = _Scanner(root, {place.relative_to(root).as_posix() for place in places})
    tree = Tree.scan(root, scanner.keep, scanner.enter, scanner.digest)
    return _without_shells(tree, scanner.left_out)


class _Scanner:
    def __init__(self, root: Path, left_out: set[str]) -> None:
        self.left_out = left_out
        self._root = root
        self._ignore = Ignore.load(root / ".dockerignore")
        self._bytes = 0

    def keep(self, name: str) -> bool:
        return not self._ignore.ignores(name) and self._is_code(name)

    def enter(self, name: str) -> bool:
        return not self._ignore.ignores_all_in(name) and self._is_code(name)

    def digest(self, path: Path) -> str:
        before, self._bytes = self._bytes, self._bytes + path.stat().st_size
        if before <= _LARGE < self._bytes:
            console.warn(
                f"over {human_size(_LARGE)} of {self._root} goes into every image, {path.name} "
                "included. Mount data with workload.data, or list it in .dockerignore."
            )
        return file_digest(path)

    def _is_code(self, name: str) -> bool:
        if name in self.left_out or _NEVER.fullmatch(posixpath.basename(name)) or is_litter(name):
            return False
        path = f"{self._root}/{name}"
        if posixpath.basename(name) in _REPORT:
            if os.path.exists(f"{posixpath.dirname(path)}/badges/{MARKER}"):
                self.left_out.add(name)
        elif os.path.isdir(path):
            if any(os.path.exists(f"{path}/{sign}") for sign in _NOT_CODE):
                self.left_out.add(name)
        elif outputs.is_ours(Path(path)) or _hides_our_contexts(path):
            self.left_out.add(name)
        return name not in self.left_out


def _hides_our_contexts(path: str) -> bool:
    return path.endswith("/images/cells/.gitignore") and read_or_empty(Path(path)) == b"*\n"


def warn_of_links(tree: Tree, root: Path, mounts: Iterable[str]) -> None:
    """A link is copied as a link, so one that leaves the code leads nowhere in the image."""
    places = [PurePosixPath("/workload", each) for each in (".", *mounts)]
    lost = []
    for name, entry in tree.entries.items():
        if entry.kind == "link":
            there = posixpath.normpath(
                posixpath.join("/workload", posixpath.dirname(name), entry.digest)
            )
            if not any(map(PurePosixPath(there).is_relative_to, places)):
                lost.append(f"{name} -> {entry.digest}")
    if lost:
        console.warn(
            f"these links lead out of {root}, so they lead nowhere in the image: "
            f"{some(sorted(lost))}. "
            "Set workload.path to a folder that holds both, or mount it with workload.data."
        )


def _forms(path: Path) -> tuple[Path, Path]:
    """A symbolic link is left out along with what it points to."""
    return path.resolve(), path.parent.resolve() / path.name


def _without_shells(tree: Tree, left_out: set[str]) -> Tree:
    """Drops folders that hold only what was left out, and so exist only on some machines."""
    shells = {str(parent) for name in left_out for parent in PurePosixPath(name).parents}
    entries = dict(tree.entries)
    needed: set[str] = set()
    for name in sorted(entries, reverse=True):  # a folder comes after all that it holds
        if name in shells and name not in needed and entries[name].kind == "folder":
            del entries[name]
        else:
            needed.update(map(str, PurePosixPath(name).parents))
    return Tree(entries)
