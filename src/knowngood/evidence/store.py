"""Evidence on disk: `<inputs>/<time>-<what>-<id>.json`, with any log beside it.

The id is a hash of the file. So folders merge by copying, and damage shows. The name says enough
that a damaged failure or withdrawal still blocks its image.
"""

import hashlib
import json
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from knowngood.evidence import documents
from knowngood.evidence.ledger import Ledger
from knowngood.evidence.records import VERSION, Attempt, Record, Withdrawal
from knowngood.system import console
from knowngood.system.errors import InputError
from knowngood.system.files import read_or_empty, write_atomically

_R = TypeVar("_R", bound=Record)
_TIME = "%Y-%m-%dT%H:%M:%S.%fZ"
_NAME = re.compile(
    r"(?P<inputs>[0-9a-f]{64})/(?P<day>\d{8})T(?P<time>\d{6})Z-"
    r"(?P<what>[a-z-]+)-(?P<id>[0-9a-f]{12})\.(?P<suffix>json|log)"
)


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Annotated[Record, Field(discriminator="kind")])


def _hash(content: bytes) -> str:
    # A checkout on Windows may have changed the line ends.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]


def file_name(record: Record) -> str:
    what = f"{record.stage}-{record.verdict}" if isinstance(record, Attempt) else record.kind
    time = re.sub(r"[-:]", "", record.at[:19])
    return f"{record.inputs}/{time}Z-{what}-{record.id}.json"


def is_evidence(name: str) -> bool:
    return bool(_NAME.fullmatch(name) or documents.NAME.fullmatch(name))


def is_intact(name: str, content: bytes) -> bool:
    match = _NAME.fullmatch(name)
    if match is None:
        return documents.is_intact(name, content)
    return match["suffix"] == "log" or match["id"] == _hash(content)


def list_files(folder: Path) -> Iterator[str]:
    """The names of the records, logs and documents in an evidence folder."""
    if folder.is_dir():
        for entry in os.scandir(folder):
            if entry.is_dir():
                names = (f"{entry.name}/{name}" for name in os.listdir(entry))
                yield from filter(is_evidence, names)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged: set[str] = set()
        self.added: list[Record] = []  # by this process
        self.ledger = Ledger()
        self.documents = documents.Documents(folder)
        self._lock = threading.Lock()
        self.reload()

    def reload(self) -> None:
        with self._lock:
            warned, self.damaged = self.damaged, set()
            files = (name for name in list_files(self.folder) if name.endswith(".json"))
            names = (name for name in files if not name.startswith(documents.FOLDER))
            self.ledger.reset(filter(None, map(self._read, names)))
            for name in sorted(self.damaged - warned):
                console.warn(f"{self.folder / name} is damaged. Restore it from a copy if you can.")

    def add(self, record: _R, log: str | None = None) -> _R:
        """Stamp a record, write it, and return it as stored."""
        with self._lock:
            at, after = self._now()
            stamped = replace(record, at=at, after=after)
            content = _adapter().dump_json(stamped, indent=1, exclude={"id"}, exclude_none=True)
            stored = replace(stamped, id=_hash(content))
            write_atomically(self.folder / file_name(stored), content)
            self.ledger.add(stored)
            self.added.append(stored)
        # The record goes first: a disk with no room for the log must not lose a failure.
        if isinstance(record, Attempt):
            subject = record.subject
            self.documents.save(
                [record.criteria, *((subject.files, subject.packages) if subject else ())]
            )
        if log:
            write_atomically(self.log_path(stored), log.encode(errors="replace"))
        return stored

    def receive(self, name: str, content: bytes) -> bool:
        """Keep another machine's file if it is new here or mends ours. `reload` afterwards."""
        path = self.folder / name
        if not is_evidence(name):
            return False
        if path.exists() and (not is_intact(name, content) or is_intact(name, read_or_empty(path))):
            return False
        write_atomically(path, content)
        return True

    def log_path(self, record: Record) -> Path:
        return (self.folder / file_name(record)).with_suffix(".log")

    def log(self, record: Record) -> str:
        return read_or_empty(self.log_path(record)).decode(errors="replace")

    def _now(self) -> tuple[str, str | None]:
        """The time; and, if that would put it before a known record, a later place in the order."""
        now = datetime.now(timezone.utc).strftime(_TIME)
        if now > self.ledger.clock:
            return now, None
        later = datetime.strptime(self.ledger.clock, _TIME) + timedelta(microseconds=1)
        return now, later.strftime(_TIME)

    def _read(self, name: str) -> Record | None:
        with open(f"{self.folder}/{name}", "rb") as file:
            content = file.read()
        if not is_intact(name, content):
            self.damaged.add(name)
            return _stand_in(name)
        try:
            record = _adapter().validate_json(content)
        except ValidationError:
            record = None
        if record is None or record.version != VERSION:
            raise InputError(
                f"{self.folder / name}: evidence in format {json.loads(content).get('version')}, "
                f"which this knowngood (format {VERSION}) cannot read. Upgrade knowngood."
            )
        return replace(record, id=_hash(content))


def _stand_in(name: str) -> Record | None:
    """What a damaged file must be assumed to have said. Good news is simply lost."""
    match = _NAME.fullmatch(name)
    assert match
    at = datetime.strptime(match["day"] + match["time"], "%Y%m%d%H%M%S").strftime(_TIME)
    inputs, reason = match["inputs"], f"Its record, {Path(name).name}, is damaged."
    if match["what"] == "withdrawal":
        return Withdrawal(
            id=match["id"], at=at, inputs=inputs, target="", digest="", reason=reason, by="unknown"
        )
    if match["what"] == "training-failed":
        return Attempt(
            id=match["id"],
            at=at,
            inputs=inputs,
            target="",
            stage="training",
            verdict="failed",
            cause="damaged-evidence",
            reason=f"A training failed. {reason}",
        )
    return None
