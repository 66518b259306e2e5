"""The kinds of value in a matrix file, each read in all the ways that people write it."""

import re
from collections.abc import Callable
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from knowngood.cuda import compat
from knowngood.matrix.target import CPU
from knowngood.system.errors import InputError, did_you_mean

_T = TypeVar("_T")
_SECONDS = {"": 1.0, "ms": 0.001} | {
    spelling: factor
    for spellings, factor in {
        "s sec secs second seconds": 1.0,
        "m min mins minute minutes": 60.0,
        "h hr hrs hour hours": 3600.0,
        "d day days": 86400.0,
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"(\d{1,15}(?:\.\d+)?)"
_MAX_DAYS = 30
_MIN_MEMORY = 32 << 20


class Section(BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    """A mapping with fixed keys. Keys that start with `x-` are left for anchors and notes."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kept = {key: value for key, value in given.items() if not key.startswith("x-")}
        for key in kept:
            if key not in cls.model_fields:
                advice = did_you_mean(key, cls.model_fields)
                advice = advice or f" The keys here are {', '.join(cls.model_fields)}."
                raise at_key(key, f'unknown key "{key}".{advice}')
        return kept


def at_key(key: str, message: str) -> PydanticCustomError:
    """A section's error that points at the line of one of its keys."""
    return PydanticCustomError("at_key", "{message}", {"key": key, "message": message})


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


class _SingleOrList:
    """Tells editors that a single value stands for a list of one."""

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        return {"anyOf": [schema["items"], schema]}


def _from_text(parse: Callable[[str], Any], what: str) -> BeforeValidator:
    def validate(given: Any) -> Any:
        if not isinstance(given, str | int | float):
            raise ValueError(f"expected {what}.")
        try:
            return parse(str(given).strip())
        except InputError as error:
            raise ValueError(str(error)) from error

    return BeforeValidator(validate)


def matching(pattern: str, what: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f'"{text}" is not {what}.')
        return text

    return AfterValidator(validate)


def parse_duration(text: str) -> float:
    """Seconds, from `90`, `30m`, `1h30m` or `2 hours`."""
    part = rf"{_NUMBER}\s*([a-z]*)\s*"
    text = text.lower()
    parts = re.findall(part, text)
    if not parts or re.sub(part, "", text) or not all(unit in _SECONDS for _, unit in parts):
        raise ValueError(f'"{text}" is not a duration. Write it like 90s, 30m or 1h30m.')
    if len(parts) > 1 and not all(unit for _, unit in parts):
        raise ValueError(f'"{text}" needs a unit after each number, like 1h30m.')
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if not 0 < seconds <= _MAX_DAYS * 86400:
        raise ValueError(f'"{text}" must be above zero and at most {_MAX_DAYS} days.')
    return seconds


def parse_size(text: str) -> int:
    """Bytes, from `512M`, `8G`, `8 GB` or `8Gi`. As in Docker, every unit is a power of 1024."""
    match = re.fullmatch(rf"{_NUMBER}\s*(?:([kmgt])i?)?b?", text.lower())
    if not match:
        raise ValueError(f'"{text}" is not a size. Write it like 512M or 8G.')
    size = int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))
    if not _MIN_MEMORY <= size < 1 << 50:
        raise ValueError(f'"{text}" is {size:,} bytes. Give at least 32M, with its unit, like 8G.')
    return size


def _gpu(text: str) -> str:
    return CPU if text.lower() == CPU else compat.parse_gpu(text)


def _driver(text: str) -> int | None:
    return None if text.lower() == "any" else compat.parse_driver_branch(text)


def _python(text: str) -> str:
    match = re.fullmatch(
        r"(?:python|py)?\s*=*\s*(3\.\d{1,3}(?:\.\d{1,3})?)(?:\.[*x])?", text.lower()
    )
    if not match:
        raise ValueError(f'"{text}" is not a Python version like 3.10 or 3.8.5.')
    return match[1]


def _day(text: str) -> date:
    """A time of day is dropped, so that what `git log` prints can be pasted."""
    match = re.fullmatch(r"(20\d\d)[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?", text)
    if not match:
        raise ValueError(f'"{text}" is not a day. Write the year first, like 2021-06-01.')
    return date(int(match[1]), int(match[2]), int(match[3]))


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a valid regular expression: {error}.") from error
    return text


def _not_blank(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("expected some text, with no NUL character.")
    return text


_SCALAR = WithJsonSchema({"type": ["string", "number"]})

Many = Annotated[tuple[_T, ...], BeforeValidator(_listed), _SingleOrList()]
Text = Annotated[str, AfterValidator(_not_blank)]
Scalar = Annotated[str, _SCALAR]
Line = Annotated[Text, matching(r"[^\x00-\x1f]+", "a single line"), _SCALAR]
Name = Annotated[
    str,
    matching(r"[a-z0-9][a-z0-9_.-]{0,47}", "a name (lower-case letters, digits, . _ -; up to 48)"),
]
Regex = Annotated[Text, AfterValidator(_regex)]
Cuda = Annotated[str, _from_text(compat.parse_cuda, "a CUDA version"), _SCALAR]
Gpu = Annotated[str, _from_text(_gpu, "a GPU"), _SCALAR]
Driver = Annotated[int | None, _from_text(_driver, 'a driver branch or "any"'), _SCALAR]
Python = Annotated[str, _from_text(_python, "a Python version"), _SCALAR]
Day = Annotated[date, _from_text(_day, "a day"), WithJsonSchema({"type": "string"})]
Source = Literal["pypi", "pytorch", "conda-forge"]
Duration = Annotated[float, _from_text(parse_duration, "a duration"), _SCALAR]
Size = Annotated[int, _from_text(parse_size, "a size"), _SCALAR]
