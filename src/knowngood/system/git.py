"""Questions to git about a checkout. Without git, or outside a repository, there is no answer."""

import os
import subprocess
from pathlib import Path


def ask(folder: Path, *arguments: str) -> str | None:
    """What git prints; None if it fails."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    except OSError:
        return None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None


def tracked(folder: Path) -> set[str]:
    """The files under a folder that are committed or staged, relative to it."""
    return set((ask(folder, "ls-files", "-z", "--recurse-submodules") or "").split("\0")) - {""}
