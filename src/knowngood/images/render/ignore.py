""".dockerignore, by Docker's rules: patterns start at the root, and the last match decides."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from knowngood.system.errors import InputError
from knowngood.system.text import read_text

_LIMIT = 1_000_000
_TOKEN = re.compile(r"(?:\*{2,}/?)+|\\.|\[\^?(?:\\.|[^\]\\])+\]|.")


@dataclass(frozen=True)
class _Rule:
    text: str
    pattern: re.Pattern[str]
    brings_back: bool


@dataclass(frozen=True)
class Ignore:
    rules: tuple[_Rule, ...] = ()

    @classmethod
    def load(cls, path: Path) -> "Ignore":
        if not path.is_file():
            return cls()
        lines = enumerate(read_text(path, _LIMIT).split("\n"), 1)
        return cls(
            tuple(
                _rule(line.strip(), f"{path}:{number}")
                for number, line in lines
                if line.strip() and not line.startswith("#")
            )
        )

    def ignores(self, name: str) -> bool:
        last = next((rule for rule in reversed(self.rules) if rule.pattern.fullmatch(name)), None)
        return last is not None and not last.brings_back

    def ignores_all_in(self, folder: str) -> bool:
        """Whether the folder need not be opened."""
        return self.ignores(folder) and not any(
            rule.brings_back and _may_lie_in(rule.text, folder) for rule in self.rules
        )


def _rule(line: str, where: str) -> _Rule:
    text = posixpath.normpath(line.removeprefix("!").strip()).lstrip("/")
    try:
        pattern = re.compile("".join(map(_translate, _TOKEN.findall(text))) + "(/.*)?", re.DOTALL)
    except re.error:
        raise InputError(f'{where}: "{line}" is not a valid pattern.') from None
    return _Rule(text, pattern, line.startswith("!"))


def _translate(token: str) -> str:
    if token.startswith("**"):
        return "(.*/)?" if token.endswith("/") else ".*"
    if token.startswith("\\"):
        return re.escape(token[-1])
    if token == "[":
        raise re.error("unclosed")
    if token.startswith("["):
        return "[" + re.sub(r"\\(.)|([\[&|~])", lambda m: re.escape(m[1] or m[2]), token[1:])
    return {"*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)


def _may_lie_in(pattern: str, folder: str) -> bool:
    literal = re.split(r"[*?\[\\]", pattern)[0]
    return literal.startswith(f"{folder}/") or (literal != pattern and folder.startswith(literal))
