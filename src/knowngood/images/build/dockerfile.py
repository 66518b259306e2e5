"""The little that scheduling and upkeep need to read from a Dockerfile."""

import hashlib
import re

_COMMENT = re.compile(r"^[ \t]*(#.*)?\n", re.MULTILINE)
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_RUN = re.compile(r"RUN (?:--\S+ )*(.*)", re.IGNORECASE)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def instructions(text: str) -> list[str]:
    """One line each, without comments."""
    joined = _CONTINUATION.sub("", _COMMENT.sub("", text + "\n"))
    return [squeeze(line) for line in joined.splitlines()]


def commands(text: str) -> list[str]:
    """What the RUN instructions run."""
    return [found[1] for line in instructions(text) if (found := _RUN.match(line))]


def family(text: str) -> str:
    """Equal for Dockerfiles that are the same up to their last RUN, where the work is."""
    lines = instructions(text)
    last = max((n for n, line in enumerate(lines) if _RUN.match(line)), default=len(lines))
    return hashlib.sha256("\n".join(lines[: last + 1]).encode()).hexdigest()[:16]
