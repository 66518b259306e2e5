"""A setup, from what people paste into bug reports, prose and all.

That is `collect_env`, `pip freeze`, `pip list`, `conda list`, `nvidia-smi`, `nvcc --version`,
`pip show` and versions typed into a form.
The readers of dependency files do not serve: they refuse a stray line, and drop build strings.
"""

import html
import re
from collections.abc import Iterator
from functools import cache

from packaging.utils import canonicalize_name

from knowngood.cuda.doctor.frameworks import pip_name
from knowngood.cuda.doctor.setup import CPU, Package, Setup
from knowngood.cuda.explain import history, projects
from knowngood.cuda.explain.cleaning import tidy
from knowngood.cuda.host import smi
from knowngood.cuda.host.machine import Host
from knowngood.system.errors import InputError

SIZE_LIMIT = smi.SIZE_LIMIT

_NAME, _VERSION = r"([A-Za-z][\w.-]*)", r"(\d+(?:\.\w+)*(?:\+[\w.]+)?)"
_MARGIN = re.compile(r"^[ >*`]*(?:- )?(?:\[(?:pip3?|conda)\] *)?|[ `]+$", re.MULTILINE)
_PIP = (
    re.compile(rf"{_NAME} ?== ?{_VERSION}(?:[ ;].*)?"),
    re.compile(rf"{_NAME} @ \S+/[\w.]+-{_VERSION}-\S+\.whl\S*"),
    re.compile(rf"{_NAME} (\d+(?:\.\w+)+(?:\+[\w.]+)?)(?: /\S+)?"),
)
_CONDA = re.compile(rf"{_NAME}[ =]{_VERSION}[ =]([\w.]*_[\w.]*|h[0-9a-f]{{7}}\w*|\d+)(?: \S+)?")
# "- `torch` version (GPU?): 2.5.1", as issue forms and `transformers env` have it. Such lines also
# name the system and the GPU, so only well-known packages are taken from them.
_TYPED = re.compile(
    rf"[`*]*{_NAME}[`*]*(?: version(?: used| \(GPU\?\))?[ :=]| ?[:=])[ `*'\"]*v?"
    r"(\d+(?:\.\w+)+(?:\+[\w.]+)?)(?:[ `'\",].*)?",
    re.IGNORECASE,
)
_SHOWN = re.compile(r"^Name: (\S+)\nVersion: ", re.MULTILINE)  # by pip show
_FIELDS = {
    "torch": rf"PyTorch version ?: {_VERSION}",
    "cuda": r"CUDA used to build PyTorch ?: (\d+\.\d+|None|Could not collect)",
    "rocm": r"ROCM used to build PyTorch ?: (\d)",
    "available": r"Is CUDA available ?: (True|False|Yes|No)",
    "python": r"^Python(?: version)?[ =:*`]+(3\.\d+)",
    "nvcc": r"(?:Cuda compilation tools, release|^CUDA runtime version ?:) (\d+\.\d+)",
}
_SYSTEMS = {
    "windows": r"^OS ?: .*Windows|^Python platform ?: Windows|\bWDDM\b|^(?:pywin32|vc)[ =]",
    "darwin": r"^OS ?: mac ?OS|^Python platform ?: macOS|^appnope[ =]",
    "arm": r"^OS ?: .*aarch64|^Python platform ?: .*aarch64",
}


def read(pasted: str, origin: str) -> Setup:
    text = html.unescape(tidy(pasted)).replace("%2B", "+").replace("\\_", "_")
    text = _MARGIN.sub("", re.sub(r"[^\S\n]+", " ", text))
    text = _SHOWN.sub(r"\1==", text)
    fields = {
        name: found[1]
        for name, pattern in _FIELDS.items()
        if (found := re.search(pattern, text, re.MULTILINE | re.IGNORECASE))
    }
    packages = _merged(text, fields.get("torch"))
    host = _host(pasted, origin)
    if host is None and not packages:
        raise InputError(
            f"{origin}: found no GPU, driver or package. Give the output of `nvidia-smi`, "
            "`pip freeze`, `conda list` or `python -m torch.utils.collect_env`."
        )
    systems = (name for name, sign in _SYSTEMS.items() if re.search(sign, text, re.MULTILINE))
    built = fields.get("cuda", "") if "rocm" not in fields else ""
    return Setup(
        host=host or Host(),
        python=fields.get("python"),
        system=next(systems, "linux"),
        packages=packages,
        built_with={"torch": built if built[0].isdigit() else CPU} if built else {},
        nvcc=fields.get("nvcc"),
        torch_sees_gpu=fields["available"] in ("True", "Yes") if "available" in fields else None,
    )


def _host(text: str, origin: str) -> Host | None:
    try:
        return smi.parse(text, origin)
    except InputError:
        return None


def _merged(text: str, imported_torch: str | None) -> dict[str, Package]:
    """`collect_env` lists a package twice, and names the torch that was really imported."""
    packages: dict[str, Package] = {}
    for package in _packages(text):
        first = packages.setdefault(package.name, package)
        if package.conda and first.release == package.release and "+" not in first.version:
            packages[package.name] = package
    listed = packages.get("torch")
    if imported_torch and (listed is None or listed.version != imported_torch):
        packages["torch"] = Package("torch", imported_torch)
    return packages


def _packages(text: str) -> Iterator[Package]:
    for line in text.splitlines():
        if len(line) > 1000:
            continue
        if found := _CONDA.fullmatch(line):
            build = None if found[3] == "pypi_0" else found[3]
            yield Package(pip_name(found[1]), found[2], conda=build)
        elif found := next(filter(None, (each.fullmatch(line) for each in _PIP)), None):
            yield Package(canonicalize_name(found[1]), found[2])
        elif (found := _TYPED.fullmatch(line)) and pip_name(found[1]) in _well_known():
            yield Package(pip_name(found[1]), found[2])


@cache
def _well_known() -> set[str]:
    return {canonicalize_name(name) for name in (*projects.on_pypi(), *history.packages())}
