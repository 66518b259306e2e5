"""Podman's client sends secrets as files in the build context, where `COPY .` would find them.

It writes each at the top of the context, and sends it twice. The service takes the copy at the top
away before it builds. Podman 4.3 leaves the other, which lies under the context's own full path.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from knowngood.images.build.job import Build

_IGNORE_FILES = (".containerignore", ".dockerignore")
_RULES = b"\n!podman-build-secret*\n*/**/podman-build-secret*\n"


def stage(job: Build, folder: Path) -> tuple[Build, list[str]]:
    """The job on a private copy of its context, and options that leave the second copies out."""
    context = shutil.copytree(job.folder, folder / "context", symlinks=True)
    files = (context / job.context / name for name in _IGNORE_FILES)
    theirs = next(filter(Path.is_file, files), None)
    (folder / "ignore").write_bytes((theirs.read_bytes() if theirs else b"") + _RULES)
    return replace(job, folder=context), [f"--ignorefile={folder / 'ignore'}"]
