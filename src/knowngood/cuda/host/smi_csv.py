"""The output of `nvidia-smi --query-gpu=... --format=csv`, with or without its header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from knowngood.cuda.compat import names
from knowngood.cuda.compat.spelling import parse_gpu
from knowngood.cuda.host.machine import Gpu
from knowngood.cuda.host.naming import named_gpu
from knowngood.system.errors import InputError

_COLUMNS = frozenset({"name", "gpu_name", "driver_version", "kmd_version", "compute_cap"})
_COLUMN = re.compile(r"[a-z][a-z0-9_.]*( \[[^]]*\])?")
_COMMAND = re.compile(r"""--query-gpu[= ]["']?([\w.,]+)""")
_NAME = re.compile(r"[A-Za-z][\w ()./-]{1,69}")
_BRANDED = re.compile(r"(NVIDIA|GeForce|Tesla|Quadro|GRID|TITAN) (?!(?i:driver|smi|corp|cuda))")
_NAMELESS = re.compile(r"Graphics Device|\[(Unknown Error|GPU [a-z ]+)\]")
_LABEL = re.compile(r"^[\w. -]{1,40}: (?=.*,)")  # as pdsh, srun or a script's echo adds
_VALUE = re.compile(r"[0-9]|GPU-|\[")
_INDEX = re.compile("[0-9]{1,2}")
_DRIVER = re.compile(r"[1-9][0-9]{2}(\.[0-9]{1,3}){1,2}")
_CAPABILITY = re.compile(r"[1-9][0-9]?\.[0-9]")
_OLDEST_DRIVER = 340
_LONGEST_LINE = 4000


@dataclass(frozen=True)
class Row:
    index: str | None
    name: str | None
    capability: str | None
    driver: str | None
    query: int  # which of the pasted commands printed it


def rows(text: str) -> Iterator[Row]:
    header: list[str] = []
    query = 0
    only_numbers = not re.search("[A-Za-z]", text)
    for line in text.splitlines():
        if len(line) > _LONGEST_LINE or "|" in line:
            continue
        fields = _fields(line)
        if command := _COMMAND.search(line):
            header, query = command[1].split(","), query + 1
        elif _COLUMNS.intersection(fields) and all(map(_COLUMN.fullmatch, fields)):
            header, query = fields, query + 1
        elif row := _by_header(header, fields, query) or _by_shape(fields, query, only_numbers):
            yield row


def _fields(line: str) -> list[str]:
    separator = "," if "," in line else "[;\t]"  # a spreadsheet may have changed it
    bare = _LABEL.sub("", line.strip(" >#`\t"))
    return [field.strip(' "\t') for field in re.split(separator, bare)]


def _by_header(header: list[str], fields: list[str], query: int) -> Row | None:
    # A line without a number is prose, or names that `_by_shape` can tell.
    if len(header) != len(fields) or not any(map(_VALUE.match, fields)):
        return None

    def value(shape: re.Pattern[str], *columns: str) -> str | None:
        found = (field for column, field in zip(header, fields, strict=True) if column in columns)
        return next(filter(shape.fullmatch, found), None)

    return Row(
        value(_INDEX, "index"),
        value(re.compile("[^0-9].{0,99}"), "name", "gpu_name"),
        value(_CAPABILITY, "compute_cap"),
        value(_DRIVER, "driver_version", "kmd_version"),
        query,
    )


def _by_shape(fields: list[str], query: int, only_numbers: bool) -> Row | None:
    name = next(filter(_is_name, fields), None) or next(filter(_NAMELESS.fullmatch, fields), None)
    if name is None and not all(_DRIVER.fullmatch(f) or _CAPABILITY.fullmatch(f) for f in fields):
        return None
    driver = _driver_among(fields)
    # Among other text, a number by itself is as likely to be a version of CUDA.
    if not (name or driver or only_numbers):
        return None
    index = fields[0] if _INDEX.fullmatch(fields[0]) else None
    capability = next(filter(_CAPABILITY.fullmatch, fields), None)
    return Row(index, name, capability, driver, query)


def _driver_among(fields: list[str]) -> str | None:
    """Without units, watts have the shape of a driver's version. Where in doubt there is none."""
    shaped = (field for field in fields if _DRIVER.fullmatch(field))
    drivers = {f for f in shaped if int(f[:3]) >= _OLDEST_DRIVER and f[3:] != ".00"}
    drivers = {f for f in drivers if f.count(".") == 2} or drivers
    return drivers.pop() if len(drivers) == 1 else None


def _is_name(field: str) -> bool:
    """Known, or shaped like an NVIDIA product's name; and not a sentence that begins so."""
    words = field.split()
    if not _NAME.fullmatch(field):
        return False
    if not _BRANDED.match(field):
        return len(words) <= 4 and bool(names.lookup(field))
    return len(words) <= 9 and (bool(names.lookup(field)) or not any(map(str.islower, words)))


def gpus(found: list[Row], driver: str | None) -> tuple[Gpu, ...]:
    """From the query that tells most."""
    queries: dict[int, dict[str, Gpu]] = {}
    for row in found:
        if row.name or row.capability:
            seen = queries.setdefault(row.query, {})
            key = row.index or f"row {len(seen)}"  # with an index, -l repeats count once
            seen[key] = _gpu(int(row.index or len(seen)), row, driver)
    views = (tuple(seen.values()) for seen in queries.values())
    return max(views, key=lambda view: sum(gpu.sm is not None for gpu in view), default=())


def _gpu(index: int, row: Row, driver: str | None) -> Gpu:
    name = row.name or f"compute capability {row.capability}"
    try:
        if row.capability:
            return Gpu(index, name, parse_gpu(row.capability))
    except InputError:
        pass  # some other number of that shape
    return named_gpu(index, name, driver)
