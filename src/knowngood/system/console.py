"""All output. Results go to stdout; progress and warnings go to stderr."""

import errno
import json
import os
import sys
import threading
from typing import Any, TextIO

from knowngood.system.text import printable

_LOCK = threading.Lock()


def say(text: str) -> None:
    """Progress, on stderr."""
    _write(sys.stderr, printable(text))


def warn(text: str) -> None:
    say(f"warning: {text}")


def result(document: Any, text: str, *, as_json: bool) -> None:
    """A command's answer: one JSON document under `--json`, otherwise the text."""
    if as_json:
        _write(sys.stdout, json.dumps(document, indent=2, allow_nan=False))
    elif text:
        _write(sys.stdout, printable(text))


def _write(stream: TextIO, line: str) -> None:
    with _LOCK:
        try:
            print(line, file=stream, flush=True)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            # The reader has gone, as `head` does, or the terminal has. The work goes on.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
