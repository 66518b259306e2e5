"""`as_of`: which packages are held to the day, and which belong to the cell and are not."""

from collections.abc import Collection

from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.images.lock import names

TOOLS = ("pip", "setuptools", "wheel")
# The layers below bring today's, and old code breaks on them without ever requiring them.
BROUGHT_BACK = (*TOOLS, "numpy", "pillow")


def exceptions(
    day: str, python: str, build: FrameworkBuild | None, installed: Collection[str]
) -> dict[str, str | bool]:
    """A later day for some packages, and False for those that no day limits."""
    later: dict[str, str | bool] = {}
    if build:  # What a framework that is newer than the day requires must be of its own time.
        settled = build.settled
        later |= dict.fromkeys(installed, max(day, settled.isoformat()) if settled else False)
        later |= dict.fromkeys((*names.OF_A_BUILD[build.framework], *names.cuda_wheels()), False)
    # Python 3.N came out in 2011 + N, and older tools do not run on it.
    first = f"{2011 + int(python.split('.')[1])}-12-31"
    return later | {tool: max(day, first, str(later.get(tool) or "")) for tool in TOOLS}
