"""Which file is the trained model, and a glob that finds it again in the next run."""

import glob
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

_FORMATS = re.compile(
    r"\.(?:pt|pth|ckpt|safetensors|h5|hdf5|keras|msgpack|pdparams|params|onnx|tar|model|index)$"
)
_MODEL = re.compile(r"model|checkpoint|ckpt|weights|params|snapshot|best|last|final", re.I)
_NO_MODEL = re.compile(
    r"tfevents|\.(?:log|out|err|jsonl|csv|tsv|ya?ml|toml|py|pyc|lock|tmp|part|png|jpe?g|pdf|md)$|"
    r"(?:^|/)(?:\.|wandb/)|(?:config|args|hparams|vocab|tokenizer|optimizer|scheduler|rng_state|"
    r"(?<![a-z])log)[^/]*$"
)
_DATA = re.compile(r"cache|processed|(?:^|/)(?:data|datasets?|raw)/")
_SAID = re.compile(
    r"\b(?:sav(?:ed?|ing)|wr(?:ote|iting|itten)|stored)\b.*?(?:\b(?:to|in|at|as|into|checkpoint|"
    r"model)\b|:|=>)[\s:'\"]+(?P<path>[\w.=@+/-]*(?:/[\w.=@+-]+|\w\.[a-z]\w+))",
    re.I,
)
# Epoch numbers, scores, dates and the random names of runs
_VARIES = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{8,}\b|(?<![a-z])\d[\d.:_-]*\d|(?<!\.h)(?<!\.hdf)\d+")


@dataclass(frozen=True)
class Written:
    path: str  # relative to the code's folder
    size: int
    while_training: bool  # rather than before the first loss, as a cache of the data is


def named_in(lines: Iterable[str]) -> Iterator[Written]:
    """The files that a log says were saved."""
    for line in lines:
        if (found := _SAID.search(line)) and _MODEL.search(line):
            path = found["path"].rstrip(".").removeprefix("./")
            if not path.startswith(("/", "..")):  # another machine's folders
                yield Written(path, 1, while_training=True)


def find(files: Iterable[Written]) -> tuple[str, ...]:
    merits = [(merit, file.path) for file in files if (merit := _merit(file))]
    if not merits:
        return ()
    path = max(merits, key=lambda each: each[0])[1]
    return (re.sub(r"\*+", "*", _VARIES.sub("*", glob.escape(path))),)


def _merit(file: Written) -> tuple[bool, bool, bool, int] | None:
    is_named = bool(_MODEL.search(PurePosixPath(file.path).name))
    if not file.size or _NO_MODEL.search(file.path):
        return None
    if not is_named and (_DATA.search(file.path) or not file.while_training):
        return None
    is_model = bool(_FORMATS.search(file.path) or _MODEL.search(file.path))
    if not is_model and file.path.endswith((".txt", ".json")):
        return None
    # The best model so far may be written only at times.
    return is_model, file.while_training, "best" not in file.path, file.size
