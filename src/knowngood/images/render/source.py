"""The workload's code and settings, read once for all cells."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from knowngood.images.lock import requirements
from knowngood.images.lock.requirements import Requirements
from knowngood.images.render import code, outputs, roles, settings
from knowngood.images.render.tree import Tree
from knowngood.matrix.layers.layer import FILE as LAYER_FILE
from knowngood.matrix.layers.library import PROJECT_LAYERS
from knowngood.matrix.workload import OCRFIX, Workload
from knowngood.system.errors import InputError

_OURS = ("matrix.yaml", "matrix.lock", "known-good.json")


@dataclass(frozen=True)
class Source:
    name: str  # for the image's label
    code: Tree
    settings: str  # workload.json
    requirements: Requirements
    workload: Workload = OCRFIX
    listing: Mapping[str, str] = field(default_factory=dict)  # of the code: see `roles`
    root: Path = Path()

    @classmethod
    def load(
        cls,
        project_folder: Path,
        workload: Workload | None,
        cache_folder: Path,
        *,
        leave_out: Iterable[Path] = (),
        refresh: bool = False,
    ) -> "Source":
        """`leave_out`: more files that are not code. `refresh`: fetch a git branch again."""
        if workload is None:
            return cls("ocrfix", Tree({}), settings.text(None), Requirements())
        root = _root(project_folder, workload, cache_folder, refresh)
        excluded = [
            *leave_out,
            cache_folder,
            *(project_folder / name for name in _OURS),
            *(path.parent for path in project_folder.glob(f"{PROJECT_LAYERS}/*/{LAYER_FILE}")),
            *(project_folder / os.path.expanduser(mount.source) for mount in workload.data),
            *outputs.redirected(root, cache_folder / "redirected.json"),
            *(root / link for link in settings.links(workload)),
        ]
        tree = code.scan(root, excluded)
        code.warn_of_links(tree, root, [mount.target for mount in workload.data])
        return cls(
            _name(workload),
            tree,
            settings.text(workload),
            requirements.of(workload, root),
            workload,
            roles.listing(tree, root, workload),
            root,
        )


def _name(workload: Workload) -> str:
    """The same on every machine and after every edit, so that it tells workloads apart."""
    path = posixpath.normpath(workload.path)
    if not workload.git:
        return f"folder:{path}"
    url = re.sub(r"(?<=://)[^/]*@", "", workload.git)
    return url if path == "." else f"{url}#{path}"


def _root(project: Path, workload: Workload, cache: Path, refresh: bool) -> Path:
    if workload.git:
        from knowngood.images.render import git

        top = git.checkout(
            workload.git, workload.revision or "HEAD", project, cache, refresh=refresh
        )
        root = (top / workload.path).resolve()
        if not root.is_relative_to(top):
            raise InputError(f'workload.path "{workload.path}" is outside the repository.')
    else:
        root = (project / os.path.expanduser(workload.path)).resolve()
    if not root.is_dir():
        raise InputError(f'workload.path "{workload.path}" is not a folder: {root}.')
    return root
