"""A folder per job, which the node and this machine share. It outlives a run that is killed."""

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from knowngood.gate.job import Job
from knowngood.gate.transcript import Transcript
from knowngood.system.engine.owner import owner_is_gone, owner_labels

# An owner on another login node cannot be seen, but it touches its folder while it lives.
_SILENT_SECONDS = 900
_CHUNK = 1 << 20


@dataclass
class Spool:
    folder: Path
    _offsets: dict[str, int] = field(default_factory=dict)

    @classmethod
    def create(cls, parent: Path, job: Job) -> "Spool":
        folder = parent / f"knowngood-{job.cell}-{secrets.token_hex(4)}"
        folder.mkdir(mode=0o700, parents=True)
        (folder / "owner").write_text(json.dumps(owner_labels()))
        (folder / "data").write_bytes(b"".join(_stamps(job)))
        (folder / "written").write_text("".join(f"{path}\n" for path in job.written))
        # Made here, since NFS goes on denying a file that it once found missing.
        for name in ("stdout", "stderr", "notes", "slurm"):
            (folder / name).touch()
        return cls(folder)

    @classmethod
    def orphans(cls, parent: Path) -> list["Spool"]:
        return [cls(folder) for folder in parent.glob("knowngood-*") if _is_abandoned(folder)]

    @property
    def name(self) -> str:
        """Also the job's name in Slurm."""
        return self.folder.name

    @property
    def options(self) -> list[str]:
        """For `sbatch`, which reads `%` in an output's path as a pattern."""
        output = str(self.folder / "slurm").replace("%", "%%")
        return [f"--job-name={self.name}", f"--chdir={self.folder}", f"--output={output}"]

    def notes(self) -> dict[str, str]:
        """What the job's script has said so far, by first word."""
        *lines, _ = (self.folder / "notes").read_text(errors="replace").split("\n")
        return {word: rest for word, _, rest in (line.partition(" ") for line in lines)}

    def slurm_said(self) -> str:
        return (self.folder / "slurm").read_text(errors="replace")

    def relay(self, transcript: Transcript) -> None:
        """Pass on new output. Each look opens the files again, which makes NFS look too."""
        os.utime(self.folder)
        for name, take in (("stdout", transcript.stdout), ("stderr", transcript.stderr)):
            with (self.folder / name).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(self._offsets.get(name, 0))
                while file.tell() < size and (chunk := file.read(_CHUNK)):
                    take(chunk)
                self._offsets[name] = file.tell()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _stamps(job: Job) -> Iterator[bytes]:
    for data in job.data:
        if data.fingerprinted_here:
            status = data.source.stat()
            yield os.fsencode(f"{status.st_ino} {status.st_mtime_ns // 10**9}\n{data.source}\n")


def _is_abandoned(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        status = folder.stat()
        return status.st_uid == os.getuid() and (
            status.st_mtime < time.time() - _SILENT_SECONDS
            or owner_is_gone(json.loads((folder / "owner").read_text()))
        )
    return False
