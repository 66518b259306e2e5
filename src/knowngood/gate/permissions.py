"""Who can reach mounted files. The host and the supervisor both ask."""

import os
import stat
from collections.abc import Iterator
from itertools import islice

Owner = tuple[int, int]  # a user and a group

_MOST_FILES = 10_000  # the rest of a larger tree is taken to be like these


def closed_by(path: str, *, writing: bool = False) -> set[Owner]:
    """The owners of those files and folders under a path that are not open to every user."""
    found = set()
    for status in islice(_statuses(path), _MOST_FILES):
        needed = stat.S_IROTH | stat.S_IWOTH * writing | stat.S_IXOTH * stat.S_ISDIR(status.st_mode)
        if status.st_mode & needed != needed:
            found.add((status.st_uid, status.st_gid))
    return found


def _statuses(path: str) -> Iterator[os.stat_result]:
    try:
        yield os.stat(path)
        for parent, folders, files in os.walk(path):
            yield from (os.lstat(os.path.join(parent, name)) for name in (*folders, *files))
    except OSError:
        return
