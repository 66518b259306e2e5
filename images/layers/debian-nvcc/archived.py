"""archived.py LIST MIRROR...: links the listed packages, checked by hash, into this folder.

They are Debian 11's, which leaves the mirrors for Debian's archive. No package index is needed.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

from download import InstallError, fetch

SETTING = "KNOWNGOOD_DEBIAN_ARCHIVE"
ARCHIVE = "https://archive.debian.org/debian"


def find(path: str, sha256: str, places: list[str]) -> Path:
    for place in places:
        try:
            return fetch(f"{place.rstrip('/')}/{path}", sha256)
        except InstallError as error:
            problem = "it is not there." if "vanished" in str(error) else str(error)
    # No place having it is no fault of the cell's.
    raise SystemExit(
        f"knowngood: network error: could not download {path}: {problem} "
        f"Set {SETTING} to the address of a Debian archive that has it."
    )


def main(listing: str, *mirrors: str) -> None:
    usual = [mirror for mirror in dict.fromkeys(mirrors) if mirror.startswith("http")]
    places = os.environ.get(SETTING, "").split() or [*usual, ARCHIVE]
    for sha256, path in map(str.split, Path(listing).read_text().splitlines()):
        found = find(path, sha256, places)
        Path(found.name).symlink_to(found)


if __name__ == "__main__":
    main(*sys.argv[1:])
