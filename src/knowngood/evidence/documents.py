"""Long lists that many records share, such as an image's files. A record names one by its hash."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from knowngood.system.files import read_or_empty, write_atomically

FOLDER = "documents"
NAME = re.compile(rf"{FOLDER}/(?P<hash>[0-9a-f]{{64}})\.json")

Document = Mapping[str, str]


def encode(document: Mapping[str, object]) -> bytes:
    """One line of ASCII, so that no checkout or transfer can change it."""
    return json.dumps(document, sort_keys=True).encode()


def hash_of(document: Mapping[str, object]) -> str:
    return hashlib.sha256(encode(document)).hexdigest()


def is_intact(name: str, content: bytes) -> bool:
    match = NAME.fullmatch(name)
    return match is not None and match["hash"] == hashlib.sha256(content).hexdigest()


class Documents:
    """They are read only when asked for, so a long history costs `status` nothing."""

    def __init__(self, evidence: Path) -> None:
        self._evidence = evidence
        self._known: dict[str, Document] = {}

    def hold(self, document: Document) -> str:
        """Returns its hash. Nothing is written until a record needs it."""
        self._known[name := hash_of(document)] = document
        return name

    def save(self, hashes: Iterable[str | None]) -> None:
        for each in hashes:
            if each in self._known and self._read(each) is None:
                write_atomically(self._evidence / _name(each), encode(self._known[each]))

    def get(self, hash_: str | None) -> Document | None:
        """None if it is missing or damaged."""
        if hash_ and hash_ not in self._known and (content := self._read(hash_)):
            self._known[hash_] = json.loads(content)
        return self._known.get(hash_ or "")

    def _read(self, hash_: str) -> bytes | None:
        name = _name(hash_)
        content = read_or_empty(self._evidence / name) if NAME.fullmatch(name) else b""
        return content if is_intact(name, content) else None


def _name(hash_: str) -> str:
    return f"{FOLDER}/{hash_}.json"
