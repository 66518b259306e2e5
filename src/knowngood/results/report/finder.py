"""What the page needs to answer "which image do I use?" as `pick` would."""

import json
from dataclasses import replace
from typing import Any

from knowngood.cuda.compat import names, tables
from knowngood.matrix.target import CPU
from knowngood.results.known_good import Image, KnownGood
from knowngood.results.pick import table
from knowngood.system.text import printable


def data(published: KnownGood) -> dict[str, Any]:
    """Images share most of their answers, so each distinct row of them is stored once."""
    kinds = [CPU, *(f"sm{sm}" for sm in tables.architectures())]
    kinds += sorted({image.gpu for image in published.images}.difference(kinds))
    rows: dict[str, int] = {}
    places: dict[Image, list[int]] = {}
    for shape in dict.fromkeys(map(_shape, published.images)):
        texts = (json.dumps(table.answers(shape, kind)) for kind in kinds)
        places[shape] = [rows.setdefault(text, len(rows)) for text in texts]
    return {
        "kinds": kinds,
        "rows": [json.loads(text) for text in rows],
        "images": [_image(image) | {"rows": places[_shape(image)]} for image in published.images],
        "models": [_model(model) for model in names.models()],
        "architectures": {f"sm{sm}": _architecture(r) for sm, r in tables.architectures().items()},
    }


def _shape(image: Image) -> Image:
    """Only what decides where it fits."""
    passed = (replace(each, name=None, at="", peak_memory=None) for each in image.passed)
    anonymous = replace(image, cell="", framework="", digest="", reference="", tags=())
    return replace(anonymous, passed=tuple(dict.fromkeys(passed)))


def _image(image: Image) -> dict[str, Any]:
    drivers = dict.fromkeys(printable(each.driver) for each in image.passed if each.driver)
    named = {
        key: getattr(image, key) for key in ("cell", "framework", "gpu", "digest", "reference")
    }
    return named | {"drivers": list(drivers)}


def _model(model: names.Model) -> list[Any]:
    is_rare, is_arm = model.kind == "rare", names.is_arm(model.name)
    return [model.name, f"sm{model.sm}", model.brand, " ".join(model.words), is_rare, is_arm]


def _architecture(row: tables.Architecture) -> dict[str, Any]:
    dropped = next(filter(row.dropped_by, range(1000)), None)
    return {"name": row.generation, "tegra": row.tegra, "from": row.first_driver, "until": dropped}
