"""known-good.json: the published images and their evidence, for machines that have no project."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from knowngood.system.errors import HostError, InputError
from knowngood.system.text import decode, human_size, printable, read_text

VERSION = 1
SIZE_LIMIT = 64_000_000
_TIMEOUT = 30


@dataclass(frozen=True)
class Pass:
    gpu: str  # "sm86" or "cpu"
    name: str | None  # the GPU's, as its driver gave it
    driver: str | None
    at: str
    peak_memory: int | None = None  # of the host's, in bytes
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failure:
    gpu: str
    driver: str | None
    cause: str | None
    at: str


@dataclass(frozen=True)
class Image:
    cell: str
    framework: str
    cuda: str | None
    gpu: str
    archs: tuple[str, ...]  # empty if unknown
    digest: str
    reference: str  # repository@digest, or the immutable tag where there is no registry
    tags: tuple[str, ...] = ()
    passed: tuple[Pass, ...] = ()
    failed: tuple[Failure, ...] = ()
    ptx_cuda: str | None = None  # the toolkit that compiled its code, if not `cuda`
    foreign: bool = False  # it was not built from our layers, and keeps its own entry point


@dataclass(frozen=True)
class Superseded:
    """Once published, with nothing against it. No cell's tag names it any more."""

    digest: str
    cell: str
    drivers: tuple[int, ...] = ()  # the branches that it passed on
    ours: bool = True  # False for another project's or workload's, which nothing here replaces


@dataclass(frozen=True)
class Revoked:
    digest: str
    reason: str
    cell: str | None = None
    drivers: tuple[int, ...] = ()
    ours: bool = True
    published: str | None = None


@dataclass(frozen=True)
class Mount:
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Needs:
    """What the workload asks of whoever runs it."""

    gpus: int = 1
    data: tuple[Mount, ...] = ()
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class KnownGood:
    generated: str
    name: str
    images: tuple[Image, ...]  # in the matrix's order of preference
    revoked: tuple[Revoked, ...] = ()
    superseded: tuple[Superseded, ...] = ()
    fallbacks: tuple[Image, ...] = ()  # for each cell whose tag has gone bad, its last good image
    needs: Needs = Needs()

    def to_json(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}


def target_of(cell: str) -> str:
    """A cell's id without its driver."""
    return re.sub(r"-r\d+$", "", cell)


def dumps(known_good: KnownGood) -> str:
    return json.dumps(known_good.to_json(), indent=2) + "\n"


def loads(text: str, origin: str = "known-good.json") -> KnownGood:
    """Keys that this version does not know are ignored."""
    from pydantic import TypeAdapter, ValidationError

    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: not JSON ({error}). `knowngood report` writes it.") from error
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{origin}: not a known-good.json. `knowngood report` writes it.")
    if version > VERSION:
        raise InputError(
            f"{origin}: format version {version} is newer than this knowngood reads ({VERSION}). "
            "Upgrade knowngood."
        )
    try:
        return TypeAdapter(KnownGood).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{origin}: {where}: {first['msg']}.") from error


def load(path_or_url: Path | str) -> KnownGood:
    """From a file, the folder that `report` wrote, or an http(s) address."""
    source = str(path_or_url)
    if source.lower().startswith(("http://", "https://")):
        return loads(_fetch(source), printable(source))
    path = Path(source) / "known-good.json" if Path(source).is_dir() else Path(source)
    return loads(read_text(path, SIZE_LIMIT), str(path))


def _fetch(url: str) -> str:
    import requests

    shown = printable(url)
    body = bytearray()
    try:
        with requests.get(url, timeout=_TIMEOUT, stream=True) as response:
            if not response.ok:
                kind = InputError if response.status_code in (404, 410) else HostError
                raise kind(f"{shown}: the server says {response.status_code} {response.reason}.")
            for chunk in response.iter_content(1 << 16):
                body += chunk
                if len(body) > SIZE_LIMIT:
                    raise InputError(f"{shown}: larger than the limit of {human_size(SIZE_LIMIT)}.")
    except requests.RequestException as error:
        kind = InputError if isinstance(error, ValueError) else HostError
        raise kind(f"Cannot fetch {shown}: {printable(str(error))}") from error
    return decode(bytes(body))
