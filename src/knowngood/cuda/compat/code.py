"""Which GPUs a piece of compiled code runs on."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from knowngood.cuda.compat import tables
from knowngood.cuda.compat.spelling import sm_number
from knowngood.cuda.compat.tables import Toolkit, version
from knowngood.system.errors import InputError

_TARGET = re.compile(r"(sm|compute|ptx)?_?([1-9][0-9]?)\.?([0-9])([af]?)(\+ptx|-real|-virtual)?")
# In `-gencode arch=compute_80,code=sm_80`, only what follows `code=` ends up in the binary.
_GENCODE = re.compile(r"(?:(?:-gencode|--generate-code)[= ]+)?arch=compute_\w+,\s*code=")


class Code(NamedTuple):
    """One target: machine code (SASS), or PTX that the driver compiles when it is loaded."""

    ptx: bool
    sm: int
    suffix: str = ""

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


@cache
def parse_archs(text: str) -> tuple[Code, ...]:
    """Targets from `sm_80,compute_80`, PyTorch's `8.6+PTX`, CMake's `86-real` or -gencode."""
    codes: list[Code] = []
    for word in re.findall(r"""[^\s,;'"\[\]]+""", _GENCODE.sub(" ", text)):
        match = _TARGET.fullmatch(word.lower())
        if not match:
            raise InputError(f'"{word}" is not a GPU target. Write them like sm_80,compute_80.')
        kind, major, minor, suffix, ending = match.groups()
        sm = sm_number(f"sm{major}{minor}")
        codes.append(Code(kind in ("compute", "ptx") or ending == "-virtual", sm, suffix))
        if ending == "+ptx":
            codes.append(Code(True, sm, suffix))
    if not codes:
        raise InputError("No GPU targets are given. Write them like sm_80,compute_80.")
    return tuple(dict.fromkeys(codes))
