"""What the installed libraries say: their GPU code, and whether all that they need is there."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from knowngood.cuda import compat
from knowngood.cuda.compat import tables
from knowngood.cuda.doctor import mending, packages, shared_objects
from knowngood.cuda.doctor.setup import Finding, Framework, Package, Result, Setup
from knowngood.cuda.inspection import coverage
from knowngood.system.files import read_or_empty
from knowngood.system.text import some

_MAIN = {
    "torch": ("torch", re.compile(r"libtorch_cuda(_cu)?\.so")),
    "paddle": ("paddlepaddle-gpu", re.compile(r"libpaddle\.so|libphi(_gpu)?\.so")),
}
_OF_TORCH = re.compile(r"lib(torch\w*|c10\w*)\.so")
_OF_CUDA = re.compile(r"lib(cu(?!da\.)\w+|nccl|nvrtc|nvJitLink|nvshmem\w*)\.so[.\d]*")
_TORCH_SYMBOL = re.compile(rb"_Z(?:T[VIS])?NK?(?:2at|3c10|5torch|6caffe2)")
_FIRST_TO_CLASH = re.compile(r"lib(cudnn|cublas|cublasLt|nvJitLink|nccl)\.so\.\d+")
_SYSTEM = ("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib")


class Libraries:
    """Finds a library by name alone, since packages load each other's by path before they start."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    @cached_property
    def _in_packages(self) -> dict[str, Path]:
        paths = (path for each in self._setup.packages.values() for path in each.libraries)
        return {path.name: path for path in paths if path.exists()}

    @cached_property
    def _cached(self) -> bytes:
        return read_or_empty(Path("/etc/ld.so.cache"))

    def find(self, name: str, user: Path | None = None) -> Path | None:
        setup = self._setup
        own = shared_objects.search_path(user) if user else ()
        folders = (*own, *setup.library_folders, *setup.library_path, *map(Path, _SYSTEM))
        paths = (folder / name for folder in folders)
        if found := self._in_packages.get(name) or next(filter(Path.exists, paths), None):
            return found
        cached = re.search(rb"(?<=\0)/[^\0]*/%s(?=\0)" % re.escape(name).encode(), self._cached)
        return Path(cached[0].decode(errors="replace")) if cached else None

    def main(self, framework: str) -> list[Path]:
        package, pattern = _MAIN.get(framework, ("", _OF_TORCH))
        paths = (path for each in self._setup.has(package) for path in each.libraries)
        return [path for path in paths if pattern.fullmatch(path.name)]

    def archs(self, framework: str) -> tuple[str, ...]:
        """The targets that most of the framework's own kernels have."""
        groups = sum(map(shared_objects.targets, self.main(framework)), coverage.Groups())
        return tuple(str(code) for top, _ in groups.most_common(1) for code in sorted(top))

    def unresolved(self, path: Path) -> list[str]:
        needed = shared_objects.links(path).needed
        wanted = (name for name in needed if _OF_TORCH.fullmatch(name) or _OF_CUDA.fullmatch(name))
        return [name for name in wanted if not self.find(name, path)]

    def undefined(self, path: Path) -> list[str]:
        """The names that it takes from torch, and that this torch lacks."""
        wanted = list(filter(_TORCH_SYMBOL.match, shared_objects.imports(path)))
        if not wanted or not self._torch_names:
            return []
        sources = (self.find(name, path) for name in shared_objects.links(path).needed)
        others = [each for each in sources if each and not _OF_TORCH.fullmatch(each.name)]
        missing = [name for name in wanted if name not in self._torch_names]
        for other in others if missing else ():
            names = shared_objects.names(other)
            missing = [name for name in missing if name not in names]
        return [name.decode(errors="replace") for name in missing]

    @cached_property
    def _torch_names(self) -> frozenset[bytes]:
        paths = (path for each in self._setup.has("torch") for path in each.libraries)
        own = (path for path in paths if _OF_TORCH.fullmatch(path.name))
        return frozenset().union(*map(shared_objects.names, own))


