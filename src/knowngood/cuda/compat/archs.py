"""Lists of GPU targets, as people and build tools write them."""

import re
from functools import cache

from knowngood.cuda.compat.code import Code
from knowngood.cuda.compat.spelling import sm_number
from knowngood.system.errors import InputError

_TARGET = re.compile(r"(sm|compute|ptx)?_?([1-9][0-9]?)\.?([0-9])([af]?)(\+ptx|-real|-virtual)?")
# In `-gencode arch=compute_80,code=sm_80`, only what follows `code=` ends up in the binary.
_GENCODE = re.compile(r"(?:(?:-gencode|--generate-code)[= ]+)?arch=compute_\w+,\s*code=")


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
