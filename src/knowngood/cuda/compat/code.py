"""Which GPUs a piece of compiled code runs on. The supervisor imports this too."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from knowngood.cuda.compat import tables
from knowngood.cuda.compat.tables import Toolkit, version


class Code(NamedTuple):
    """One target: machine code (SASS), or PTX that the driver compiles when it is loaded."""

    ptx: bool
    sm: int
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Code | None":
        """The reverse of `str`."""
        match = re.fullmatch(r"(sm|compute)_?([0-9]+)([af]?)", text)
        return cls(match[1] == "compute", int(match[2]), match[3]) if match else None

    def __str__(self) -> str:
        """As nvcc spells it."""
        return f"{'compute' if self.ptx else 'sm'}_{self.sm}{self.suffix}"

    @property
    def gpu(self) -> str:
        """As output spells it: sm90a."""
        return f"sm{self.sm}{self.suffix}"

    def runs_on(self, sm: int) -> bool:
        if self.sm == sm:
            return True
        if self.suffix == "a" or self.sm > sm:
            return False
        if self.ptx and not self.suffix:
            return True
        tegra = tables.architecture(self.sm).tegra or tables.architecture(sm).tegra
        return self.sm // 10 == sm // 10 and not tegra

    def compiled_by(self, toolkit: Toolkit) -> bool:
        if self.suffix:
            first = tables.load("toolkits")["suffixes"][self.suffix]
            if self.sm < first["sm"] or version(toolkit.name) < version(first["toolkit"]):
                return False
        return tables.architecture(self.sm).compiled_by(toolkit)


def best(codes: Iterable[Code], sm: int) -> Code | None:
    """What the driver would load: the nearest machine code, or else the nearest PTX."""
    usable = (code for code in codes if code.runs_on(sm))
    return max(usable, key=lambda code: (not code.ptx, code.sm), default=None)