def examine(setup: Setup, found: Sequence[Framework], libraries: Libraries) -> Iterator[Result]:
    torch = next((each for each in found if each.name == "torch"), None)
    for framework in found:
        yield from _own_libraries(setup, framework, libraries)
    yield from _shadowed(setup)
    for package in setup.packages.values():
        if package.name != "torch" and not package.name.startswith("nvidia-"):
            yield from _extension(setup, package, torch, libraries)


def _own_libraries(setup: Setup, framework: Framework, libraries: Libraries) -> Iterator[Finding]:
    missing = [
        name for path in libraries.main(framework.name) for name in libraries.unresolved(path)
    ]
    if missing:
        reason = f"{framework.name} needs {some(missing)}, which cannot be found."
        yield Finding("missing-library", reason, mending.same_build(setup, framework, forced=True))
    if framework.name == "tensorflow" and setup.host.gpus and (framework.cuda or "")[:1].isdigit():
        # It loads these by name when it starts, and goes on without its GPU if one is missing.
        has_cudnn = any(libraries.find(f"libcudnn.so.{major}") for major in (7, 8, 9))
        package = setup.has("tensorflow-gpu", "tensorflow")[0]
        if package.libraries and not has_cudnn:
            fix = f'pip install "tensorflow[and-cuda]=={framework.release}"'
            if package.number < (2, 14):
                fix = f"conda install -c conda-forge cudatoolkit={framework.cuda} cudnn"
            reason = "tensorflow finds no cuDNN, so it will use the CPU."
            yield Finding("missing-library", reason, setup.command(fix))


def _shadowed(setup: Setup) -> Iterator[Finding]:
    """An older copy on LD_LIBRARY_PATH lacks names that the wheels' other libraries need."""
    for package in setup.packages.values():
        names = (path.name for path in package.libraries if package.name.startswith("nvidia-"))
        for name in filter(_FIRST_TO_CLASH.fullmatch, names):
            first = next(filter(Path.exists, (each / name for each in setup.library_path)), None)
            full = re.search(r"\.so\.(\d+)\.(\d+)", first.resolve().name) if first else None
            if first and full and tuple(map(int, full.groups())) < package.number[:2]:
                reason = (
                    f"{first} is {full[1]}.{full[2]}, and LD_LIBRARY_PATH puts it before {package}."
                )
                rest = ":".join(str(each) for each in setup.library_path if each != first.parent)
                fix = f"export LD_LIBRARY_PATH={rest}" if rest else "unset LD_LIBRARY_PATH"
                yield Finding("library-version-mismatch", reason, fix)


def _extension(
    setup: Setup, package: Package, torch: Framework | None, libraries: Libraries
) -> Iterator[Finding]:
    """Packages ship libraries for several setups and choose one, so a fault must be in them all."""
    users = [path for path in package.libraries if _uses_torch(path)]
    if not users or torch is None or packages.wants_another_torch(package, setup):
        return  # the last has a finding already, with a quicker mend
    fix = mending.extension(setup, package, torch)
    if all(missing := [libraries.unresolved(path) for path in users]):
        reason = f"{package} needs {some(missing[0])}, which cannot be found."
        yield Finding("missing-library", reason, fix)
    if all(undefined := [libraries.undefined(path) for path in users]):
        reason = f"{package} is built for another torch: {torch.release} has no {undefined[0][0]}."
        yield Finding("library-version-mismatch", reason, fix)
    for gpu in {gpu.sm: gpu for gpu in setup.host.gpus if gpu.sm}.values():
        row = tables.architecture(compat.sm_number(gpu.sm or ""))
        found = [coverage.judge(shared_objects.read(path), row, None) for path in users]
        verdicts = [each for each in found if each]
        if verdicts and all(
            each.cause == "no-kernel-image" and each.verdict == "fails" for each in verdicts
        ):
            reason = f"{package} has no code for the {gpu.name} ({gpu.sm})."
            yield Finding("no-kernel-image", reason, fix)


def _uses_torch(path: Path) -> bool:
    return any(map(_OF_TORCH.fullmatch, shared_objects.links(path).needed))
