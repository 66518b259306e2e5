"""What a pass depends on beyond the image."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from knowngood.evidence.judge import DATA
from knowngood.gate.job import Data
from knowngood.gate.protocol import LOGIC
from knowngood.matrix.model import Gate
from knowngood.matrix.workload import Mount, Workload
from knowngood.system import console
from knowngood.system.errors import HostError
from knowngood.system.files import write_atomically
from knowngood.system.text import human_size

_JUDGED_BY = {
    *("prepare", "command", "cpu_command", "env"),
    *("logs", "epoch_done", "loss", "loss_falls", "outputs", "verify"),
}


def locate(mount: Mount, folder: Path) -> Data:
    source = Path(os.path.abspath(folder / os.path.expanduser(mount.source)))
    target = str(PurePosixPath("/workload", mount.target))
    return Data(source, target, mount.version is None, mount.writable)


def criteria(
    workload: Workload, gate: Gate, located: Sequence[Data], cache: Path
) -> dict[str, str]:
    """A key that is unset is left out, so that a release which adds one outdates no pass."""
    settings = workload.model_dump(include=_JUDGED_BY, exclude_defaults=True)
    found = {
        key: each if isinstance(each, str) else json.dumps(each, sort_keys=True)
        for key, each in settings.items()
    }
    if workload.fetch:
        fetched = next((data.fetched.digest for data in located if data.fetched), "nothing")
        found[f"{DATA}from fetch"] = fetched
    own = [data for data in located if not data.fetched]
    for mount, data in zip(workload.data, own, strict=True):
        version = mount.version or fingerprint(data.source, cache)
        found[DATA + mount.target] = version + ", writable" * mount.writable
    return found | {"gate.gpus": str(gate.gpus), "the meaning of a pass": str(LOGIC)}


def fingerprint(source: Path, cache: Path) -> str:
    """A hash of the names and contents under `source`. It is reused while no file is touched."""
    files = {name: path.lstat() for name, path in sorted(_walk(source))}
    stamps = [
        (name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for name, s in files.items()
    ]
    stamp = hashlib.sha256(repr(stamps).encode()).hexdigest()
    note = cache / hashlib.sha256(os.fsencode(source)).hexdigest()[:32]
    with suppress(OSError, ValueError):
        noted_stamp, noted = note.read_text().split()
        if noted_stamp == stamp:
            return noted
    if (size := sum(stat.st_size for stat in files.values())) > 1e9:
        console.say(f"Reading {human_size(size)} in {source} once, to fingerprint it.")
    total = hashlib.sha256()
    for name, path in sorted(_walk(source)):
        total.update(os.fsencode(name) + b"\0" + _hash_file(path))
    with suppress(HostError):  # a read-only checkout can still be asked for its status
        write_atomically(note, f"{stamp} {total.hexdigest()}")
    return total.hexdigest()


def _walk(source: Path) -> Iterator[tuple[str, Path]]:
    source = source.resolve()
    if not source.is_dir():
        yield "", source
    for parent, folders, names in os.walk(source):
        for name in (*folders, *names):
            path = Path(parent, name)
            if path.is_symlink() or path.is_file():
                yield str(path.relative_to(source)), path


def _hash_file(path: Path) -> bytes:
    if path.is_symlink():
        return hashlib.sha256(b"link\0" + os.fsencode(os.readlink(path))).digest()
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.digest()
