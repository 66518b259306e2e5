"""What differs between two images."""

import hashlib
import posixpath
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO

from knowngood.system.engine import Engine
from knowngood.system.errors import HostError

_SETTINGS = ("Cmd", "Entrypoint", "Env", "Labels", "User", "Volumes", "WorkingDir")


def compare(engine: Engine, first: str, second: str) -> list[str]:
    """The paths that differ in content, kind, mode or owner, then settings, as `config:Env`.

    File times do not count: only some engines can fix them.
    """
    with ThreadPoolExecutor(2) as pool:
        a, b = pool.map(partial(_read, engine), (first, second))
    return sorted(name for name in a.keys() | b.keys() if a.get(name) != b.get(name))


def fingerprints(stream: IO[bytes]) -> dict[str, object]:
    """For each path in a tar stream, a value that is equal for equal files."""
    found: dict[str, object] = {}
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
        for member in archive:
            path = _absolute(member.name)
            if member.islnk():
                found[path] = found.get(_absolute(member.linkname))
                continue
            digest = hashlib.sha256()
            if member.isfile() and (content := archive.extractfile(member)):
                while chunk := content.read(1 << 20):
                    digest.update(chunk)
            extended = {k: v for k, v in member.pax_headers.items() if ".xattr." in k}
            kind = (member.type, member.linkname, member.devmajor, member.devminor)
            found[path] = (kind, member.mode, member.uid, member.gid, extended, digest.digest())
    return found


def _read(engine: Engine, reference: str) -> dict[str, object]:
    try:
        with engine.export(reference) as stream:
            found = fingerprints(stream)
    except tarfile.TarError as error:
        raise HostError(f"The engine's export of {reference} broke off: {error}.") from error
    image = engine.image(reference)
    return found | {f"config:{name}": image and image.config.get(name) for name in _SETTINGS}


def _absolute(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/"))
