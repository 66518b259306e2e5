"""A machine's driver and GPUs."""

from dataclasses import dataclass

from knowngood.cuda.compat import names
from knowngood.cuda.compat.spelling import branch_of


def generations(name: str, driver: str | None) -> list[str]:
    """What a GPU of this name may be, on a host with this driver."""
    return [f"sm{sm}" for sm in names.generations(name, branch_of(driver))]


@dataclass(frozen=True)
class Gpu:
    index: int
    name: str
    sm: str | None  # "sm86"; None if it cannot be told
    uuid: str | None = None

    @classmethod
    def named(cls, index: int, name: str, driver: str | None) -> "Gpu":
        found = generations(name, driver)
        return cls(index, name, found[0] if len(found) == 1 else None)


@dataclass(frozen=True)
class Host:
    driver: str | None = None
    gpus: tuple[Gpu, ...] = ()
    fault: str | None = None  # why its GPUs, if it has any, cannot be seen
    notes: tuple[str, ...] = ()
