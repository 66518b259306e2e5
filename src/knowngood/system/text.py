"""Text from outside: read it however it was saved, and show it without letting it act."""

import codecs
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from knowngood.system.errors import InputError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[@-_])")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s]{1,1024}@")


def sniff_encoding(head: bytes) -> str:
    """The encoding of a file that starts with these bytes."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    sample = head[:200]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 > min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def decode(data: bytes) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or, failing those, Windows-1252."""
    try:
        text = data.decode(sniff_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path | str, limit: int) -> str:
    """A user's text file of at most `limit` bytes; `-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {human_size(limit)}.")
    return decode(data)


def printable(text: str) -> str:
    """The text without terminal escapes, control characters or credentials in URLs."""
    return _URL_PASSWORD.sub("***@", _CONTROLS.sub("", _ESCAPES.sub("", text)))


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of a list that may be long."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def human_size(size: float) -> str:
    """A byte count in the decimal units that Docker prints."""
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"


def human_time(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
