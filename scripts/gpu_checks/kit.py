"""The folder that `./dev gpu-kit` makes, and that is carried to the GPU machine."""

import json
from dataclasses import dataclass
from pathlib import Path

from knowngood.system.errors import InputError
from scripts.gpu_checks import ROOT

FOLDER = ROOT / ".gpu-kit"
MANIFEST, KERNELS, DYNET = "kit.json", "kernels", "dynet.tar.xz"


@dataclass(frozen=True)
class Kit:
    folder: Path
    gpu: str
    cuda: str
    python: str
    image: str  # that DyNet was copied out of


def load(named: Path | None) -> Kit | None:
    folder = (named or FOLDER).resolve()
    if (folder / MANIFEST).exists():
        return Kit(folder, **json.loads((folder / MANIFEST).read_text()))
    if named:
        raise InputError(f"{named} is not a kit. `./dev gpu-kit` makes one.")
    return None
