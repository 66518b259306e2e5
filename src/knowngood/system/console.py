"""All output. Results go to stdout; progress and warnings go to stderr."""

import json
import sys
import threading
from typing import Any

from knowngood.system.text import printable

_LOCK = threading.Lock()


def say(text: str) -> None:
    """Progress, on stderr."""
    with _LOCK:
        print(printable(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    say(f"warning: {text}")


def result(document: Any, text: str, *, as_json: bool) -> None:
    """A command's answer: one JSON document under `--json`, otherwise the text."""
    if as_json:
        print(json.dumps(document, indent=2, allow_nan=False))
    elif text:
        print(printable(text))
