"""The parts of `./dev gpu-check`. On the GPU machine they need only Python 3.10 and pynvml.

Each check writes down what it saw, as a record. `judging` is pure, so an archive of records can be
judged again by later code, with no GPU.
"""

from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Record = dict[str, Any]  # JSON, with a `kind` and a `name`
