"""A zip file of records, the machine's first. It is whole after each one that is added."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from knowngood.system.errors import InputError
from scripts.gpu_checks import ROOT, Record

FORMAT = 1


def start(path: Path, machine: Record) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    zipfile.ZipFile(path, "w").close()
    add(path, {**machine, "format": FORMAT})


def add(path: Path, record: Record) -> None:
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        words = "-".join(re.findall(r"[\w.]+", record["name"].lower()))
        text = json.dumps(record).replace(f"{ROOT}/", "")
        archive.writestr(f"{len(archive.namelist()):03}-{words}.json", text)


def read(path: Path) -> Iterator[Record]:
    try:
        with zipfile.ZipFile(path) as archive:
            records = [json.loads(archive.read(name)) for name in archive.namelist()]
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an archive of gpu-check's: {error}.") from error
    if not (records and isinstance(records[0], dict) and records[0].get("format") == FORMAT):
        raise InputError(f"{path} is not an archive of gpu-check's, in format {FORMAT}.")
    return iter(records)
