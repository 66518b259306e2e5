"""What we keep for the user, outside any project. KNOWNGOOD_HOME moves all of it."""

import os
from pathlib import Path


def cache() -> Path:
    """What can be downloaded or made again."""
    return _folder("cache", "XDG_CACHE_HOME", ".cache")


def data() -> Path:
    """The private engine and its images."""
    return _folder("data", "XDG_DATA_HOME", ".local/share")


def _folder(name: str, variable: str, default: str) -> Path:
    if home := os.environ.get("KNOWNGOOD_HOME"):
        return Path(home).resolve() / name
    return Path(os.environ.get(variable) or Path.home() / default).resolve() / "knowngood"
