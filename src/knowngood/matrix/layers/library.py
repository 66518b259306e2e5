"""The shipped layers and the project's own, and the recipe they give for a target."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from knowngood.cuda import compat
from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.matrix.layers import layer
from knowngood.matrix.layers.layer import Layer
from knowngood.matrix.layers.recipe import Recipe, Request, Stack, Unavailable
from knowngood.matrix.layers.stack import SM, assemble
from knowngood.matrix.target import Target
from knowngood.matrix.workload import Workload
from knowngood.resources import LAYERS
from knowngood.system.errors import InputError, did_you_mean

PROJECT_LAYERS = "layers"


class LayerLibrary:
    def __init__(self, layers: Mapping[str, Layer]) -> None:
        self._layers = layers
        self.frameworks = tuple(sorted(name for name in layers if layers[name].framework))
        self._names = {
            alias.lower(): name for name in self.frameworks for alias in layers[name].aliases
        } | {name: name for name in self.frameworks}
        self._stacks: dict[Request, Stack | Unavailable] = {}

    @classmethod
    def load(cls, project_folder: Path) -> "LayerLibrary":
        """A folder in the project's `layers/` adds a layer, or replaces the one of its name."""
        folders = [*_folders(LAYERS), *_folders(project_folder / PROJECT_LAYERS)]
        chosen = {folder.name: folder for folder in folders}
        return cls({name: layer.load(folder) for name, folder in chosen.items()})

    def canonical(self, name: str) -> str | None:
        return self._names.get(name.strip().lower())

    def resolve(
        self, target: Target, workload: Workload | None, own_builds: tuple[FrameworkBuild, ...] = ()
    ) -> Recipe:
        if target.is_foreign:
            stack = Stack(release=target.version or "", cuda=target.cuda, existing=target.existing)
            return Recipe(target, stack, None)
        stack = self._stack(Request.of(target, workload, own_builds))
        if target.cuda is None or not stack.archs:
            return Recipe(target, stack, None)
        if any(SM in arch for arch in stack.archs):
            _require_compiler(target)
        sm = target.gpu.removeprefix("sm")
        return Recipe(target, stack, tuple(arch.replace(SM, sm) for arch in stack.archs))

    def _stack(self, request: Request) -> Stack:
        if request.framework not in self.frameworks:
            hint = did_you_mean(request.framework, self.frameworks)
            raise InputError(f'No layer describes the framework "{request.framework}".{hint}')
        if request not in self._stacks:
            try:
                self._stacks[request] = assemble(self._layers, request)
            except Unavailable as error:
                self._stacks[request] = error
        found = self._stacks[request]
        if isinstance(found, Unavailable):
            raise Unavailable(found.reason, found.cause)
        return found


def _folders(root: Path) -> Iterator[Path]:
    """Only those with a layer file: training code often has a `layers` package of its own."""
    return (path.parent for path in sorted(root.glob(f"*/{layer.FILE}")))


def _require_compiler(target: Target) -> None:
    if target.cuda and not compat.can_target(target.cuda, target.gpu):
        raise Unavailable(
            f"{target.framework} is compiled for each GPU, and CUDA {target.cuda} cannot compile "
            f"for {target.gpu}.",
            "arch-unsupported-by-toolkit",
        )
