"""Our own DyNet build, from the kit: through the gate, and operation by operation."""

import json
import math
import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from scripts.gpu_checks import ROOT, Record, gating, kit
from scripts.gpu_checks.judging import deviation
from scripts.gpu_checks.machine import CannotRun, Check, Ran, Site, before, find_library, pythons

_OPERATIONS = str(ROOT / "tests/support/ptx/dynet_operations.py")
_PARTS = ("value", "gradient", "update")


class Dynet(NamedTuple):
    python: str
    env: dict[str, str]


def checks(site: Site) -> list[Check]:
    def trainer() -> Record:
        python, env = unpacked(site)
        return gating.ocrfix(site, python, "dynet", env)

    if site.kit is None:
        return []
    return [
        Check("DyNet trainer", trainer),
        Check("DyNet operations", lambda: _operations(site)),
    ]


def unpacked(site: Site) -> Dynet:
    assert site.kit
    if site.kit.gpu != site.gpu:
        raise CannotRun(f"the kit is for {site.kit.gpu}: make one with --gpu {site.gpu}")
    folder = site.scratch / "dynet"
    if not folder.exists():
        with tarfile.open(site.kit.folder / kit.DYNET) as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder)
    major = site.kit.cuda.partition(".")[0]
    names = (f"libcudart.so.{major}*", f"libcublas.so.{major}*", "libcurand.so.*")
    # What is not found here may yet be on the loader's own path.
    libraries = filter(None, (find_library(name, site.torch) for name in names))
    env = before("LD_LIBRARY_PATH", folder, *dict.fromkeys(path.parent for path in libraries))
    env |= before("PYTHONPATH", folder / "site-packages", ROOT / "entrypoints")
    return Dynet(_python(site, site.kit.python), env)


def _python(site: Site, version: str) -> str:
    first = [site.torch.python] if site.torch else []
    for python in (*first, *pythons(f"python{version}", "python3")):
        if site.clock.run([python, "-V"]).output.startswith(f"Python {version}."):
            return python
    raise CannotRun(f"the kit is for Python {version}, which is not on PATH")


def _operations(site: Site) -> Record:
    """All their numbers would take 100 MB, so only the pair that is furthest apart is kept."""
    python, env = unpacked(site)

    def run(options: Sequence[str]) -> Ran:
        return site.clock.run([python, _OPERATIONS, *options], env, seconds=120)

    with ThreadPoolExecutor() as pool:
        cpu, gpu = pool.map(run, [[], ["--dynet-gpu"]])
    right, ours = dict(_results(cpu)), dict(_results(gpu))
    furthest = {
        name: dict(zip(_PARTS, map(_furthest, ours[name], right[name]), strict=True))
        for name in right
        if name in ours
    }
    return {
        "kind": "operations",
        "furthest": furthest,
        "missing": [name for name in right if name not in ours],
        "runs": {"cpu": _ending(cpu), "gpu": _ending(gpu)},
    }


def _is_result(line: str) -> bool:
    return line.startswith('["') and line.endswith("]]]")


def _results(ran: Ran) -> Iterator[tuple[str, list[list[float]]]]:
    return map(json.loads, filter(_is_result, ran.output.splitlines()))


def _ending(ran: Ran) -> Record:
    log = [line[:500] for line in ran.output.splitlines() if not _is_result(line)]
    return {"exit": ran.code, "log": log}


def _furthest(ours: list[float], right: list[float]) -> tuple[float, float]:
    if len(ours) != len(right):
        return math.nan, math.nan
    return max(zip(ours, right, strict=True), key=lambda pair: deviation(*pair))
