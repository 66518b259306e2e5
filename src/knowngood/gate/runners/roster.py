"""The runners that a matrix file asks for."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from knowngood.cuda.host.machine import Gpu
from knowngood.cuda.host.nvml import this_host
from knowngood.gate.runners.base import Runner, Slot
from knowngood.gate.runners.docker import DockerRunner
from knowngood.matrix.runners import LOCAL_CPU, RunnerSettings
from knowngood.matrix.target import CPU
from knowngood.system import console
from knowngood.system.engine import Engine, connect, remove_orphans
from knowngood.system.errors import InputError, did_you_mean
from knowngood.system.registry.addresses import Address

_LOCAL = "local"


def assemble(
    declared: Mapping[str, RunnerSettings],
    only: Sequence[str],
    local_engine: Callable[[], Engine],
    state: Path,
    registry: str | None = None,
) -> list[Runner]:
    """`only` picks runners by name. A `github` runner that is picked is this machine."""
    here = cache(lambda: _swept(local_engine()))
    declared = declared or {_LOCAL: RunnerSettings(type="local")}
    for name in only:
        if name not in (*declared, LOCAL_CPU):
            advice = did_you_mean(name, declared) or f" The runners are {', '.join(declared)}."
            raise InputError(f'There is no runner "{name}".{advice}')
    chosen = [name for name in declared if name in only or not (only or declared[name].labels)]
    runners = [_runner(name, declared[name], here, state, registry) for name in chosen]
    if not any(slot.gpu == CPU for runner in runners for slot in runner.slots):
        runners.append(DockerRunner(_LOCAL, [Slot(CPU, None, CPU)], here))
    return runners


def _runner(
    name: str,
    settings: RunnerSettings,
    local_engine: Callable[[], Engine],
    state: Path,
    registry: str | None,
) -> Runner:
    slots = _declared_slots(settings)
    if settings.type == "docker":
        return DockerRunner(name, slots, cache(lambda: _swept(connect(settings.host))))
    if settings.type == "slurm":
        from knowngood.gate.runners.slurm import SlurmRunner

        plain_http = Address.of_registry(registry).plain_http
        cluster = SlurmRunner(name, slots, settings, state, plain_http=plain_http)
        cluster.cancel_orphans()
        return cluster
    if settings.gpu == CPU:
        return DockerRunner(name, slots, local_engine)
    # A declared GPU that is not found keeps its slot, so that its cells end inconclusive.
    found = [slot for slot in _local_gpus(local_engine) if settings.gpu in (None, slot.gpu)]
    if "slots" in settings.model_fields_set:
        found = found[: settings.slots]
    return DockerRunner(name, found or slots, local_engine)


def _declared_slots(settings: RunnerSettings) -> list[Slot]:
    driver = str(settings.driver) if settings.driver else None
    return [Slot(settings.gpu, driver, str(n)) for n in range(settings.slots) if settings.gpu]


def _swept(engine: Engine) -> Engine:
    remove_orphans(engine)
    return engine


def _local_gpus(local_engine: Callable[[], Engine]) -> list[Slot]:
    host = this_host()
    if host.fault:
        console.warn(host.fault)
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    slots = [
        Slot(gpu.sm, host.driver, gpu.uuid or str(gpu.index))
        for gpu in host.gpus
        if gpu.sm and (allowed is None or _is_among(gpu, allowed))
    ]
    return slots if slots and local_engine().is_local else []


def _is_among(gpu: Gpu, allowed: str) -> bool:
    return any(
        name == str(gpu.index) or (name.startswith("GPU-") and (gpu.uuid or "").startswith(name))
        for name in map(str.strip, allowed.split(","))
    )
