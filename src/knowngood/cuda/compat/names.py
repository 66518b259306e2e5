"""From a GPU's name, however it is written or cut short, to the generations that it may be."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from knowngood.cuda.compat import tables

Words = tuple[str, ...]

_BRANDS = frozenset({"geforce", "quadro", "tesla", "grid", "jetson"})
_FILLERS = frozenset({"nvidia", "corporation", "hgx", "dgx", "nvgpu"})
_SERIES = frozenset({"rtx", "gtx", "gt"})
_WORD = re.compile(r"nvidia|geforce|quadro|tesla|titan|rtx|gtx|[a-z]+|[0-9]+")
_NOISE = re.compile(r"\((?:r|tm)\)|^[0-9]{1,2} ?[x×*]|(?<=[0-9]) ?[x×*] ?[1-8]$")  # or a count
_LATE_PRO = re.compile(r"([0-9]{3,4})[ _-]?pro\b")
_CUT = re.compile(r"\s*(\.{2,}|…)\s*$")
_LIST = re.compile(r"[,;/+&]| and | or ")


class Model(NamedTuple):
    name: str
    sm: int
    kind: str  # datacentre, other or rare
    brand: str | None
    words: Words


def _split(name: str) -> tuple[str | None, Words]:
    """`GeForce RTX3090-Ti` as its brand and ("rtx", "3090", "ti")."""
    text = _LATE_PRO.sub(r" pro \1", _NOISE.sub("", name.strip().lower()))
    words = [word for word in _WORD.findall(text) if word not in _FILLERS]
    brand = next((word for word in words if word in _BRANDS), None)
    return brand, tuple(word for word in words if word not in _BRANDS)


@cache
def models() -> tuple[Model, ...]:
    return tuple(
        Model(name, int(sm), kind, *_split(name))
        for sm, kinds in tables.load("gpus")["gpus"].items()
        for kind, names in kinds.items()
        for name in names
    )


def _longest(candidates: Iterable[Model], words: Words, *, skip: int = 0) -> list[Model]:
    """The models with the longest name that the words begin with."""
    found = [m for m in candidates if m.words[skip:] == words[: len(m.words) - skip]]
    most = max((len(model.words) for model in found), default=0)
    return [model for model in found if len(model.words) == most]


@cache
def _by_number() -> dict[str | None, list[Model]]:
    index = defaultdict(list)
    for model in models():
        index[_number(model.words)].append(model)
    return dict(index)


def _number(words: Words) -> str | None:
    return next(filter(str.isdigit, words), None)


def _whole(brand: str | None, words: Words) -> list[Model]:
    # A shortcut: a name that matches has the same first number, or none.
    near = [
        model
        for key in dict.fromkeys((_number(words), None))
        for model in _by_number().get(key, ())
    ]
    # "6000" alone is not the Quadro 6000 of 2010, nor "Titan" the first of the Titans.
    numbered = bool(words) and words[0].isdigit() and brand != "quadro"
    found = _longest((m for m in near if not (numbered and m.brand == "quadro")), words)
    # People leave the series out: "3090", "A6000", "Titan Black".
    serial = (m for m in near if m.words[0] in _SERIES and m.words[1:] != ("titan",))
    shorter = _longest((m for m in serial if brand in (None, m.brand)), words, skip=1)
    if shorter and len(shorter[0].words) - 1 > (len(found[0].words) if found else 0):
        found = shorter
    found = [model for model in found if brand and model.brand == brand] or found
    return [model for model in found if not _contradicted(model, words, near)]


def _contradicted(model: Model, words: Words, near: list[Model]) -> bool:
    """Whether the rest of a name says that it is another product, and no variant of the model."""
    generations = {row.generation.lower() for row in tables.architectures().values()}
    if generations.intersection(words) - {tables.architecture(model.sm).generation.lower()}:
        return True
    # The L20X is no L20, and so an L20 with some other letter may be anything.
    rest = words[len(model.words) :]
    if not rest or not _is_letter(rest[0]):
        return False
    lettered = (m for m in near if m.words[:-1] == model.words and _is_letter(m.words[-1]))
    return any(other.sm != model.sm and other.brand == model.brand for other in lettered)


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def _cut_short(name: str) -> list[Model]:
    """Every model whose printed name may begin with `name`."""
    brand, words = _split(name)
    common = [model for model in models() if model.kind != "rare"]
    if not words:
        return [model for model in common if brand in (None, model.brand)]
    start = " ".join(words)
    longer = [model for model in common if " ".join(model.words).startswith(start)]
    found = longer + _longest(common, words)
    return [model for model in found if model.brand == brand] or found


@cache
def lookup(name: str) -> tuple[Model, ...]:
    """The models that a name may mean; none if it is unknown."""
    if _CUT.search(name):
        return tuple(_cut_short(_CUT.sub("", name)))
    # lspci writes the chip first, then the product in brackets.
    product = re.search(r"\[([^][]+)\]", name)
    first, *others = _LIST.split(product[1] if product else name)
    found = _whole(*_split(first))
    return tuple(found and [*found, *(m for other in others for m in _whole(*_split(other)))])


def generations(name: str, branch: int | None = None) -> tuple[int, ...]:
    """The generations that a name may mean, less those that the driver could not be running."""
    rows = [tables.architecture(sm) for sm in sorted({model.sm for model in lookup(name)})]
    if branch is not None:
        rows = [r for r in rows if not r.unknown_to(branch) and not r.dropped_by(branch)] or rows
    return tuple(row.sm for row in rows)


def is_datacentre(name: str) -> bool:
    found = lookup(name)
    return bool(found) and all(model.kind == "datacentre" for model in found)


def is_arm(name: str) -> bool:
    """Whether the GPU comes only with an Arm processor, as the GH200 does."""
    found = lookup(name)
    return bool(found) and all(model.name in tables.load("gpus")["arm"] for model in found)


def nearest(name: str) -> str | None:
    spelled = {" ".join(model.words): model.name for model in models()}
    close = get_close_matches(" ".join(_split(name)[1]), spelled, n=1, cutoff=0.75)
    return spelled[close[0]] if close else None
