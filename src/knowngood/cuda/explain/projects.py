"""The published projects behind the names that machine-learning code imports."""

from functools import cache

from knowngood.cuda.explain.patterns import DATA


def is_known(module: str) -> bool:
    """Whether the name is a published project's, and so unlikely to be the user's own."""
    return module in _table()


def project(module: str) -> str:
    """The name that pip knows it by."""
    return _table().get(module) or module


def is_on_pypi(module: str) -> bool:
    return bool(_table().get(module))


def on_pypi() -> set[str]:
    return set(filter(None, _table().values()))


@cache
def _table() -> dict[str, str]:
    lines = (DATA / "projects.txt").read_text(encoding="utf-8").splitlines()
    words = (word for line in lines if not line.startswith("#") for word in line.split())
    return {word.partition("=")[0]: word.rpartition("=")[2] for word in words}
