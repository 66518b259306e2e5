"""CUDA versions, GPUs and drivers as people write them."""

import re
from functools import cache
from typing import NamedTuple

from knowngood.cuda.compat import names, tables
from knowngood.cuda.compat.tables import Version, version
from knowngood.system.errors import InputError

HOW_TO_FIND_SM = "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv"

_CUDA = re.compile(r"(?:cuda|cu|v)?[ _-]?([0-9]{1,2})(?:\.([0-9]{1,2})(?:\.[0-9]+){0,2})?")
_CUDA_WHEEL_TAG = re.compile(r"(?:cuda|cu)(9|[1-9][0-9])([0-9])")
_SM = re.compile(r"(?:sm|cc|compute(?: capability)?)?[ _-]?([1-9][0-9]?)\.?([0-9])[af]?")
_SM_PAIR = re.compile(r"\(([1-9][0-9]?), ?([0-9])\)")  # as PyTorch prints it
_DRIVER = re.compile(r"[rv]?([1-9][0-9]{2,3}(?:\.[0-9]{1,4}){0,2})(?:\.x+)?")
_FUTURE_MAJOR = 30  # beyond this, a number is a slip (3090, or sm35 as a CUDA version)
_FUTURE_SM = 200


class Driver(NamedTuple):
    """A whole branch (535), or one release of it (535.104.05)."""

    name: str
    version: Version

    def __str__(self) -> str:
        return self.name

    @property
    def branch(self) -> int:
        return self.version[0]

    def at_least(self, other: str) -> bool | None:
        """None where the answer depends on which release of the branch it is."""
        wanted = version(other)
        if len(self.version) < len(wanted) and self.version == wanted[: len(self.version)]:
            return None
        return self.version >= wanted


@cache
def parse_cuda(text: str) -> str:
    """`11.1` from 11.1, 11.1.1, cuda11.1 or cu111. `12` is 12.0."""
    spelled = text.strip().lower()
    match = _CUDA_WHEEL_TAG.fullmatch(spelled) or _CUDA.fullmatch(spelled)
    if _DRIVER.fullmatch(spelled) and "." in spelled:
        raise InputError(f'"{text}" is a driver version, not a CUDA version such as 12.4.')
    if not match or int(match[1]) > _FUTURE_MAJOR:
        raise InputError(f'"{text}" is not a CUDA version. Write it like 11.8 or 12.4.')
    name = f"{int(match[1])}.{int(match[2] or 0)}"
    row = tables.toolkits().get(name)
    if (row and row.released) or version(name) > version(tables.newest_toolkit().name):
        return name
    raise InputError(_no_such_toolkit(name))


def _no_such_toolkit(name: str) -> str:
    released = [row.name for row in tables.toolkits().values() if row.released]
    older = [other for other in released if version(other) < version(name)]
    if not older:
        mix_up = " If that is a framework's release, give it with the framework." * (name < "3")
        return f"CUDA {name} is too old: the oldest toolkit supported is {released[0]}.{mix_up}"
    if name.endswith("0") and name[:-1] in released:
        return f'There is no CUDA {name}. Did you mean "{name[:-1]}"?'
    reported = ", although some drivers report it" if name in tables.toolkits() else ""
    return (
        f"There is no CUDA {name} toolkit{reported}. "
        f"The nearest are {older[-1]} and {released[len(older)]}."
    )


@cache
def parse_gpu(text: str) -> str:
    """`sm86` from sm_86, SM86, 8.6, 86 or RTX 3090."""
    spelled = text.strip().lower()
    if match := _SM.fullmatch(spelled) or _SM_PAIR.fullmatch(spelled):
        sm = int(match[1] + match[2])
        if sm in tables.architectures() or max(tables.architectures()) < sm < _FUTURE_SM:
            return f"sm{sm}"
    desktop = [row for row in tables.architectures().values() if not row.tegra]
    family = spelled.removesuffix(" lovelace")
    found = [row.sm for row in desktop if row.generation.lower() == family]
    found = found or list(names.generations(spelled))
    if len(found) == 1:
        return f"sm{found[0]}"
    if found:
        choices = " or ".join(f"sm{sm}" for sm in found) if len(found) < 5 else "many GPUs"
        problem = f'"{text}" could be {choices}.'
    elif match:
        known = ", ".join(f"sm{row.sm}" for row in desktop)
        problem = f'No GPU has the compute capability "{text}". There are {known}.'
    else:
        close = names.nearest(spelled)
        problem = f'Unknown GPU "{text}".' + (f' Did you mean "{close}"?' if close else "")
    raise InputError(
        f"{problem} Give its compute capability, like sm86; `{HOW_TO_FIND_SM}` prints it."
    )


def sm_number(text: str) -> int:
    return int(parse_gpu(text).removeprefix("sm"))


@cache
def parse_driver(text: str) -> Driver:
    match = _DRIVER.fullmatch(text.strip().lower())
    if shown := tables.toolkits().get(text.strip()):
        raise InputError(
            f'"{text}" is not an NVIDIA driver but the CUDA version that nvidia-smi shows. Its '
            f'"Driver Version" is {shown.paired_branch} or a little newer.'
        )
    if not match:
        raise InputError(
            f'"{text}" is not an NVIDIA driver. Give a branch like 535, or a version like '
            "535.104.05, as nvidia-smi prints it."
        )
    return Driver(match[1], version(match[1]))


def parse_driver_branch(text: str) -> int:
    """535 from r535, 535 or 535.104.05."""
    return parse_driver(text).branch


def branch_of(driver: str | None) -> int | None:
    """The branch of a driver that a host reported. None if it named none, or none that is valid."""
    try:
        return parse_driver_branch(driver) if driver else None
    except InputError:
        return None
