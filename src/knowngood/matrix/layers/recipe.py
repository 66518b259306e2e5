"""What the layers come to for one image, with every choice made."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.matrix.target import Target
from knowngood.matrix.workload import OCRFIX, Workload
from knowngood.system.errors import KnownGoodError

PORTABLE_GLIBC = "2.28"  # packages are chosen for this, so that they fit other base images too


class Unavailable(KnownGoodError):
    """The layers hold no build for a target."""

    def __init__(self, reason: str, cause: str = "no-framework-build") -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


class Request(NamedTuple):
    """All that a stack depends on. The GPU is not part of it."""

    framework: str
    release: str | None
    cuda: str | None
    base: str | None
    ocrfix: bool = True
    python: str | None = None
    conda: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    requirements: bool = False
    pip: tuple[str, ...] = ()
    as_of: date | None = None
    compiler: bool = False
    builds: bool = False
    source: str | None = None
    own_builds: tuple[FrameworkBuild, ...] = ()

    @property
    def has_packages(self) -> bool:
        return any((self.conda, self.apt, self.pip, self.requirements, self.as_of, self.builds))

    @property
    def minor_python(self) -> str | None:
        return self.python and ".".join(self.python.split(".")[:2])

    @classmethod
    def of(
        cls, target: Target, work: Workload | None, own_builds: tuple[FrameworkBuild, ...] = ()
    ) -> "Request":
        ocrfix, work = work is None, work or OCRFIX
        return cls(
            framework=target.framework,
            release=target.version,
            cuda=target.cuda,
            base=target.base,
            ocrfix=ocrfix,
            python=target.python or work.python,
            conda=work.conda + target.conda,
            apt=work.apt + target.apt,
            requirements=bool(work.requirements),
            pip=work.pip + target.pip,
            as_of=work.as_of,
            compiler=work.compiler,
            builds=bool(work.build),
            source=target.source,
            own_builds=own_builds,
        )


@dataclass(frozen=True)
class Base:
    arg: str  # the Dockerfile's ARG that names it
    reference: str
    suite: str | None  # the Debian release that can stand in for it
    apt_version: str = ""  # set where the image is only named, as the origin of apt packages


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
    as_of: str = ""  # a day

    @property
    def installs(self) -> bool:
        return any((self.conda, self.pip, self.apt, self.sources, self.requirements, self.as_of))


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
    for_extensions: bool = False  # it counts only if a locked package has GPU code to compile


@dataclass(frozen=True, eq=False)
class Stack:
    """All that the GPU generations of one framework and CUDA version share."""

    # Each after those that it depends on; the last is the image. The user's own image has none.
    steps: tuple[Step, ...] = ()
    framework: Step | None = None
    release: str = ""
    nvcc: str = ""
    archs: tuple[str, ...] = ()
    gpu_libraries: tuple[str, ...] = ()
    optional_libraries: tuple[str, ...] = ()
    size: int = 0
    minutes: int = 0
    cuda: str | None = None
    published: FrameworkBuild | None = None
    existing: str | None = None
    names_release: bool = False  # the matrix does, rather than leave it to the layers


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
