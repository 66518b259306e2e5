"""Records when the well-known packages were released: `python -m scripts.refresh_calendar`."""

import json
import lzma
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import requests
from packaging.utils import canonicalize_name
from packaging.version import Version

from knowngood.cuda.explain import history, projects
from knowngood.cuda.postmortem import calendar
from scripts.refresh_catalogue import files_on_pypi

_FINAL = re.compile(r"-(\d+(?:\.\d+)+(?:\.post\d+)?)(?:-.*\.whl|\.tar\.gz|\.zip)$")


def releases(name: str) -> str:
    """Each final release and its first day, the highest first."""
    try:
        files = files_on_pypi(name)
    except requests.HTTPError as error:
        print(f"{name}: left out ({error.response.status_code})", file=sys.stderr)
        return ""
    days: dict[str, str] = {}
    for file in sorted(files, key=lambda file: file["upload-time"]):
        if (found := _FINAL.search(file["filename"])) and not file.get("yanked"):
            days.setdefault(found[1], file["upload-time"][:10])
    return " ".join(f"{each}={days[each]}" for each in sorted(days, key=Version, reverse=True))


def main() -> None:
    known = {*projects.on_pypi(), *map(projects.project, history.packages())}
    names = sorted({canonicalize_name(each) for each in (*known, *calendar.BUILDERS.values())})
    with ThreadPoolExecutor(8) as pool:
        table = dict(zip(names, pool.map(releases, names), strict=True))
    calendar.FILE.write_bytes(lzma.compress(json.dumps(table).encode()))


if __name__ == "__main__":
    main()
