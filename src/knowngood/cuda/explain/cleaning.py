"""Undo what terminals, log collectors and pasting do to a log, one bounded block at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from knowngood.cuda.explain.lines import without_prefix

BLOCK = 256 * 1024
_CONTEXT = 1024  # blocks overlap by twice this, so that no message is cut in two

_COLOUR = re.compile(r"\x1b\[[0-?]{0,40}[@-~]")
# Colour whose escape character was lost or spelt out on the way.
_PASTED_COLOUR = re.compile(r"\[(?:\d{1,3};){0,8}\d{1,3}m(?![a-z]{0,2}\])")
_ESCAPE_SPELLINGS = ("\\u001b[", "\\u001B[", "\\x1b[", "\\033[", "^[[", "\ufffd[", "\u241b[")
_ESCAPED_TEXT = re.compile(r"""\\(?:n["' ]|n\\n|"|nTraceback|n[A-Za-z]{0,30}Error)""")
_ESCAPES = {"\\r": "\r", "\\n": "\n", "\\t": " ", '\\"': '"', "\\'": "'", "\\/": "/"}
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_DOCKER_JSON_END = re.compile(r'\\n","stream":"std(?:out|err)"[^\n]{0,200}')
_ENTITIES = {"&#39;": "'", "&#x27;": "'", "&quot;": '"', "&lt;": "<", "&gt;": ">"}
_LOOKALIKES = {"‘": "'", "’": "'", "“": '"', "”": '"', "\xa0": " ", "\ufeff": "", "\u200b": ""}

_TERMINAL_WIDTHS = {60, 64, 70, 72, 76, 78, 79, 80, 100, 120, 132}
_NEW_MESSAGE = re.compile(
    r"""\s*(?:$|Traceback\ \(|File\ "|Killed|Segmentation\ fault|Aborted|Bus\ error|Epoch\ \d
    |[\w.]{0,60}(?:Error|Exception|Warning):\ |(?:ERROR|WARNING|INFO)\b|\[(?:rank)?\d|\#\d+\ \d
    |\d{4}-\d\d-\d\d[\ T]|[IWEF]\d{4}\ |[|+>│╭╰]|terminate\ called|what\(\):)""",
    re.VERBOSE,
)
_WHOLE_FRAME = re.compile(r'", line \d{1,7}, in \S{1,200}$')
_SENTENCE = re.compile(r"[A-Z][a-z]{2,20} [a-z]")
# A line that announces an error and leaves the message to the next.
_HEADING = re.compile(
    r"""\s{0,40}(?:CMake\ Error\ (?:at|in)\ .{1,300} | Caused\ by
      | (?:(?:Fatal|FATAL|Unhandled|Met)\ )?(?:ERROR|[Ee]rror|[Ee]xceptions?)(?:\ [Mm]essage)?
      | [\w.]{1,120}(?:Error|Exception)
    ):\s{0,9}$""",
    re.VERBOSE,
)
_PARAGRAPH = 3  # lines of a CMake message that are joined to its heading


@dataclass(frozen=True)
class Passage:
    """Matches that end between `start` and `end` belong to it. The rest of `data` is context."""

    data: bytes
    offset: int  # of `data` in the cleaned log
    start: int
    end: int


def blocks(pieces: Iterable[str]) -> Iterator[Passage]:
    offset, repeated = 0, b""
    for text, is_last in _regroup(pieces):
        text = tidy(text)
        # Only what was copied from a terminal is wrapped, and that is short.
        text = join_headings(unwrap(text)) if is_last else text
        data = repeated + text.encode(errors="replace")
        start = max(len(repeated) - _CONTEXT, 0)
        yield Passage(data, offset, start, len(data) if is_last else len(data) - _CONTEXT)
        repeated = data[-2 * _CONTEXT :]
        offset += len(data) - len(repeated)


def _regroup(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Texts of about one block each, cut at a line end or, in an enormous line, at a space."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size < 2 * BLOCK:
            continue
        text, start = "".join(held), 0
        while len(text) - start >= 2 * BLOCK:
            low, high = start + BLOCK // 2, start + BLOCK
            end = text.rfind("\n", low, high) + 1 or text.rfind(" ", low, high) + 1 or high
            yield text[start:end], False
            start = end
        held, size = [text[start:]], len(text) - start
    yield "".join(held), True


def tidy(text: str) -> str:
    """Plain lines: no colour, escapes, carriage returns, NULs or typographic quotes."""
    for spelling in _ESCAPE_SPELLINGS:
        if spelling[0] in text:
            text = text.replace(spelling, "\x1b[")
    if "\\" in text and _ESCAPED_TEXT.search(text):
        text = _unescape(text)
    if "\x00" in text:
        text = text.replace("\x00", "")
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    elif "[0m" in text:
        text = _PASTED_COLOUR.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "&" in text:
        text = _replace(text, _ENTITIES)
    return text if text.isascii() else _replace(text, _LOOKALIKES)


def _unescape(text: str) -> str:
    """The lines inside JSON strings or Python reprs."""
    text = _DOCKER_JSON_END.sub("", text).replace('{"log":"', "")
    text = _replace(text.replace("\\\\", "\x01"), _ESCAPES)
    return _UNICODE_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).replace("\x01", "\\")


def _replace(text: str, table: dict[str, str]) -> str:
    for old, new in table.items():
        text = text.replace(old, new)
    return text


def unwrap(text: str) -> str:
    """Rejoin lines that were broken at a fixed width, in the middle of a word or between two."""
    lines = text.split("\n")
    width = max(map(len, lines))
    if not 40 <= width <= 240:
        return text
    broken = [_continues(line, following, width) for line, following in pairwise(lines)]
    full = sum(cut and len(line) == width for line, cut in zip(lines, broken, strict=False))
    if sum(broken) < 3 and full < 2 and not (full and width in _TERMINAL_WIDTHS):
        return text
    mid_word = 2 * full > sum(broken)
    parts = []
    for line, cut in zip(lines, [*broken, False], strict=True):
        glue = "" if mid_word and len(line) == width else " "
        parts += [line, glue if cut else "\n"]
    return "".join(parts[:-1])


def join_headings(text: str) -> str:
    """Put "Fatal error:" and the message under it on one line, which rules then read as a whole."""
    lines: list[str] = []
    room = 0
    for line in text.split("\n"):
        message = without_prefix(line).rstrip() if room or line.rstrip().endswith(":") else ""
        is_indented = message.startswith("  ")
        if room and message and (is_indented or room == 1) and not _NEW_MESSAGE.match(message):
            lines[-1] = f"{lines[-1].rstrip()} {message.strip()}"
            room = room - 1 if room > 2 else 0
            continue
        room = (_PARAGRAPH + 1 if "CMake" in message else 1) if _HEADING.match(message) else 0
        lines.append(line)
    return "\n".join(lines)


def _continues(line: str, following: str, width: int) -> bool:
    if _NEW_MESSAGE.match(following) or following[:4] == line[:4]:
        return False
    if _WHOLE_FRAME.search(line) and "    " in following:  # its source code
        return False
    if line.endswith(("'", ")", ".")) and _SENTENCE.match(following):
        return False
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > width
