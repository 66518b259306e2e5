"""What `workload.fetch` downloaded: one folder, with an entry for each place that it wrote.

As an archive it is a layer that lies over the supervisor's image, so that it reaches a cluster the
same way. That layer's digest is its fingerprint.
"""

import hashlib
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty, write_atomically

IN_LAYER = "supervisor/fetched"
ABOUT_FETCHED = "dev.knowngood.fetched"  # the label that describes it in a registry
_ABOUT = "about.json"


@dataclass(frozen=True)
class Fetched:
    home: Path
    digest: str
    size: int
    places: tuple[tuple[str, bool], ...]  # each path in the image, and whether it is a folder

    @classmethod
    def load(cls, home: Path) -> "Fetched | None":
        return cls.parse(home, read_or_empty(home / _ABOUT))

    @classmethod
    def parse(cls, home: Path, text: bytes | str) -> "Fetched | None":
        try:
            about = json.loads(text)
            places = tuple((str(path), bool(is_folder)) for path, is_folder in about["places"])
            digest = f"sha256:{bytes.fromhex(about['digest'].removeprefix('sha256:')).hex()}"
            return cls(home, digest, int(about["size"]), places)
        except (ValueError, KeyError, TypeError, AttributeError):
            return None

    @classmethod
    def keep(cls, home: Path, files: Path, places: tuple[tuple[str, bool], ...]) -> "Fetched":
        """Takes over `files`, in which entry N is place N."""
        digest = hashlib.sha256()
        with _archive(files) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
            fetched = cls(home, f"sha256:{digest.hexdigest()}", file.tell(), places)
        fetched._settle(files)
        fetched.save()
        return fetched

    @property
    def folder(self) -> Path:
        return self.home / self.name

    @property
    def name(self) -> str:
        return f"fetched-{self.digest.removeprefix('sha256:')[:16]}"

    @property
    def about(self) -> str:
        return json.dumps({"digest": self.digest, "size": self.size, "places": self.places})

    def save(self) -> None:
        write_atomically(self.home / _ABOUT, self.about)

    @contextmanager
    def archive(self) -> Iterator[IO[bytes]]:
        with _archive(self.folder) as file:
            yield file

    def restore(self, archive: IO[bytes]) -> None:
        with tempfile.TemporaryDirectory(dir=self.home) as scratch:
            unpack(archive, Path(scratch))
            Path(scratch, IN_LAYER).mkdir(parents=True, exist_ok=True)
            self._settle(Path(scratch, IN_LAYER))

    def _settle(self, files: Path) -> None:
        """Any user may write in the gate's view of it. On this machine, `home` keeps them out."""
        for path in (files, *files.rglob("*")):
            if not path.is_symlink():
                path.chmod(_mode(path))
        self.home.chmod(0o700)
        for old in self.home.glob("fetched-*"):
            shutil.rmtree(old, ignore_errors=True)
        files.rename(self.folder)


def unpack(archive: IO[bytes], folder: Path) -> None:
    """Plain files, folders and links, none of which may lead a later entry out of the folder."""
    with tarfile.open(fileobj=archive, mode="r|") as tar:
        for member in tar:
            path = folder / member.name
            if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
                raise HostError(f"The fetched data has an entry outside its folder: {member.name}.")
            (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
            if member.issym():
                path.symlink_to(member.linkname)
            elif member.islnk():
                if (first := (folder / member.linkname).resolve()).is_relative_to(folder.resolve()):
                    shutil.copy(first, path)
            elif content := member.isfile() and tar.extractfile(member):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                path.chmod(member.mode & 0o777 | 0o600)


def _mode(path: Path) -> int:
    return 0o777 if path.stat().st_mode & 0o100 else 0o666


@contextmanager
def _archive(files: Path) -> Iterator[IO[bytes]]:
    """The same bytes on every machine. /tmp is often memory, so it is made beside the files."""
    with tempfile.TemporaryFile(dir=files.parent) as file:
        with tarfile.open(fileobj=file, mode="w") as tar:
            for path in (files, *sorted(files.rglob("*"))):
                member = tarfile.TarInfo(Path(IN_LAYER, path.relative_to(files)).as_posix())
                if path.is_symlink():
                    member.type, member.linkname = tarfile.SYMTYPE, os.readlink(path)
                    tar.addfile(member)
                elif path.is_dir():
                    member.type, member.mode = tarfile.DIRTYPE, 0o777
                    tar.addfile(member)
                else:
                    member.mode, member.size = _mode(path), path.stat().st_size
                    with path.open("rb") as content:
                        tar.addfile(member, content)
        file.seek(0)
        yield file
