"""Which build of each framework is installed."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from knowngood.cuda import builds
from knowngood.cuda.doctor.setup import CPU, Framework, Package, Setup

_TAG = re.compile(r"(?<![a-z])cu(?:da)?_?(?:(\d{1,2})\.(\d)|(1\d|9)(\d)(?!\d)|(1\d)(?!\d))")
_RUNTIME = re.compile(r"nvidia-cuda-runtime(?:-cu\d+)?|cudatoolkit|cuda-cudart")
_OTHER_MAKERS = ("rocm", "xpu")
_LAST_TENSORFLOW_FOR_WINDOWS = (2, 10)


def pip_name(conda_name: str) -> str:
    name = canonicalize_name(conda_name)
    return {"pytorch": "torch", "torchtriton": "triton"}.get(name, name)


def identify(setup: Setup) -> tuple[Framework, ...]:
    return (*_torch(setup), *_jax(setup), *_tensorflow(setup), *_paddle(setup))


def cuda_of(package: Package, setup: Setup) -> str | None:
    """As its own files, its version or its conda build string give it."""
    built = setup.built_with.get(package.name, "")
    if built[:1].isdigit():
        return built
    for text in (built, package.version.partition("+")[2], package.conda or ""):
        if found := _TAG.search(text):
            return ".".join(filter(None, found.groups()))
        if CPU in text:
            return CPU
    return None


def runtimes(setup: Setup) -> list[Package]:
    return [each for each in setup.packages.values() if _RUNTIME.fullmatch(each.name)]


def major(cuda: str) -> str:
    return cuda.partition(".")[0]


def _torch(setup: Setup) -> Iterator[Framework]:
    for torch in setup.has("torch"):
        cuda = cuda_of(torch, setup)
        is_plain = "+" not in torch.version and not torch.conda
        if cuda is None and is_plain and not any(map(_is_another_makers, setup.packages)):
            # PyPI's wheels for Windows and macOS have no GPU code.
            on_pypi = builds.cuda_on_pypi("torch", torch.release)
            cuda = {"linux": on_pypi, "windows": CPU, "darwin": CPU}.get(setup.system)
        yield Framework("torch", torch.release, cuda)


def _is_another_makers(name: str) -> bool:
    return "triton" in name and name.endswith(_OTHER_MAKERS)


def _jax(setup: Setup) -> Iterator[Framework]:
    plugins = (re.fullmatch(r"jax-cuda(\d+)-plugin", name) for name in setup.packages)
    plugin = max((found[1] for found in plugins if found), default=None)
    for jaxlib in setup.has("jaxlib"):
        yield Framework("jax", jaxlib.release, plugin or cuda_of(jaxlib, setup) or CPU)


def _tensorflow(setup: Setup) -> Iterator[Framework]:
    for each in setup.has("tensorflow-gpu", "tensorflow", "tensorflow-cpu")[:1]:
        on_windows = setup.system == "windows" and each.number[:2] > _LAST_TENSORFLOW_FOR_WINDOWS
        is_old = each.name == "tensorflow" and each.number < (1, 15)
        cuda = setup.built_with.get("tensorflow") or cuda_of(each, setup)
        if each.name.endswith(CPU) or on_windows or (is_old and not each.conda):
            cuda = CPU
        elif cuda is None and setup.system == "linux" and not each.conda:
            cuda = builds.cuda_on_pypi("tensorflow", each.release)
        yield Framework("tensorflow", each.release, cuda)


def _paddle(setup: Setup) -> Iterator[Framework]:
    for each in setup.has("paddlepaddle-gpu", "paddlepaddle")[:1]:
        built = re.search(r"\.post(1\d)(\d)$", each.version)
        cuda = ".".join(built.groups()) if built else None
        yield Framework("paddle", each.release, cuda if each.name.endswith("gpu") else CPU)
