"""Which project a checkout belongs to, and which of two checkouts is the older."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from knowngood.evidence.records import Origin
from knowngood.system import git
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty, write_atomically

_LOGIN_AND_SUFFIX = re.compile(r"^(\w+://)?([^/]*@)?|/*(\.git)?/*$")


@dataclass
class Checkout:
    folder: Path
    token: Path | None  # keeps the mark of a folder that moves; None if its name tells it apart

    def origin(self, built: str) -> Origin:
        """For an image whose inputs were first built at that time."""
        if self.token and not self.token.exists():
            with suppress(HostError):
                write_atomically(self.token, secrets.token_hex(16))
        commit, committed = self._head
        return Origin(built, commit, committed, tuple(self.marks()))

    def marks(self) -> Iterator[str]:
        """Any one shows that two folders hold the same project. The cheap ones come first."""
        if self.token is None:
            return
        yield _mark(f"folder {self.folder.resolve()}")
        if token := read_or_empty(self.token):
            yield _mark(f"token {token!r}")
        yield from self._git_marks

    def is_older(self, ours: Origin, theirs: Origin) -> bool:
        """By git's ancestry, else by the commits' times, else by which was built first."""
        if ours.commit and theirs.commit and ours.commit != theirs.commit:
            for first, second, older in ((ours, theirs, True), (theirs, ours, False)):
                pair = (str(first.commit), str(second.commit))
                if git.ask(self.folder, "merge-base", "--is-ancestor", "--", *pair) is not None:
                    return older
            if ours.committed != theirs.committed:
                return (ours.committed or 0) < (theirs.committed or 0)
        return ours.built < theirs.built

    @cached_property
    def _head(self) -> tuple[str, int] | tuple[None, None]:
        found = self._ask("log", "-1", "--no-show-signature", "--format=%H %ct")
        return (found[0], int(found[1])) if found else (None, None)

    @cached_property
    def _git_marks(self) -> list[str]:
        """A shallow clone lacks the first commit, and a fork has another address."""
        if self._head[0] is None:
            return []
        within = self._ask("rev-parse", "--show-prefix")
        addresses = self._ask("config", "--get", "remote.origin.url")
        remotes = (_LOGIN_AND_SUFFIX.sub("", each).replace(":", "/").lower() for each in addresses)
        roots = self._ask("rev-list", "--max-parents=0", "HEAD")
        return [_mark(f"git {each} {within}") for each in (*remotes, *roots)]

    def _ask(self, *arguments: str) -> list[str]:
        return (git.ask(self.folder, *arguments) or "").split()


def _mark(text: str) -> str:
    """Hashed, since evidence is shared and a path or an address may be private."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
