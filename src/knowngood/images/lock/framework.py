"""The cell's one framework build: what comes with it, and what may not come beside it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from packaging.version import Version

from knowngood.cuda import catalogue
from knowngood.cuda.catalogue import CONDA, PYPI, FrameworkBuild
from knowngood.images.lock import conda, names, pip
from knowngood.images.lock.file import Pins
from knowngood.matrix.layers import Needs
from knowngood.system import console, mirrors
from knowngood.system.errors import InputError

_FIRST_TAGGED = {"torchaudio": Version("0.10")}  # before this, one wheel served every CUDA version


@dataclass(frozen=True)
class Framework:
    releases: Mapping[str, str]  # that the layers fix, by pip's names
    build: FrameworkBuild | None
    is_named: bool  # the matrix names its release

    @classmethod
    def of(
        cls, below: Sequence[Needs], build: FrameworkBuild | None, is_named: bool
    ) -> "Framework":
        fixed = pip.versions(spec for needs in below for spec in (*needs.pip, *needs.provides))
        named = {names.framework_of(names.on_pypi(name)): fixed[name] for name in fixed}
        provided = pip.versions(pin for needs in below for pin in needs.provides)
        releases = {
            name: version.partition("+")[0]
            for name, version in named.items()
            if name in names.FRAMEWORKS or name in map(names.on_pypi, provided)
        }
        return cls(releases, build, is_named)

    @property
    def companions(self) -> Mapping[str, str]:
        """Those compiled against this build. They come from where it does."""
        return self.build.companions if self.build else {}

    @property
    def is_from_conda(self) -> bool:
        return self.build is not None and self.build.source == CONDA

    @property
    def pins(self) -> list[str]:
        """Of the companions, for any requirement that brings one."""
        pins = []
        for name, version in self.companions.items():
            if self.build and version:
                is_tagged = Version(version) >= _FIRST_TAGGED.get(name, Version("0"))
                pins.append(f"{name}=={version}{self.build.suffix * is_tagged}")
            elif self.is_from_conda:
                pins.append(f"{name}==9999")  # conda's solver picks it
        return pins

    def require_alone(self, pins: Pins, asked: Sequence[str]) -> None:
        added = conda.installed(line for line in pins.conda if not line.startswith("- "))
        for name in added:
            if (twin := names.framework_of(names.on_pypi(name))) in self.releases:
                raise InputError(
                    f"The conda packages {', '.join(asked)} would bring conda-forge's {name} over "
                    f"this cell's {twin} {self.releases[twin]}. Put those that need it under `pip`."
                )
        for name in map(pip.name_of, pins.pip):
            if (twin := names.framework_of(name)) in self.releases:
                raise InputError(
                    f"The requirements would bring {name} over this cell's {twin} "
                    f"{self.releases[twin]}. An image holds one build of its framework."
                )


def index_options(build: FrameworkBuild | None) -> list[str]:
    pages = build.index_pages if build else ()
    return [f"--find-links {mirrors.torch_index()}/{page}" for page in pages]


def runtime_constraint(cuda: str) -> str:
    """Steers a package that would take any CUDA of that major version to the cell's."""
    major = Version(cuda).major
    return f"nvidia-cuda-runtime{f'-cu{major}' * (major < 13)}=={cuda}.*"


def require_cuda(cuda: str, done: Sequence[Pins]) -> None:
    """For a cell whose CUDA comes from the workload's own packages."""
    found = _runtimes(done)
    if not found:
        console.warn(
            f"NO PACKAGE BRINGS CUDA {cuda}, which this cell is named for. Unless a wheel has it "
            "linked in, name the framework in the matrix, or add the runtime to the requirements."
        )
    elif cuda not in found.values():
        held = ", ".join(f"{name} (CUDA {version})" for name, version in found.items())
        raise InputError(
            f"This cell is for CUDA {cuda}, but its packages would bring {held}. Name torch, jax "
            f"or tensorflow as the block's `framework`, which takes its build for CUDA {cuda}."
        )


def _runtimes(done: Sequence[Pins]) -> dict[str, str]:
    wheels = pip.versions(line for pins in done for line in pins.pip)
    packages = conda.versions(line for pins in done for line in pins.conda) | wheels
    found = {
        f"{name} {version}": minor[0]
        for name, version in packages.items()
        if names.CUDA_RUNTIME.fullmatch(name) and (minor := re.match(r"\d+\.\d+", version))
    }
    release = wheels.get("torch", "")
    if tagged := names.cuda_of_build(release):
        found[f"torch {release}"] = tagged
    for build in catalogue.builds("torch"):
        if build.cuda and (build.release, build.source) == (release, PYPI):
            found[f"torch {release}"] = build.cuda
    return found
