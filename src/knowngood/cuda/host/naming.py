"""A GPU that is known only by its name."""

from knowngood.cuda.compat import names
from knowngood.cuda.compat.spelling import branch_of
from knowngood.cuda.host.machine import Gpu


def generations(name: str, driver: str | None) -> list[str]:
    """What a GPU of this name may be, on a host with this driver."""
    return [f"sm{sm}" for sm in names.generations(name, branch_of(driver))]


def named_gpu(index: int, name: str, driver: str | None) -> Gpu:
    found = generations(name, driver)
    return Gpu(index, name, found[0] if len(found) == 1 else None)
