"""Reading a matrix file."""

import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from knowngood.matrix import document
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.model import VERSION, Matrix
from knowngood.system.errors import InputError
from knowngood.system.registry.addresses import parse_registry
from knowngood.system.text import read_settings

MAX_BYTES = 2_000_000
_MAX_ERRORS = 10
_EXPECTED = {
    "model_type": "keys and values",
    "dict_type": "keys and values",
    "string_type": "a single value",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


@dataclass(frozen=True)
class MatrixFile:
    path: Path
    matrix: Matrix
    root: document.Node

    def where(self, *keys: str | int) -> str:
        """`matrix.yaml:7`, for the value at these keys."""
        return f"{self.path}:{self.root.line_of(keys)}"


def load(path: Path, library: LayerLibrary) -> MatrixFile:
    if not path.exists():
        raise InputError(f"{path}: no such file. Write one with `knowngood init`, or give -f FILE.")
    root = document.parse(read_settings(path, MAX_BYTES), str(path))
    if not isinstance(root.value, dict):
        raise InputError(f"{path}:{root.line}: expected keys such as image and matrix.")
    given = root.plain()
    if given.get("version", str(VERSION)) not in (str(VERSION), f"{VERSION}.0"):
        raise InputError(
            f"{path}:{root.line_of(['version'])}: this knowngood reads version {VERSION} of the "
            f"matrix format, not {given['version']}. Correct the version, or upgrade knowngood."
        )
    try:
        matrix = Matrix.model_validate(given, context=library)
    except ValidationError as error:
        problems = sorted({_describe(details, root) for details in error.errors()})
        lines = [f"{path}:{line}: {problem}" for line, problem in problems[:_MAX_ERRORS]]
        raise InputError("\n".join(lines)) from None
    return MatrixFile(path, _with_registry_override(matrix), root)


def _with_registry_override(matrix: Matrix) -> Matrix:
    """KNOWNGOOD_REGISTRY replaces the file's registry; `none` keeps everything local."""
    given = os.environ.get("KNOWNGOOD_REGISTRY")
    if not given:
        return matrix
    try:
        registry = None if given == "none" else parse_registry(given)
    except ValueError as error:
        raise InputError(f"KNOWNGOOD_REGISTRY: {error}") from None
    return matrix.model_copy(update={"registry": registry})


def _describe(error: ErrorDetails, root: document.Node) -> tuple[int, str]:
    kind, path = error["type"], list(error["loc"])
    keys = [step for step in path if isinstance(step, str) and step != "[key]"]
    if kind == "at_key":
        return root.line_of([*path, error["ctx"]["key"]]), error["ctx"]["message"]
    if kind == "missing":
        return root.line_of(path), f'"{keys[-1]}" is missing from {".".join(keys[:-1])}.'
    if kind == "value_error":
        problem = str(error["ctx"]["error"])
    elif kind in _EXPECTED:
        problem = f"expected {_EXPECTED[kind]}."
    else:
        problem = error["msg"].replace("Input should", "it should") + "."
    return root.line_of(path), f"{keys[-1]}: {problem}" if keys else problem
