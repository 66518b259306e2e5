"""A log file as a stream of text, however it was encoded or compressed."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from knowngood.system.errors import InputError

_PIECE = 64 * 1024
_NOT_LOGS = {
    b"\x7fELF": "a program or library. For its GPU code, use `knowngood inspect`",
    b"PK\x03\x04": "a zip archive. Unpack the log first",
    b"\x89PNG": "a picture. Paste the log as text",
    b"\xff\xd8\xff": "a picture. Paste the log as text",
    b"%PDF-": "a PDF. Paste the log as text",
}


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: _Readable) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def read(self, size: int = -1, /) -> bytes:
        return self._head.read(size) or self._rest.read(size)


def read_log(path: Path | str) -> Iterator[str]:
    """The text in pieces of bounded size, which need not end at line ends."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))
            yield from _decode(_unpack(file), path)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
        raise InputError(f"{path}: cannot read it: {reason}.") from error


def _unpack(file: _Readable) -> Iterator[bytes]:
    head = file.read(_PIECE)
    stream = _Rewound(head, file)
    if head.startswith(b"\x1f\x8b"):
        return _pieces(gzip.GzipFile(fileobj=stream))
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        return _pieces(bz2.BZ2File(stream))
    if head.startswith(b"\xfd7zXZ\x00"):
        return _pieces(lzma.LZMAFile(stream))  # type: ignore[arg-type]
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        return _zstandard_pieces(stream)
    return _pieces(stream)


def _pieces(stream: _Readable) -> Iterator[bytes]:
    while piece := stream.read(_PIECE):
        yield piece


def _zstandard_pieces(stream: _Readable) -> Iterator[bytes]:
    """Frame by frame, because the library's own reader takes a truncated file for a whole one."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    frame, data = decompressor.decompressobj(), b""
    try:
        while data := data or stream.read(128):  # little at a time: it can grow 30,000-fold
            if frame.eof:
                frame = decompressor.decompressobj()
            if piece := frame.decompress(data):
                yield piece
            data = frame.unused_data
    except zstandard.ZstdError as error:
        raise EOFError(error) from error
    if not frame.eof:
        raise EOFError("it ends too early")


def _decode(pieces: Iterator[bytes], path: Path | str) -> Iterator[str]:
    head = next(pieces, b"")
    for magic, kind in _NOT_LOGS.items():
        if head.startswith(magic):
            raise InputError(f"{path}: not a log but {kind}.")
    decoder = codecs.getincrementaldecoder(_encoding(head))(errors="replace")
    yield decoder.decode(head)
    for piece in pieces:
        yield decoder.decode(piece)
    yield decoder.decode(b"", final=True)


def _encoding(head: bytes) -> str:
    """`json` judges by the first character, which tells nothing if it is not ASCII."""
    found = json.detect_encoding(head)
    is_wide = found == "utf-8" and head.count(0) > len(head) // 4
    return json.detect_encoding(head[head.find(0) & ~1 :]) if is_wide else found
