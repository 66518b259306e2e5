"""The gate's container, in the words of Docker's API and of Podman's own."""

import os
import resource
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from docker.errors import APIError, create_api_error_from_http_exception
from docker.types import DeviceRequest, LogConfig, Mount, Ulimit
from requests import HTTPError

from knowngood.gate.job import Job
from knowngood.gate.protocol import MOUNT
from knowngood.gate.run_line import HOSTNAME
from knowngood.gate.runners import volumes
from knowngood.gate.runners.base import Slot
from knowngood.system.engine import Engine, owner_labels
from knowngood.system.errors import HostError

_MAX_PROCESSES = 16384
# What root needs to lay out the data and become an ordinary user. It has these by default too.
_OF_ROOT = ["SETUID", "SETGID", "CHOWN", "DAC_OVERRIDE", "FOWNER"]
_CDI = "nvidia.com/gpu="


class NotStarted(HostError):
    """The engine would not make or start a container. Nothing ran, so another way may be tried."""


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except APIError as error:
        raise NotStarted(f"The engine did not start the container: {error.explanation}") from error


@dataclass(frozen=True)
class Handover:
    """One way to ask an engine for GPUs."""

    devices: tuple[str, ...] = ()
    by_cdi: bool = False


def handovers(engine: Engine, job: Job, slots: Sequence[Slot]) -> list[Handover]:
    """In the order to try them. A CDI file may name GPUs by UUID, by index, or only as `all`."""
    if not job.gpus:
        return [Handover()]
    devices = tuple(slot.device for slot in slots)
    spellings = dict.fromkeys([devices, tuple(s.index or s.device for s in slots), ("all",)])
    by_cdi = [Handover(tuple(_CDI + name for name in names), True) for names in spellings]
    return by_cdi if engine.is_podman else [Handover(devices), *by_cdi]


@contextmanager
def created(engine: Engine, job: Job, gpus: Handover, supervisor: str | None) -> Iterator[str]:
    """With no volume of the supervisor, the image's own entry point judges."""
    with ExitStack() as stack:
        with refusals():
            if engine.is_podman:
                container = _in_podman(engine, job, gpus, supervisor)
            else:
                overlays = [stack.enter_context(volumes.overlay(engine, d)) for d in job.layered]
                container = _in_docker(engine, job, gpus, supervisor, overlays)
        try:
            yield container
        finally:
            with suppress(HostError):  # if the engine is gone, the next run removes it
                engine.remove_container(container)


def _in_docker(
    engine: Engine, job: Job, gpus: Handover, supervisor: str | None, overlays: list[Mount]
) -> str:
    mounts = [Mount(data.target, str(data.source), "bind", read_only=True) for data in job.mounts]
    if supervisor:
        mounts.append(Mount(MOUNT, supervisor, read_only=True))
    config = engine.api.create_host_config(
        network_mode="none",
        mounts=[*mounts, *overlays],
        mem_limit=job.memory,
        memswap_limit=job.memory,
        shm_size=job.gate.memory,
        pids_limit=_MAX_PROCESSES,
        ulimits=[Ulimit(name="core", soft=0, hard=0)],
        cap_drop=["ALL"],
        cap_add=_OF_ROOT,
        security_opt=["no-new-privileges"],
        group_add=[*_groups(engine, job)],
        log_config=LogConfig(type="none"),
    )
    if gpus.devices:
        how: dict[str, Any] = {"driver": "cdi"} if gpus.by_cdi else {"capabilities": [["gpu"]]}
        config["DeviceRequests"] = [DeviceRequest(device_ids=list(gpus.devices), **how)]
    container = engine.api.create_container(
        job.reference,
        job.arguments,
        entrypoint=job.command[:1] if supervisor else None,
        hostname=HOSTNAME,
        host_config=config,
        user=job.user,
        environment=_environment(job, gpus),
        stdin_open=bool(job.gpus),
        labels=_labels(job),
        healthcheck={"Test": ["NONE"]},
        use_config_proxy=False,
    )
    return str(container["Id"])


def _in_podman(engine: Engine, job: Job, gpus: Handover, supervisor: str | None) -> str:
    """Podman's copy of Docker's call takes no CDI names, and ignores a request for a GPU."""
    spec = {
        "image": job.reference,
        "entrypoint": job.command[:1] if supervisor else None,
        "command": job.arguments,
        "hostname": HOSTNAME,
        "user": job.user,
        "groups": _groups(engine, job),
        "env": _environment(job, gpus),
        "httpproxy": False,
        "labels": _labels(job),
        "stdin": bool(job.gpus),
        "netns": {"nsmode": "none"},
        "mounts": [
            {"type": "bind", "source": str(d.source), "destination": d.target, "options": ["ro"]}
            for d in job.mounts
        ],
        "overlay_volumes": [
            {"source": str(d.source), "destination": d.target} for d in job.layered
        ],
        "volumes": [{"Name": supervisor, "Dest": MOUNT, "Options": ["ro"]}] if supervisor else [],
        "resource_limits": {
            "memory": {"limit": job.memory, "swap": job.memory},
            "pids": {"limit": _MAX_PROCESSES},
        },
        "shm_size": job.gate.memory,
        "r_limits": [{"type": "core", "soft": 0, "hard": 0}, *_own_limits(engine)],
        "cap_drop": ["ALL"],
        "cap_add": _OF_ROOT,
        "no_new_privileges": True,
        "devices": [{"path": name} for name in gpus.devices],
        "selinux_opts": ["disable"] if gpus.devices or job.data else [],
        "log_configuration": {"driver": "none"},
    }
    url = f"{engine.api.base_url}/v4.0.0/libpod/containers/create"
    response = engine.api.post(url, json=spec, timeout=engine.api.timeout)
    try:
        response.raise_for_status()
    except HTTPError as error:
        create_api_error_from_http_exception(error)
    return str(response.json()["Id"])


def _own_limits(engine: Engine) -> Iterator[dict[str, object]]:
    """This call skips containers.conf, and its defaults are more than some hosts will grant."""
    # Podman lowers its own limit on processes to the kernel's pid_max, which is at least this.
    wanted = {"nofile": (resource.RLIMIT_NOFILE, 1 << 20), "nproc": (resource.RLIMIT_NPROC, 32768)}
    for name, (kind, most) in wanted.items() if engine.is_local else ():
        if (ours := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
            yield {"type": name, "soft": min(ours, most), "hard": min(ours, most)}


def _groups(engine: Engine, job: Job) -> list[str]:
    """Data may be open only to one of the caller's groups."""
    rootless = "name=rootless" in (engine.info.get("SecurityOptions") or ())
    shared = job.data and engine.is_local and os.getuid() != 0 and not rootless
    return [str(group) for group in os.getgroups()] if shared else []


def _environment(job: Job, gpus: Handover) -> dict[str, str]:
    # Unless asked for some, a host whose default runtime is NVIDIA's would hand over every GPU.
    by_runtime = gpus.devices and not gpus.by_cdi
    return job.environment | ({} if by_runtime else {"NVIDIA_VISIBLE_DEVICES": "void"})


def _labels(job: Job) -> dict[str, str]:
    return {**owner_labels(), "dev.knowngood.cell": job.cell}
