"""What is known of a machine and one of its Python environments. None means "not known"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import InvalidVersion, Version

from knowngood.cuda.host.machine import Host

CPU = "cpu"


@dataclass(frozen=True)
class Finding:
    cause: str
    reason: str
    fix: str


Result = Finding | str  # a string is a note: worth knowing, but no fault


@dataclass(frozen=True)
class Package:
    name: str  # as pip normalises it
    version: str  # with any local part: 2.5.1+cu124
    conda: str | None = None  # the build string, if conda installed it
    requires: tuple[str, ...] | None = None
    libraries: tuple[Path, ...] = ()  # the shared objects that it installed
    modules: frozenset[str] = frozenset()  # the names that it is imported by
    builder: tuple[str, str] | None = None  # the tool that built its wheel, and that one's release

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def release(self) -> str:
        return self.version.partition("+")[0]

    @property
    def number(self) -> tuple[int, ...]:
        try:
            return Version(self.release).release
        except InvalidVersion:
            return ()


@dataclass(frozen=True)
class Framework:
    name: str
    release: str
    cuda: str | None  # "12.4"; only the major version, "12", where no more is known; or CPU


@dataclass(frozen=True)
class Setup:
    host: Host = field(default_factory=Host)
    engine: str | None = None
    python: str | None = None  # "3.11"
    system: str = "linux"  # or windows, darwin, or arm for Linux on Arm
    packages: Mapping[str, Package] = field(default_factory=dict)
    built_with: Mapping[str, str] = field(default_factory=dict)  # framework -> its CUDA, or CPU
    nvcc: str | None = None  # its CUDA version; "" if there is none
    torch_sees_gpu: bool | None = None
    pip: str = "pip"  # the command that installs into this environment
    is_whole: bool = False  # it was read from disk, so a package that it lacks is not installed
    library_path: tuple[Path, ...] = ()  # LD_LIBRARY_PATH
    library_folders: tuple[Path, ...] = ()  # the environment's own, outside its packages
    remarks: tuple[Result, ...] = ()  # what was noticed in reading it

    def has(self, *names: str) -> list[Package]:
        return [self.packages[name] for name in names if name in self.packages]

    def command(self, text: str) -> str:
        """Commands that start with `pip`, aimed at this environment."""
        steps = (step.removeprefix("pip ") for step in text.split(" && "))
        return " && ".join(
            step if step.startswith(("conda ", "mamba ")) else f"{self.pip} {step}"
            for step in steps
        )
