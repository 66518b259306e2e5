"""What part each of a workload's files is seen to play. It decides which edits can mend a cell."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from knowngood.evidence.reach import Role
from knowngood.images.render.tree import Entry, Tree
from knowngood.matrix.workload import Workload
from knowngood.system import git
from knowngood.system.files import read_or_empty

_PROGRAM = re.compile(
    r"\.(py[ix]?|pxd|ipynb|(ba|z)?sh|c(c|pp|xx|uh?)?|h(pp)?|cs|lua|pl|[rR]|jl|cmake|mk"
    r"|ya?ml|toml|cfg|conf|ini|gin|jsonnet)$|(^|/)(Makefile|CMakeLists\.txt|Dockerfile)$"
)
_PROSE = re.compile(r"\.(md|rst)$|(^|/)(LICEN[CS]E[^/]*|\.git[a-z]*(/.*)?|\.dockerignore)$")
_LOG = re.compile(r"\.(log|out|err)$")
_WORD = re.compile(r"[\w.-]+")
_LARGEST_SOURCE = 1_000_000


def is_program(name: str) -> bool:
    return _PROGRAM.search(name) is not None


def listing(code: Tree, root: Path, workload: Workload) -> dict[str, str]:
    """Each file as "ROLE HASH"."""
    files = {name: entry for name, entry in code.entries.items() if entry.kind != "folder"}
    tracked = git.tracked(root) & files.keys()
    results = (*workload.outputs, *workload.logs)
    commands = (*workload.prepare, workload.command, workload.cpu_command or "")
    roots = (*commands, *workload.build, workload.verify or "", *workload.env.values())
    named = _named(files, roots, tracked) if files.keys() - tracked else set()

    def role(name: str) -> Role:
        if name in tracked:
            return "loose" if _PROSE.search(name) else "tracked"
        if any(_is_matched(name, pattern) for pattern in results) and not is_program(name):
            return "result"
        if _LOG.search(name) or _PROSE.search(name):
            return "loose"
        if name in named:
            return "named"
        return "program" if is_program(name) or files[name].kind == "program" else "loose"

    return {name: f"{role(name)} {entry.kind[0]}{entry.digest}" for name, entry in files.items()}


def _is_matched(name: str, pattern: str) -> bool:
    pattern = posixpath.normpath(pattern)
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")


def _named(files: dict[str, Entry], commands: Iterable[str], tracked: set[str]) -> set[str]:
    """The files that the commands and the tracked code mention, those that they mention, and so on.

    A source file answers to its stem, as in an import. Any other needs its whole name.
    """
    answers: dict[str, list[str]] = {}
    for name in files:
        folder, base = posixpath.split(name)
        stem = base.partition(".")[0] if is_program(name) else base
        for word in {base, posixpath.basename(folder) if stem == "__init__" else stem}:
            answers.setdefault(word, []).append(name)
    found = set(tracked)
    unread = [*commands, *(_text(name, files[name]) for name in tracked)]
    while unread:
        words = set(_WORD.findall(unread.pop()))
        for word in words.union(*(word.split(".") for word in words)):
            new = set(answers.pop(word, ())) - found
            found |= new
            unread += (_text(name, files[name]) for name in new)
    return found


def _text(name: str, entry: Entry) -> str:
    is_source = is_program(name) or entry.kind == "program" or name.endswith(".json")
    path = entry.origin
    if is_source and isinstance(path, Path) and path.stat().st_size <= _LARGEST_SOURCE:
        return read_or_empty(path).decode("latin-1")
    return ""
