"""A build context: a Dockerfile, and a folder from which plain `docker build` builds it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from knowngood.images.render.tree import Tree
from knowngood.matrix.layers import Base
from knowngood.system.errors import HostError, InputError

MARKER = ".knowngood-generated"


@dataclass(frozen=True)
class Context:
    dockerfile: str
    inputs: str  # a hash of all that goes into the image
    bases: tuple[Base, ...]
    trees: Mapping[str, Tree]  # by their folder in the context
    top: str = "."  # the folder that the Dockerfile's paths start from
    arguments: Mapping[str, str] = field(default_factory=dict)

    def write(self, folder: Path, bases: Mapping[str, str] = MappingProxyType({})) -> None:
        """Replaces `folder`. `bases` gives other images for the Dockerfile's ARGs."""
        dockerfile = self.dockerfile
        for base in self.bases:
            if base.arg in bases:
                line = f"\nARG {base.arg}="
                dockerfile = dockerfile.replace(
                    f"{line}{base.reference}\n", f"{line}{bases[base.arg]}\n", 1
                )
        try:
            _empty(folder)
            for name, tree in self.trees.items():
                tree.write(folder / name)
            (folder / "Dockerfile").write_text(dockerfile, "utf-8")
        except OSError as error:
            raise HostError(
                f"Cannot write {error.filename or folder}: {error.strerror}."
            ) from error


def _empty(folder: Path) -> None:
    """The marker goes in first and stays, so that an interrupted write can be replaced too."""
    folder.mkdir(parents=True, exist_ok=True)
    old = [path for path in folder.iterdir() if path.name != MARKER]
    if old and not (folder / MARKER).exists():
        raise InputError(f"{folder} holds files that knowngood did not write. Move them first.")
    (folder / MARKER).touch()
    for path in old:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
