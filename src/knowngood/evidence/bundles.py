"""Evidence files packed as one blob. Pure."""

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from knowngood.evidence.store import is_evidence, is_intact
from knowngood.system.errors import HostError, InputError

_VERSION = 1


class Unreadable(HostError):
    pass


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes] = field(default_factory=dict)
    covers: frozenset[str] = frozenset()  # the tags of the bundles that were joined into this one

    @classmethod
    def join(cls, bundles: Iterable["Bundle"]) -> "Bundle":
        files: dict[str, bytes] = {}
        covers: set[str] = set()
        for bundle in bundles:
            covers |= bundle.covers
            for name, content in bundle.files.items():
                if name not in files or not is_intact(name, files[name]):
                    files[name] = content
        return cls(files, frozenset(covers))

    def pack(self) -> bytes:
        texts = {name: content.decode(errors="replace") for name, content in self.files.items()}
        document = {"version": _VERSION, "files": texts, "covers": sorted(self.covers)}
        return gzip.compress(json.dumps(document, sort_keys=True).encode(), 6, mtime=0)

    @classmethod
    def unpack(cls, packed: bytes, where: str) -> "Bundle":
        """Files that this version does not know are kept, so that joining loses none."""
        try:
            document = json.loads(gzip.decompress(packed))
            if document["version"] != _VERSION:
                raise InputError(f"{where} is evidence in a newer format. Upgrade knowngood.")
            files = {name: text.encode() for name, text in document["files"].items()}
            return cls(files, frozenset(document.get("covers", ())))
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError):
            raise Unreadable(f"{where} is not readable evidence, and may hide a failure.") from None

    @property
    def evidence(self) -> dict[str, bytes]:
        return {name: content for name, content in self.files.items() if is_evidence(name)}
