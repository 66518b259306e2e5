"""What a project's Python files say, read as text: many are older than this Python's grammar."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from knowngood.system.files import read_or_empty
from knowngood.system.text import decode

_MOST_FILES = 20_000
_LARGEST = 1_000_000
_SKIPPED = re.compile(r"\..*|__pycache__|node_modules|site-packages|build|.*\.egg-info")
_IMPORT = re.compile(
    r"^([ \t]*)(?:import +([\w. ,]+)|from +([\w.]+) +import +(\([^)]*|[\w ,*]+))", re.MULTILINE
)
_PROSE = re.compile(r'''(?s)(?:"""|\'\'\').*?(?:"""|\'\'\')|#[^\n]*''')
_SCRIPT_NAMES = ("train", "main", "run_train", "trainer", "pretrain", "run", "finetune")
_TRAINS = re.compile(r"\.backward\(|\.fit\(|\.minimize\(|apply_gradients|value_and_grad|\.train\(")
_ASIDE = re.compile(r"(^|/)(tests?|docs?)/|(^|/)(test_[^/]*|setup|conftest|__init__)\.py$")
_IN_README = re.compile(r"\b(?:python[\d.]*|torchrun)(?: +-\S+)* +(?:\./)?([\w/.-]+\.py)\b[^\n`]*")


@dataclass(frozen=True)
class Import:
    module: str
    file: str
    line: int
    is_certain: bool  # at the top level, and so in no function and no `try`

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


class Code:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(_python_files(root), key=lambda name: (name.count("/"), name))
        self._names, self._texts = set(self.files), dict[str, str]()

    def text(self, name: str) -> str:
        """Without comments and long strings, but with every line in its place."""
        if name not in self._texts:
            text = decode(read_or_empty(self.root / name)[:_LARGEST])
            self._texts[name] = _PROSE.sub(lambda prose: "\n" * prose[0].count("\n"), text)
        return self._texts[name]

    def find(self, pattern: str, files: Iterable[str]) -> str | None:
        """Where it first matches, as FILE:LINE."""
        for name in files:
            if found := re.search(pattern, self.text(name)):
                return f"{name}:{self._line(name, found)}"
        return None

    def reached_from(self, script: str | None) -> list[str]:
        """The script and all of the project that it imports. With none, all that may train."""
        if script not in self._names:
            return [name for name in self.files if not _ASIDE.search(name)]
        assert script
        found = [script]
        for name in found:
            for each in self.imports(name):
                found += [path for path in self._paths(each, script) if path not in found]
        return found

    def imports(self, name: str) -> Iterator[Import]:
        for found in _IMPORT.finditer(self.text(name)):
            indent, plain, origin, members = found.groups()
            words = [
                part.split()[0] for part in (plain or members).strip("(").split(",") if part.split()
            ]
            modules = words if plain else [origin, *(_join(origin, word) for word in words)]
            yield from (Import(m, name, self._line(name, found), not indent) for m in modules)

    def foreign(self, files: Iterable[str]) -> list[Import]:
        """Imports of what is neither the project's nor Python's own."""
        ours = {*self._own_names, *sys.stdlib_module_names, ""}
        return [each for name in files for each in self.imports(name) if each.top not in ours]

    def script_in(self, command: str) -> str | None:
        folder = found[1] if (found := re.match(r"cd +(\S+) *&&", command)) else "."
        for word in re.findall(r"[\w./-]+", command):
            for name in (word, f"{word.replace('.', '/')}.py"):
                if (path := os.path.normpath(f"{folder}/{name}")) in self._names:
                    return path
        return None

    def likely_command(self) -> tuple[str, str] | None:
        """The command, and why it is thought to be the one."""
        scored = [(self._score(name), name) for name in self.files if not _ASIDE.search(name)]
        score, script = max(scored, key=lambda pair: pair[0], default=(0, ""))
        if score <= 0:
            return None
        for readme in sorted(self.root.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")):
            text = decode(read_or_empty(readme)[:_LARGEST]).replace("\\\n", " ")
            for line in _IN_README.finditer(text):
                if line[1] == script and not re.search(r"[<\[{$]|\.\.\.|path[/_]to", line[0]):
                    return " ".join(line[0].split(" #")[0].split()), f"as in {readme.name}"
        return f"python {script}", "the likeliest script"

    def _score(self, name: str) -> float:
        stem = PurePosixPath(name).stem.lower()
        rank = _SCRIPT_NAMES.index(stem) if stem in _SCRIPT_NAMES else None
        by_name = 6 - rank / 2 if rank is not None else 4 * bool(re.search(r"train|main", stem))
        if not by_name and name.count("/") > 1:
            return 0
        text = self.text(name)
        starts = bool(re.search(r"__main__|parse_args|absl|hydra\.main", text))
        return by_name + 3 * bool(_TRAINS.search(text)) + starts - 1.5 * name.count("/") - 1

    @cached_property
    def _own_names(self) -> set[str]:
        """At any depth, since scripts add their folders to the path."""
        parts = {part for name in self.files for part in name.removesuffix(".py").split("/")}
        deep = {"torch", "jax", "tensorflow", "numpy", "keras", "transformers", "wandb", "yaml"}
        return parts - (deep - {name.removesuffix(".py").split("/")[0] for name in self.files})

    def _paths(self, each: Import, script: str) -> Iterator[str]:
        dots = len(each.module) - len(each.module.lstrip("."))
        here = PurePosixPath(each.file).parents
        starts = [PurePosixPath(script).parent, PurePosixPath(), PurePosixPath("src")]
        for start in here[dots - 1 : dots] if dots else starts:
            for part in each.module.lstrip(".").split("."):
                start /= part
                yield from {f"{start}.py", f"{start}/__init__.py"} & self._names

    def _line(self, name: str, found: re.Match[str]) -> int:
        return self.text(name).count("\n", 0, found.start()) + 1


def _join(origin: str, member: str) -> str:
    return origin + "." * (not origin.endswith(".")) + member


def _python_files(root: Path) -> Iterator[str]:
    count = 0
    for parent, folders, names in os.walk(root):
        if Path(parent) != root and {"pyvenv.cfg", "conda-meta"} & {*names, *folders}:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _SKIPPED.fullmatch(name)]
        for name in (name for name in names if name.endswith(".py")):
            yield Path(parent, name).relative_to(root).as_posix()
            if (count := count + 1) == _MOST_FILES:
                return
