"""Real programs made to fail in known ways, for their logs. None of it can upset the GPU."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from scripts.gpu_checks import Record, dynet
from scripts.gpu_checks.machine import CannotRun, Check, Site

_NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
_NO_COMPILER = {"PATH": "/nowhere", "TRITON_CACHE_DIR": ".", "TORCHINDUCTOR_CACHE_DIR": "."}
_ONES = "import torch; x = torch.ones(4, device='cuda'); "
_JAX = {"JAX_PLATFORMS": "cuda", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
_DYNET = "import dynet_config as c; c.set(mem={!r}, requested_gpus=1); import dynet as dy; "
_KEPT = 200_000  # characters, from the end


class _Failure(NamedTuple):
    package: str
    cause: str
    script: str
    env: Mapping[str, str] = {}


_FAILURES = {
    "PyTorch out of memory": _Failure("torch", "gpu-out-of-memory", _ONES + "x.repeat(1 << 37)"),
    "PyTorch with no GPU": _Failure("torch", "no-gpu-visible", _ONES, _NO_GPU),
    "PyTorch on two devices": _Failure("torch", "workload-error", _ONES + "x + torch.ones(4)"),
    "PyTorch out of bounds": _Failure("torch", "workload-error", _ONES + "x[9 * x.long()].cpu()"),
    "torch.compile with no compiler": _Failure(
        "triton", "missing-compiler", _ONES + "torch.compile(lambda x: x.sin())(x)", _NO_COMPILER
    ),
    "CuPy out of memory": _Failure("cupy", "gpu-out-of-memory", "import cupy; cupy.empty(1 << 37)"),
    "CuPy with no GPU": _Failure("cupy", "no-gpu-visible", "import cupy; cupy.ones(4)", _NO_GPU),
    "JAX out of memory": _Failure(
        "jax", "gpu-out-of-memory", "import jax; jax.numpy.ones((1 << 19, 1 << 19)).sum()", _JAX
    ),
    "JAX with no GPU": _Failure(
        "jax", "no-gpu-visible", "import jax; jax.numpy.ones(4)", _JAX | _NO_GPU
    ),
    "DyNet out of memory": _Failure("dynet", "gpu-out-of-memory", _DYNET.format("999999,9,9,9")),
    "DyNet with no GPU": _Failure("dynet", "no-gpu-visible", _DYNET.format("64"), _NO_GPU),
}


def checks(site: Site) -> list[Check]:
    """Of what is installed. Nothing needs CuPy, JAX or nvcc, so they are not missed."""
    return [Check(f"Log of {name}", observe) for name, observe in _possible(site)]


def _possible(site: Site) -> Iterator[tuple[str, "partial[Record]"]]:
    interpreters: dict[str, tuple[str, dict[str, str]]] = {}
    if site.torch:
        interpreters = dict.fromkeys(("torch", *site.torch.others), (site.torch.python, {}))
    if site.kit:
        with contextlib.suppress(CannotRun):  # DyNet's own checks say why
            interpreters["dynet"] = dynet.unpacked(site)
    for name, failure in _FAILURES.items():
        if failure.package in interpreters:
            python, env = interpreters[failure.package]
            command = [python, "-c", failure.script]
            yield name, partial(_observe, site, failure.cause, command, {**env, **failure.env})
    if nvcc := shutil.which("nvcc"):
        command = [nvcc, "-arch=sm_20", "-c", "-x", "cu", "/dev/null"]
        yield "nvcc for Fermi", partial(_observe, site, "arch-unsupported-by-toolkit", command, {})


def _observe(site: Site, cause: str, command: list[str], env: Mapping[str, str]) -> Record:
    ran = site.clock.run(command, env, seconds=45)
    if not ran.code:
        raise CannotRun("it did not fail" if ran.code == 0 else "it did not end")
    return {"kind": "log", "expected": [cause], "exit": ran.code, "log": ran.output[-_KEPT:]}
