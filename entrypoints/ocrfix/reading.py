"""Read lines of text however they were saved."""

from __future__ import annotations

import codecs
import io
import json
import re
from pathlib import Path
from typing import Iterator, NamedTuple

from ocrfix.errors import InputError

BLOCK = 1 << 20
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    text: str
    end: str


class Pair(NamedTuple):
    ocr: str
    corrected: str


def read_blocks(stream: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[list[Line]]:
    """The whole lines of a stream, as soon as they arrive. Undecodable bytes become surrogates."""
    pending = ""
    for text in _decode(stream, name, encoding):
        # A final CR waits for the next block, which may start with its LF.
        text, held = (pending + text, "") if text[-1] != "\r" else (pending + text[:-1], "\r")
        *parts, rest = _LINE_END.split(text)
        pending = rest + held
        if parts:
            yield [Line(*line) for line in zip(parts[::2], parts[1::2])]
    *parts, rest = _LINE_END.split(pending)
    last = [Line(*line) for line in zip(parts[::2], parts[1::2])]
    if rest:
        last.append(Line(rest, ""))
    if last:
        yield last


def _decode(stream: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[str]:
    data = stream.read1(BLOCK)
    while 0 < len(data) < 4 and b"\n" not in data and (more := stream.read1(BLOCK)):
        data += more
    encoding = encoding or json.detect_encoding(data)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    at_start = True
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            raise InputError(f"{name}: this is not {encoding} text ({error}).") from error
        if text and at_start:
            text, at_start = text.lstrip("\ufeff"), False
        if text:
            yield text
        if not data:
            return
        data = stream.read1(BLOCK)


def read_lines(path: Path, encoding: str | None) -> list[str]:
    """A file's lines without their ends. Bytes that do not decode are an error here."""
    try:
        with open(path, "rb") as stream:
            blocks = read_blocks(stream, str(path), encoding)
            lines = [line.text for block in blocks for line in block]
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}.") from error
    for number, line in enumerate(lines, start=1):
        if _UNDECODED.search(line):
            raise InputError(
                f"{path}:{number}: this is not {encoding or 'UTF-8'} text. "
                "Name its encoding, as in --encoding cp1252."
            )
    return lines


def read_pairs(ocr: Path, corrected: Path, encoding: str | None = None) -> list[Pair]:
    """Two files, line by line. They may differ in length only by blank lines at the end."""
    left, right = read_lines(ocr, encoding), read_lines(corrected, encoding)
    shared = min(len(left), len(right))
    if any(line.strip() for line in left[shared:] + right[shared:]):
        raise InputError(
            f"{ocr} has {len(left)} lines but {corrected} has {len(right)}. "
            "Each line of one must match the same line of the other."
        )
    if not any(line.strip() for line in right):
        raise InputError(f"{corrected}: there is no text in it.")
    return [Pair(*pair) for pair in zip(left, right)]
