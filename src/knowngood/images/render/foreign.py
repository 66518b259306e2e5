"""The context of an image that the layers do not make: a lab's own Dockerfile, or its image."""

from knowngood.evidence.documents import hash_of
from knowngood.images.lock import Lock
from knowngood.images.render.context import Context
from knowngood.images.render.source import Source
from knowngood.matrix.layers import Recipe
from knowngood.system.text import read_text

_LIMIT = 1_000_000
_CODE = "workload"


def context(recipe: Recipe, inputs: str, lock: Lock, source: Source) -> Context:
    if existing := recipe.target.existing:
        text = f"# Never built: the image is tested as it is.\nFROM {lock.pinned(existing)}\n"
        return Context(text, inputs, (), {})
    trees = {_CODE: source.code}
    return Context(_text(recipe, source), inputs, (), trees, _CODE, _arguments(recipe))


def fingerprint(recipe: Recipe, source: Source) -> str:
    return hash_of({"text": _text(recipe, source), "arguments": _arguments(recipe)})


def _text(recipe: Recipe, source: Source) -> str:
    return read_text(source.root / (recipe.target.dockerfile or ""), _LIMIT)


def _arguments(recipe: Recipe) -> dict[str, str]:
    """Only what the cell names, so that the Dockerfile's own defaults hold for the rest."""
    target = recipe.target
    sm = target.gpu.removeprefix("sm") if target.cuda else None
    values = {
        "CUDA": target.cuda,
        "GPU": target.gpu,
        "SM": sm,
        "TORCH_CUDA_ARCH_LIST": sm and f"{sm[:-1]}.{sm[-1]}",
        "FRAMEWORK": None if target.framework == "python" else target.framework,
        "FRAMEWORK_VERSION": target.version,
        "PYTHON_VERSION": target.python,
    }
    return {name: value for name, value in values.items() if value}
