"""What the layers come to for one image, with every choice made."""

from dataclasses import dataclass
from pathlib import Path

from knowngood.matrix.target import Target
from knowngood.system.errors import KnownGoodError

PORTABLE_GLIBC = "2.28"  # packages are chosen for this, so that they fit other base images too


class Unavailable(KnownGoodError):
    """The layers hold no build for a target."""

    def __init__(self, reason: str, cause: str = "no-framework-build") -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


@dataclass(frozen=True)
class Base:
    arg: str  # the Dockerfile's ARG that names it
    reference: str
    suite: str | None  # the Debian release that can stand in for it


@dataclass(frozen=True)
class Needs:
    """The packages that a step asks for. The lock turns them into exact files."""

    conda: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    components: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    provides: tuple[str, ...] = ()  # NAME==VERSION
    constraints: tuple[str, ...] = ()
    requirements: bool = False  # the workload's requirements files as well
    cuda: str = ""
    glibc: str = PORTABLE_GLIBC

    @property
    def installs(self) -> bool:
        return bool(self.conda or self.pip or self.apt or self.sources or self.requirements)


@dataclass(frozen=True, eq=False)
class Step:
    """One stage of a Dockerfile. Its text still says `{{ sm }}` where the GPU matters."""

    name: str
    about: str
    folder: Path
    parent: "Step | None"
    base: Base  # the image at the root of its parents
    needs: Needs
    prefix: str
    install: bool
    remove: tuple[str, ...]
    bundles: tuple[str, ...]
    fragment: str
    revision: int = 0  # raised when a change to a shipped layer's text can change a result
    tool: bool = False  # its packages are knowngood's own, and no part of what is tested


@dataclass(frozen=True, eq=False)
class Stack:
    """All that the GPU generations of one framework and CUDA version share."""

    steps: tuple[Step, ...]  # each after those it depends on; the last is the image. May be empty
    framework: Step
    release: str
    nvcc: str
    archs: tuple[str, ...]
    gpu_libraries: tuple[str, ...]
    optional_libraries: tuple[str, ...]
    size: int
    minutes: int


@dataclass(frozen=True)
class Recipe:
    target: Target
    stack: Stack
    archs: tuple[str, ...] | None  # the GPU code that the framework will carry; None if unknown

    @property
    def ptx_cuda(self) -> str | None:
        """The toolkit that wrote the PTX, where it is not the runtime's."""
        nvcc = self.stack.nvcc
        return nvcc if nvcc and nvcc != self.target.cuda else None

    @property
    def gpu_libraries(self) -> tuple[str, ...]:
        return self.stack.gpu_libraries

    @property
    def optional_libraries(self) -> tuple[str, ...]:
        return self.stack.optional_libraries

    @property
    def size(self) -> int:
        """Roughly the bytes of disk that a cold build needs."""
        return self.stack.size

    @property
    def minutes(self) -> int:
        """Roughly how long a cold build takes on two cores."""
        return self.stack.minutes
