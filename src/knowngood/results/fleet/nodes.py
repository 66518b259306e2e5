"""A named machine, and lists of names as Slurm and pdsh write them. Pure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from knowngood.cuda.compat.spelling import parse_gpu
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.cuda.host.naming import named_gpu
from knowngood.system.errors import InputError

NAMES = r"(?:[\w.-]|\[[\d,-]+\])+"  # node7, or gpu[01-04,09]
_RANGES = re.compile(r"\[([\d,-]+)\]")
_MOST = 100_000


@dataclass(frozen=True)
class Node:
    name: str
    host: Host


def gpu_of(index: int, name: str, driver: str | None, capability: str | None = None) -> Gpu:
    """From a scheduler's or a person's word for it: a model, a generation or a capability."""
    found = named_gpu(index, name, driver)
    try:
        if capability or not found.sm:
            return Gpu(index, name, parse_gpu(capability or name))
    except InputError:
        pass
    return found


def expand(text: str) -> list[str]:
    """Each name in a list such as `login,gpu[01-03]`."""
    names = re.findall(NAMES, text)
    while any(map(_RANGES.search, names)):
        names = [each for name in names for each in _first_range(name, _MOST // len(names))]
    return names


def _first_range(name: str, most: int) -> list[str]:
    match = _RANGES.search(name)
    if match is None:
        return [name]
    numbers: list[str] = []
    for part in match[1].split(","):
        ends = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else ()
        if not ends or not 0 < len(span) <= most - len(numbers):
            raise InputError(f'"{name}" is not a list of at most {_MOST} nodes, like gpu[01-04].')
        numbers += [str(number).zfill(len(ends[1])) for number in span]
    return [name[: match.start()] + number + name[match.end() :] for number in numbers]


def fold(names: Iterable[str]) -> list[str]:
    """The reverse of `expand`."""
    numbered: dict[str, list[str]] = {}
    plain = []
    for name in names:
        if match := re.fullmatch(r"(.*?)([0-9]{1,9})", name):
            numbered.setdefault(match[1], []).append(match[2])
        else:
            plain.append(name)
    return [stem + _ranges(numbers) for stem, numbers in numbered.items()] + plain


def _ranges(numbers: list[str]) -> str:
    ordered = enumerate(sorted(numbers, key=lambda number: (len(number), number)))
    runs = groupby(ordered, lambda pair: (len(pair[1]), int(pair[1]) - pair[0]))
    ends = ([number for _, number in run] for _, run in runs)
    text = ",".join(f"{run[0]}-{run[-1]}" if run[1:] else run[0] for run in ends)
    return f"[{text}]" if numbers[1:] else text
