"""One visit to a GPU machine: every check, the most needed first, within the time given."""

import argparse
import ctypes.util
import datetime
import os
import platform
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knowngood.cuda.host.machine import Host
from knowngood.cuda.host.nvml import load_library, this_host
from knowngood.system.errors import HostError
from scripts.gpu_checks import Record, archive, dynet, errors, gating, kernels, kit, table, traces
from scripts.gpu_checks.machine import CannotRun, Check, Clock, Site, find_library, find_torch
from supervisor import procfs

_SMI = ("", "-L", "-q", "--query-gpu=index,name,compute_cap,driver_version --format=csv")


def _trainers(site: Site) -> list[Check]:
    def observe(*, on_cpu: bool) -> Record:
        return gating.ocrfix(site, site.torch_python(), "torch", {}, on_cpu=on_cpu)

    return [
        Check("PyTorch trainer", lambda: observe(on_cpu=False)),
        Check("PyTorch trainer forced onto the CPU", lambda: observe(on_cpu=True)),
    ]


# With how many of its checks may run at once. A gate must have the GPU to itself.
_GROUPS: dict[str, tuple[Callable[[Site], list[Check]], int]] = {
    "PyTorch": (_trainers, 1),
    "Small kernels": (kernels.gated, 1),
    "DyNet": (dynet.checks, 1),
    "Code": (kernels.loaded, 4),
    "Logs": (errors.checks, 4),
    "Traces": (traces.checks, 1),
}


def run(given: argparse.Namespace) -> int:
    clock, carried = Clock(given.seconds), kit.load(given.kit)
    host = this_host().given(os.environ)
    if not (host.gpus and host.gpus[0].sm):
        why = f"the generation of {host.gpus[0]} is unknown" if host.gpus else host.trouble
        raise HostError(f"{why}, so nothing was checked.")
    os.environ.update(CUDA_VISIBLE_DEVICES=host.gpus[0].selector, CUDA_DEVICE_ORDER="PCI_BUS_ID")
    torch = find_torch(given.python, clock)
    found = given.nvrtc or find_library("libnvrtc.so*", torch) or ctypes.util.find_library("nvrtc")
    nvrtc = Path(os.path.abspath(found) if os.path.exists(found) else found) if found else None
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as name:
        site = Site(host.gpus[0].sm, torch, nvrtc, carried, Path(name), clock)
        code = table.show(_records(site, host, given.only or [""], given.output))
    print(f"gpu-check: wrote {given.output}.", file=sys.stderr)
    return code


def _records(site: Site, host: Host, only: Sequence[str], output: Path) -> Iterator[Record]:
    machine = _describe(site, host)
    archive.start(output, machine)
    yield machine
    for group, (listing, at_once) in _GROUPS.items():
        checks = [
            check
            for check in _listed(group, listing, site)
            if any(text.lower() in check.name.lower() for text in only)
        ]
        with ThreadPoolExecutor(at_once) as pool:
            for record in pool.map(_observed, checks):
                archive.add(output, record)
                yield record


def _listed(group: str, listing: Callable[[Site], list[Check]], site: Site) -> list[Check]:
    try:
        return listing(site)
    except Exception as error:
        record = _excuse(error)
        return [Check(group, lambda: record)]


def _observed(check: Check) -> Record:
    started = time.monotonic()
    try:
        record = check.observe()
    except Exception as error:  # there may be no second visit, so nothing ends this one
        record = _excuse(error)
    return {"name": check.name, "seconds": round(time.monotonic() - started, 1), **record}


def _excuse(error: Exception) -> Record:
    if isinstance(error, CannotRun | OSError):
        return {"kind": "not run", "why": str(error)}
    return {"kind": "broke", "traceback": traceback.format_exc()}


def _describe(site: Site, host: Host) -> Record:
    libraries = map(load_library, ("libnvidia-ml.so.1", "libcuda.so.1"))
    smi = shutil.which("nvidia-smi")
    brief = Clock(20)
    return {
        "kind": "machine",
        "name": "machine",
        "date": str(datetime.date.today()),
        "rehearsal": any(hasattr(library, "knowngood_stand_in") for library in libraries),
        "model": host.gpus[0].name,
        "gpu": site.gpu,
        "driver": host.driver,
        "torch": site.torch and site.torch.version,
        "python": platform.python_version(),
        "system": platform.platform(),
        "has_host_pids": procfs.has_host_pids(),
        "kit": site.kit and {k: v for k, v in vars(site.kit).items() if k != "folder"},
        "smi": {each: _smi(smi, each, brief) for each in _SMI} if smi else {},
    }


def _smi(program: str, options: str, clock: Clock) -> str | None:
    try:
        ran = clock.run([program, *options.split()])
    except (CannotRun, OSError):
        return None
    return ran.output if ran.code == 0 else None
