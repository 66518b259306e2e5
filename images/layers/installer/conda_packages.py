"""Conda packages: each line is `SUBDIR/FILE SHA256` to install, or `- NAME` to remove."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler
from download import fetch

CHANNEL = "conda-forge"


def install(prefix: Path, lines: list[str]) -> None:
    pairs = [line.split() for line in lines]
    with ThreadPoolExecutor(6) as pool:
        added = list(pool.map(lambda pair: _record(*pair), [p for p in pairs if p[0] != "-"]))
    gone = {name for mark, name in pairs if mark == "-"} | {new.name.normalized for new in added}
    present = map(rattler.PrefixRecord.from_path, sorted(prefix.glob("conda-meta/*.json")))
    kept = [record for record in present if record.name.normalized not in gone]

    # Unpacked on the layer's own file system, so that installing links files and copies none.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as unpacked:
        asyncio.run(
            rattler.install(
                [*kept, *added],
                prefix,
                cache_dir=Path(unpacked),
                platform=rattler.Subdir("linux-64"),
                execute_link_scripts=False,
                show_progress=False,
            )
        )
        for record in added:
            _describe(prefix, f"{record.name.normalized}-{record.version}-{record.build}")
    (prefix / "conda-meta/history").write_text("")


def _record(path: str, sha256: str) -> rattler.RepoDataRecord:
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    config = rattler.ChannelConfig(alias.rstrip("/") + "/") if alias else None
    archive = fetch(f"{rattler.Channel(CHANNEL, config).base_url.rstrip('/')}/{path}", sha256)
    subdir, file_name = path.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256)
    )
    return rattler.RepoDataRecord(package, file_name, archive.as_uri(), f"file:///{CHANNEL}")


def _describe(prefix: Path, package: str) -> None:
    """Keeps the package's licence texts, and a record of it with nothing of this build in it."""
    path = prefix / "conda-meta" / f"{package}.json"
    record = json.loads(path.read_text())
    info = Path(record.pop("extracted_package_dir"), "info")
    record.update(json.loads((info / "index.json").read_text()))
    for key in ("link", "package_tarball_full_path"):
        record.pop(key, None)
    record["files"].sort()
    record["paths_data"]["paths"].sort(key=lambda entry: entry["_path"])
    path.write_text(json.dumps(record, sort_keys=True))

    licences = prefix / "share/licenses" / record["name"]
    if (info / "licenses").is_dir():
        shutil.copytree(info / "licenses", licences, dirs_exist_ok=True)
    elif (info / "LICENSE.txt").is_file():
        licences.mkdir(parents=True, exist_ok=True)
        shutil.copy(info / "LICENSE.txt", licences)
