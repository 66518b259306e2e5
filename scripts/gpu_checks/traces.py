"""Short workloads at the edges of the proof of GPU use, run for what NVML says of them."""

import contextlib
import select
import shlex
import subprocess
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from scripts.gpu_checks import Record, gating, kernels
from scripts.gpu_checks.machine import KERNEL, CannotRun, Check, Site, stop

_MAY_PASS = ("passed", "gpu-unproven")
_MUST_NOT_PASS = ("cpu-fallback", "gpu-unproven")


class _Scene(NamedTuple):
    expected: tuple[str, ...]
    options: str
    computes: bool = False
    neighbour: bool = False


# The most telling first, in case time runs out.
_SCENES = {
    "a 5 s epoch": _Scene(("passed",), "--seconds=5", computes=True),
    "a context only": _Scene(("cpu-fallback",), "--seconds=5"),
    "a context beside a neighbour": _Scene(_MUST_NOT_PASS, "--seconds=5", neighbour=True),
    "a CPU fallback": _Scene(("cpu-fallback",), "--seconds=3 --start-up=driver"),
    "an epoch beside a neighbour": _Scene(_MAY_PASS, "--seconds=5", computes=True, neighbour=True),
    "an idle GPU": _Scene(("cpu-fallback",), "--seconds=0 --pause=2 --start-up=none"),
    **{
        f"a {seconds} s epoch": _Scene(_MAY_PASS, f"--seconds={seconds}", computes=True)
        for seconds in (0.3, 1, 2)
    },
    "a 0.5 s epoch after a pause": _Scene(_MAY_PASS, "--seconds=0.5 --pause=2.5", computes=True),
    "the CPU beside a neighbour": _Scene(
        _MUST_NOT_PASS, "--seconds=3 --start-up=driver", neighbour=True
    ),
}


def checks(site: Site) -> list[Check]:
    places = {False: "as a plain process", True: "in a PID namespace"}
    return [
        Check(f"Trace of {name}, {place}", partial(_observe, site, scene, contained))
        for name, scene in _SCENES.items()
        for contained, place in places.items()
    ]


def _observe(site: Site, scene: _Scene, contained: bool) -> Record:
    code = [str(kernels.cubin(site, site.sm))] if scene.computes else []
    command = shlex.join([*KERNEL, *code, *scene.options.split()])
    with _neighbour(site) if scene.neighbour else contextlib.nullcontext():
        return gating.gate(site, scene.expected, command, contained=contained)


@contextlib.contextmanager
def _neighbour(site: Site) -> Iterator[None]:
    """Outside the gate and its namespace. Should we be killed, it ends by itself."""
    command = [*KERNEL, str(kernels.cubin(site, site.sm)), "--seconds=120"]
    process = subprocess.Popen(command, cwd=site.scratch, stdout=subprocess.PIPE)
    try:
        assert process.stdout
        select.select([process.stdout], [], [], 10)  # it prints once it has its context
        yield
        if process.poll() is not None:
            raise CannotRun(f"the neighbour ended early, with code {process.returncode}")
    finally:
        stop(process)
