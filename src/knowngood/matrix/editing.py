"""Setting keys of a matrix file's workload, and leaving every other character as it is."""

import json
from collections.abc import Mapping
from pathlib import Path

import yaml

from knowngood.matrix.file import MAX_BYTES
from knowngood.system.errors import InputError
from knowngood.system.files import write_atomically
from knowngood.system.text import read_settings

Value = str | list[str]


def spelled(value: Value) -> str:
    """On one line. Single quotes leave a pattern's backslashes alone."""
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    return "'" + value.replace("'", "''") + "'" if value.isprintable() else json.dumps(value)


def set_in_workload(path: Path, values: Mapping[str, Value]) -> None:
    text = read_settings(path, MAX_BYTES)
    wanted = yaml.safe_load(text)
    wanted["workload"] = {**wanted["workload"], **values}
    for key, value in values.items():
        text = _set(text, key, spelled(value))
    try:
        is_right = yaml.safe_load(text) == wanted
    except yaml.YAMLError:
        is_right = False
    if not is_right:  # as when an anchor shares the value with another key
        raise InputError(f"{path}: cannot change it safely. Copy the lines in by hand.")
    write_atomically(path, text.replace("\n", "\r\n") if b"\r\n" in path.read_bytes() else text)


def _set(text: str, key: str, value: str) -> str:
    document = yaml.compose(text)
    assert document, "the matrix was loaded, so it is not empty"
    section = next(v for k, v in document.value if k.value == "workload")
    for name, old in section.value:
        if name.value == key:
            return f"{text[: name.end_mark.index]}: {value}{text[_end(text, old) :]}"
    first, end = section.value[0][0], _end(text, section.value[-1][1])
    if section.flow_style:
        return f"{text[:end]}, {key}: {value}{text[end:]}"
    end = (text + "\n").index("\n", end)
    return f"{text[:end]}\n{' ' * first.start_mark.column}{key}: {value}{text[end:]}"


def _end(text: str, node: yaml.Node) -> int:
    """A block's own mark lies beyond the comments and blank lines that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end(text, last[1] if isinstance(last, tuple) else last)
    return len(text[: node.end_mark.index].rstrip())
