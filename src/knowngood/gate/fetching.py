"""Running `workload.fetch` in an image, with the network, and keeping what it wrote."""

import io
import os
import posixpath
import shlex
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from knowngood.gate import fetched
from knowngood.gate.fetched import Fetched
from knowngood.matrix.workload import Workload
from knowngood.system import console, mirrors
from knowngood.system.engine import Engine, owner_labels, translate_errors
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import some

_TRUSTED = "/.knowngood-ca.pem"
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO")
_PASSED_ON = ("HF_TOKEN", "HF_ENDPOINT", "HF_HUB_DISABLE_XET", "HF_HUB_DOWNLOAD_TIMEOUT")
_THE_ENGINES = ("/run", "/etc", "/dev", "/proc", "/sys", _TRUSTED)
_CHANGED, _ADDED = 0, 1
_MOST_PLACES = 32
_IS_FOLDER = 1 << 31  # in Go's file modes


def run(engine: Engine, image: str, workload: Workload, home: Path) -> Fetched:
    home.mkdir(parents=True, exist_ok=True)
    with translate_errors("run workload.fetch"), _container(engine, image, workload) as container:
        output = engine.api.attach(container, stream=True)
        engine.api.start(container)
        for chunk in output:
            console.say(chunk.decode(errors="replace").rstrip())
        if code := engine.api.wait(container)["StatusCode"]:
            raise HostError(f"workload.fetch exited {code}, so nothing was tested.")
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            (files := Path(scratch, "files")).mkdir()
            places = _copy_out(engine, container, _written(engine, container), files)
            return Fetched.keep(home, files, places)


@contextmanager
def _container(engine: Engine, image: str, workload: Workload) -> Iterator[str]:
    trusted = mirrors.certificates(os.environ)
    variables = {
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
        **dict.fromkeys(_BUNDLES if trusted else (), _TRUSTED),
        **mirrors.settings(os.environ, Path.home()),
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        # Settings that keep the gate from looking for a network would stop the download too.
        **{name: value for name, value in workload.env.items() if not name.endswith("_OFFLINE")},
    }
    steps = " && ".join(f"$s -c {shlex.quote(command)}" for command in workload.fetch)
    container = engine.api.create_container(
        image,
        ["-c", f"s=$(command -v bash || echo sh); {steps}"],
        entrypoint=["sh"],
        environment=variables,
        labels=owner_labels(),
        host_config=engine.api.create_host_config(network_mode="host"),
    )["Id"]
    try:
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
            member = tarfile.TarInfo(_TRUSTED.lstrip("/"))
            member.size = len(trusted)
            tar.addfile(member, io.BytesIO(trusted))
        engine.api.put_archive(container, "/", packed.getvalue())
        yield container
    finally:
        engine.remove_container(container)


def _written(engine: Engine, container: str) -> list[str]:
    """The topmost of the paths that are new."""
    changes = {
        each["Path"]: each["Kind"]
        for each in engine.api.diff(container) or ()
        if not any(Path(each["Path"]).is_relative_to(top) for top in _THE_ENGINES)
    }
    parents = set(map(posixpath.dirname, changes))
    altered = [
        path
        for path, kind in changes.items()
        if kind != _ADDED and path not in parents
        if kind != _CHANGED or not engine.api.get_archive(container, path)[1]["mode"] & _IS_FOLDER
    ]
    if altered:
        raise InputError(
            f"workload.fetch changed the image's own {some(altered)}. It may only add files; "
            "other changes belong in workload.build or workload.prepare."
        )
    added = {path for path, kind in changes.items() if kind == _ADDED}
    tops = sorted(path for path in added if posixpath.dirname(path) not in added)
    if len(tops) > _MOST_PLACES:
        raise InputError(
            f"workload.fetch wrote in {len(tops)} places ({some(tops, 3)}), and each becomes a "
            "mount. Download into a folder that the image does not have."
        )
    return tops


def _copy_out(
    engine: Engine, container: str, paths: Sequence[str], files: Path
) -> tuple[tuple[str, bool], ...]:
    places: list[tuple[str, bool]] = []
    for n, path in enumerate(paths):
        with tempfile.TemporaryFile(dir=files.parent) as archive:
            archive.writelines(engine.api.get_archive(container, path)[0])
            archive.seek(0)
            fetched.unpack(archive, files.with_name(str(n)))
        top = files.with_name(str(n)) / posixpath.basename(path)
        if top.is_symlink():
            console.warn(f"workload.fetch made the link {path}, which cannot be a mount.")
        elif top.is_file() or any(top.iterdir()):
            places.append((path, top.is_dir()))
            top.rename(files / str(len(places) - 1))
    return tuple(places)
