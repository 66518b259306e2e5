"""Lines from the workload's pipes and log files, whatever bytes they hold."""

import contextlib
import fcntl
import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator

_CHUNK = 1 << 20
_LONGEST = 16 * 1024
_OVERLAP = 256  # a line that is cut repeats this much, so that no phrase is lost in the cut
_MARK = 4096
_F_SETPIPE_SZ = 1031
_NOISE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[@-_])"
    r"|[\x00-\x08\x0b-\x1f\x7f\ufeff]"
)


def matching_files(folder: str, pattern: str) -> Iterator[tuple[str, os.stat_result]]:
    """The regular files that a glob names, with those inside the folders that it names."""
    for match in glob.iglob(os.path.join(glob.escape(folder), pattern), recursive=True):
        inside = (os.path.join(top, name) for top, _, names in os.walk(match) for name in names)
        for path in inside if os.path.isdir(match) else [match]:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                if stat.S_ISREG(status.st_mode) and "/__pycache__/" not in path:
                    yield path, status


class Source:
    """Splits bytes into lines. A carriage return ends one too, as in a progress bar."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.received = 0
        self._rest = b""

    def split(self, data: bytes) -> list[str]:
        self.received += len(data)
        whole, _, self._rest = (self._rest + data).replace(b"\r", b"\n").rpartition(b"\n")
        if len(self._rest) > _LONGEST:
            whole, self._rest = whole + b"\n" + self._rest, self._rest[-_OVERLAP:]
        return _lines(whole)

    def unfinished(self) -> list[str]:
        """The line that has no end yet, if any."""
        return _lines(self._rest)

    def flush(self) -> list[str]:
        return self.split(b"\n") if self._rest else []


def _lines(data: bytes) -> list[str]:
    lines = list(filter(None, _NOISE.sub("", data.decode(errors="replace")).split("\n")))
    if max(map(len, lines), default=0) <= _LONGEST:
        return lines
    step = _LONGEST - _OVERLAP
    return [line[at : at + _LONGEST] for line in lines for at in range(0, len(line), step)]


class Pipe(Source):
    """We hold both ends, so it outlives each command. With a path, it is a named pipe."""

    def __init__(self, name: str, path: str | None = None) -> None:
        super().__init__(name)
        if path:
            os.mkfifo(path)
            self.reader = self.writer = os.open(path, os.O_RDWR)
        else:
            self.reader, self.writer = os.pipe()
        os.set_blocking(self.reader, False)
        with contextlib.suppress(OSError):
            fcntl.fcntl(self.reader, _F_SETPIPE_SZ, _CHUNK)

    def read(self) -> list[str]:
        """All that is waiting, since one read takes as much as the pipe can hold."""
        try:
            return self.split(os.read(self.reader, _CHUNK))
        except BlockingIOError:
            return []


class LogFile(Source):
    """Follows one file from an offset, and starts over when the file is rewritten."""

    def __init__(self, name: str, path: str, offset: int) -> None:
        super().__init__(name)
        self._file = os.open(path, os.O_RDONLY)
        self._offset = offset
        self._marks = self._read_marks()

    def read(self) -> list[str]:
        lines = []
        if self._read_marks() != self._marks:
            self._offset, lines = 0, self.flush()
        data = os.pread(self._file, _CHUNK, self._offset)
        self._offset += len(data)
        self._marks = self._read_marks()
        return lines + self.split(data)

    def unread(self) -> int:
        return max(0, os.fstat(self._file).st_size - self._offset)

    def _read_marks(self) -> tuple[bytes, bytes]:
        """The first and the last bytes of what we have passed."""
        size = min(_MARK, self._offset)
        return os.pread(self._file, size, 0), os.pread(self._file, size, self._offset - size)


class LogFiles:
    """The files that match some globs. What they held at the start is not from this run."""

    def __init__(self, folder: str, patterns: Iterable[str]) -> None:
        self._folder = folder
        self._patterns = tuple(patterns)
        self.files: dict[tuple[int, int], LogFile] = {}  # by inode, which a rename keeps
        self.discover(from_start=False)

    def discover(self, from_start: bool = True) -> None:
        for pattern in self._patterns:
            for path, status in matching_files(self._folder, pattern):
                key = (status.st_dev, status.st_ino)
                if key not in self.files:
                    name = os.path.relpath(path, self._folder)
                    with contextlib.suppress(OSError):
                        self.files[key] = LogFile(name, path, 0 if from_start else status.st_size)
