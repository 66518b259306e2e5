"""setup.cfg, and setup.py as far as reading it tells. Nothing here runs it."""

import ast
import configparser
import hashlib
import posixpath
import re
import warnings
from collections.abc import Iterator
from typing import Any

from knowngood.images.lock.formats.base import File, Format, Found
from knowngood.images.lock.formats.pip_lines import add_lines
from knowngood.images.lock.wanted import Computed
from knowngood.system.errors import InputError


class SetupCfg(Format):
    def detect(self, file: File) -> bool:
        return file.path.suffix == ".cfg" and "install_requires" in file.text

    def read(self, file: File, found: Found) -> None:
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
        try:
            parser.read_string(file.text)
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
            raise InputError(f"{file.at(line)}: not a valid setup.cfg.") from None
        section = "options.extras_require"
        extras = dict(parser.items(section)) if parser.has_section(section) else {}
        file.check_extras(extras)
        if python := parser.get("options", "python_requires", fallback=""):
            found.python(python, file.where("^python_requires"))
        lists = {"install_requires": parser.get("options", "install_requires", fallback="")}
        for name, text in (lists | {extra: extras[extra.lower()] for extra in file.extras}).items():
            lines = [line.strip() for line in text.split("\n") if line.strip()]
            if text.strip().startswith("file:"):
                lines = [f"-r {path.strip()}" for path in text.strip()[5:].split(",")]
            places = [file.where(f"^{re.escape(name)}", re.escape(line)) for line in lines]
            add_lines(zip(lines, places, strict=True), file.path.parent, found)


class SetupPy(Format):
    def detect(self, file: File) -> bool:
        return file.path.suffix == ".py"

    def read(self, file: File, found: Found) -> None:
        try:
            script = _Script(file)
            lists = [script.argument("install_requires") or []]
            if file.extras:
                extras = script.argument("extras_require") or {}
                file.check_extras(extras)
                lists += [script.value(extras[extra]) for extra in file.extras]
            lines = [line for each in lists for line in script.lines(each)]
        except (_NotLiteralError, SyntaxError):
            self._read_computed(file, found)
        else:
            add_lines(lines, file.path.parent, found)
        if python := re.search(r"""python_requires\s*=\s*["']([^"']+)["']""", file.text):
            found.python(python[1], file.where("python_requires"))

    def _read_computed(self, file: File, found: Found) -> None:
        """Most such scripts only read the requirements file beside them."""
        where, folder = file.where("install_requires"), file.path.parent
        named = set(re.findall(r"""["']([\w./-]*requirements[\w./-]*\.txt)["']""", file.text))
        if named == {"requirements.txt"} and not file.extras:
            found.include(folder / "requirements.txt", where)
            return
        lists = sorted([*folder.glob("requirements*.txt"), *folder.glob("requirements/*.txt")])
        texts = [file.text, *(found.open(path).text for path in lists)]
        digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()
        found.computed.append(
            Computed(posixpath.dirname(file.shown), tuple(file.extras), where, digest)
        )


class _NotLiteralError(Exception):
    """Only running the script would give this value."""


class _Script:
    """The values in a script that are literals, or names and sums of literals."""

    def __init__(self, file: File) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as of invalid escapes, in old scripts
            tree = ast.parse(file.text)
        self._file, self._nodes = file, list(ast.walk(tree))
        self._assigned = {
            node.targets[0].id: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        }

    def argument(self, name: str) -> Any:
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        setups = [call for call in calls if ast.unparse(call.func).split(".")[-1] == "setup"]
        if len(setups) != 1:
            raise _NotLiteralError
        given = {keyword.arg: keyword.value for keyword in setups[0].keywords}
        if name not in given and None in given:
            raise _NotLiteralError
        return self.value(given[name]) if name in given else None

    def value(self, node: ast.expr) -> Any:
        """A list of string nodes, or a mapping to nodes that are not yet read."""
        match node:
            case ast.Constant(value=str()):
                return [node]
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [each for item in items for each in self.value(item)]
            case ast.Starred(value=inner):
                return self.value(inner)
            case ast.BinOp(left=left, op=ast.Add(), right=right) if not self._is_text(left):
                return self.value(left) + self.value(right)
            case ast.Dict(keys=keys, values=values) if None not in keys:
                return {self.value(k)[0].value: v for k, v in zip(keys, values, strict=True) if k}
            case ast.Name(id=name) if name in self._assigned and not self._is_changed(name):
                return self.value(self._assigned[name])
        raise _NotLiteralError

    def lines(self, strings: list[Any]) -> Iterator[tuple[str, str]]:
        for node in strings:
            for line in node.value.split("\n"):
                if line := re.sub(r"(^|\s)#.*", "", line).strip():
                    yield line, self._file.at(node.lineno)

    def _is_text(self, node: ast.expr) -> bool:
        named = self._assigned.get(node.id) if isinstance(node, ast.Name) else node
        return isinstance(named, ast.Constant)

    def _is_changed(self, name: str) -> bool:
        uses = [node for node in self._nodes if isinstance(node, ast.Name) and node.id == name]
        parts = [node for node in self._nodes if isinstance(node, ast.Attribute | ast.Subscript)]
        stores = sum(isinstance(use.ctx, ast.Store) for use in uses)
        return stores > 1 or any(part.value in uses for part in parts)
