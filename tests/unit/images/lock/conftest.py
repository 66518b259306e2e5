"""A package index and a conda channel in a folder, reached as a user's mirrors would be."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path
from urllib.parse import quote

import pytest

from knowngood.images.lock import conda


class Mirrors:
    def __init__(self, folder):
        self.folder, self.records = folder, {}

    def wheel(self, name, version, *requires, day="2020-01-01", index="simple"):
        folder = self.folder / index / name
        folder.mkdir(parents=True, exist_ok=True)
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {each}" for each in requires]
        stem = f"{name.replace('-', '_')}-{version}"
        with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines))
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")
        self._list(folder / f"{stem}-py3-none-any.whl", day)

    def sdist(self, name, version, setup_py):
        folder = self.folder / "simple" / name
        (folder / f"{name}-{version}").mkdir(parents=True)
        (folder / f"{name}-{version}/setup.py").write_text(setup_py)
        made = shutil.make_archive(
            folder / f"{name}-{version}", "gztar", folder, f"{name}-{version}"
        )
        self._list(Path(made), "2020-01-01")

    def _list(self, path, day):
        link = f"{quote(path.name)}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}"
        with path.with_name("index.html").open("a") as page:
            print(f'<a href="{link}" data-upload-time="{day}T12:00:00Z">x</a>', file=page)

    def conda(self, name, version, *depends, build="0", year=2023):
        file = f"{name}-{version}-{build}.conda"
        self.records[file] = {
            "name": name,
            "version": version,
            "build": build,
            "build_number": 0,
            "depends": depends,
            "subdir": "linux-64",
            "timestamp": (year - 1970) * 31_557_600_000,
            "sha256": hashlib.sha256(file.encode()).hexdigest(),
        }
        for subdir, records in (("linux-64", self.records), ("noarch", {})):
            path = self.folder / "conda-forge" / subdir / "repodata.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({"packages": {}, "packages.conda": records}))
        conda._gateway.cache_clear()


@pytest.fixture
def mirrors(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("mirrors")
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "")  # overrides this machine's pip.conf
    monkeypatch.setenv("PIP_INDEX_URL", (folder / "simple").as_uri())
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", folder.as_uri())
    monkeypatch.setenv("UV_CACHE_DIR", str(folder / "cache"))
    made = Mirrors(folder)
    made.conda("python", "3.12.1", "zlib")
    made.conda("zlib", "1.2")
    made.conda("pip", "24.0", "python", build="pyh0")
    for name in ("gcc", "gxx"):
        made.conda(name, "12.1")
    for name in ("binutils", "git", "make", "sysroot_linux-64"):
        made.conda(name, "2.17")
    yield made
    conda._gateway.cache_clear()
