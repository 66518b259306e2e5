"""Running the gate on a Docker or Podman engine, here or on another host."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Event, Thread
from typing import Any

from docker.types import DeviceRequest, LogConfig, Mount, Ulimit

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.runners.base import Slot
from knowngood.gate.transcript import Transcript
from knowngood.system.engine import Engine, owner_labels, translate_errors
from knowngood.system.errors import HostError

_MAX_PROCESSES = 16384
_POLL_SECONDS = 1.0
_KILLED = 137
_TERMINATED = 143
_UNKNOWN = 255  # what a restarted engine says of the containers that it had


@dataclass
class DockerRunner:
    name: str
    slots: Sequence[Slot]
    connect: Callable[[], Engine]  # called only when there is work: a dead host stops no other

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        engine = self.connect()
        _fetch(engine, job, transcript)
        with translate_errors(f"run the gate on {self.name}"):
            container = _create(engine, job, slots)
            try:
                return _watch(engine, container, job, transcript, stop)
            finally:
                with suppress(HostError):  # if the engine is gone, the next run removes it
                    engine.remove_container(container)

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        engine = self.connect()
        words = ["run", "--rm", "--network=none", "--read-only", "--volume=/tmp"]
        words += [f"--memory={job.memory}", f"--shm-size={job.gate.memory}"]
        if job.gpus:
            wanted = "--device=nvidia.com/gpu=all" if engine.is_podman else f"--gpus={job.gpus}"
            words.append(wanted)
        if user := _user(engine, job):
            words.append(f"--user={user}")
        words += [data.volume for data in job.data]
        return " ".join([engine.docker_command, *words, job.reference, *job.arguments])


def _fetch(engine: Engine, job: Job, transcript: Transcript) -> None:
    if not engine.is_local and any(data.fingerprinted_here for data in job.data):
        raise HostError(
            f"{engine.host} mounts its own copy of the data, which cannot be fingerprinted from "
            'here. Give each entry of workload.data a "version".'
        )
    if engine.image(job.reference):
        return
    if "@" not in job.reference:
        raise HostError(
            f"{engine.host} does not have the image. Run `knowngood build` with that engine, "
            'or add "registry:" to the matrix file.'
        )
    transcript.note(f"pulling {job.reference}")
    engine.pull(job.reference)


def _user(engine: Engine, job: Job) -> str | None:
    """Mounted data may be readable by its owner alone, so the caller's id replaces the image's."""
    rootless = "name=rootless" in (engine.info.get("SecurityOptions") or ())
    if job.data and engine.is_local and os.getuid() != 0 and not rootless:
        return f"{os.getuid()}:{os.getgid()}"
    return None


def _create(engine: Engine, job: Job, slots: Sequence[Slot]) -> str:
    devices = [slot.device for slot in slots] if job.gpus else []
    user = _user(engine, job)
    mounts = [Mount(data.target, str(data.source), "bind", read_only=True) for data in job.data]
    config = engine.api.create_host_config(
        network_mode="none",
        read_only=True,
        mounts=mounts,
        mem_limit=job.memory,
        memswap_limit=job.memory,
        shm_size=job.gate.memory,
        pids_limit=_MAX_PROCESSES,
        ulimits=[Ulimit(name="core", soft=0, hard=0)],
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        group_add=[str(group) for group in os.getgroups()] if user else None,
        log_config=LogConfig(type="none"),
    )
    if devices and engine.is_podman:
        # Podman ignores Docker's request for a GPU, and takes CDI names instead.
        config["Devices"] = [{"PathOnHost": f"nvidia.com/gpu={device}"} for device in devices]
        config["SecurityOpt"].append("label=disable")
    elif devices:
        config["DeviceRequests"] = [DeviceRequest(device_ids=devices, capabilities=[["gpu"]])]
    created = engine.api.create_container(
        job.reference,
        job.arguments,
        host_config=config,
        user=user,
        volumes=["/tmp"],
        # Without a GPU request, a host whose default runtime is NVIDIA's would hand over all.
        environment={} if devices else {"NVIDIA_VISIBLE_DEVICES": "void"},
        stdin_open=bool(devices),
        labels={**owner_labels(), "dev.knowngood.cell": job.cell},
        use_config_proxy=False,
    )
    return str(created["Id"])


def _watch(engine: Engine, container: str, job: Job, transcript: Transcript, stop: Event) -> Ending:
    output = engine.api.attach(container, stream=True, demux=True)
    reader = Thread(target=_relay, args=(output, transcript), daemon=True)
    reader.start()
    with _host_pids(engine, container, job) as send_pids:
        engine.api.start(container)
        deadline = time.monotonic() + job.deadline
        while reader.is_alive() and not stop.is_set() and time.monotonic() < deadline:
            send_pids()
            reader.join(_POLL_SECONDS if job.gpus else 0.2)
    if stop.is_set():
        return Ending(fault="Interrupted.")
    if reader.is_alive():
        # A host that has vanished is silent too. Then this call fails, and nothing is blamed.
        if engine.api.inspect_container(container)["State"]["Status"] == "running":
            return Ending(missed_deadline=True)
        return Ending(fault="The container was paused, or its engine lost track of it.")
    exit_code = engine.api.wait(container, timeout=30)["StatusCode"]
    ending = Ending(exit_code, unenforced=() if engine.info.get("MemoryLimit") else ("memory",))
    if engine.api.inspect_container(container)["State"].get("OOMKilled"):
        return replace(ending, out_of_memory=True)
    if exit_code not in (_KILLED, _TERMINATED, _UNKNOWN) or transcript.reports:
        return ending
    # Podman never says that a kill was for memory, so assume the worse.
    if engine.is_podman and exit_code == _KILLED:
        return replace(ending, out_of_memory=True)
    return replace(ending, fault="The container was ended from outside.")


def _relay(output: Any, transcript: Transcript) -> None:
    # A broken stream means a broken engine, which the calls after it report.
    with suppress(HostError, OSError), translate_errors(), closing(output):
        for stdout, stderr in output:
            transcript.stdout(stdout or b"")
            transcript.stderr(stderr or b"")


@contextmanager
def _host_pids(engine: Engine, container: str, job: Job) -> Iterator[Callable[[], None]]:
    """Yields a function that tells the supervisor its processes as the host numbers them.

    Most drivers report those numbers, and a container cannot see them.
    """
    if not job.gpus:
        yield lambda: None
        return
    column, arguments = ("HPID", "hpid") if engine.is_podman else ("PID", None)
    seen: set[int] = set()
    stdin: Any = engine.api.attach_socket(container, params={"stdin": 1, "stream": 1})

    def send() -> None:
        with suppress(HostError, OSError, ValueError), translate_errors():
            table: Any = engine.api.top(container, ps_args=arguments)
            index = table["Titles"].index(column)
            pids = {int(row[index]) for row in table["Processes"] or ()}
            if not pids <= seen:
                seen.update(pids)
                line = json.dumps({"host_pids": sorted(seen)}) + "\n"
                getattr(stdin, "_sock", stdin).sendall(line.encode())

    with closing(stdin):
        yield send
