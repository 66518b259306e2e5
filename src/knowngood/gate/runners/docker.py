"""Running the gate on a Docker or Podman engine, here or on another host."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from threading import Event, Thread
from typing import Any

from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.protocol import MOUNT
from knowngood.gate.run_line import sandbox_options
from knowngood.gate.runners import containers, volumes
from knowngood.gate.runners.base import Slot, require_versions
from knowngood.gate.transcript import Transcript
from knowngood.system.engine import Engine, translate_errors
from knowngood.system.errors import HostError

_NO_GPU = re.compile(r"could not select device driver|CDI|nvidia|known GPU vendor", re.IGNORECASE)
_NO_OVERLAY = re.compile(r"overlay|mount", re.IGNORECASE)
_REFUSED_SETTINGS = 2
_POLL_SECONDS = 1.0
_KILLED = 137
_TERMINATED = 143
_UNKNOWN = 255  # what a restarted engine says of the containers that it had


@dataclass
class DockerRunner:
    name: str
    slots: Sequence[Slot]
    connect: Callable[[], Engine]  # called only when there is work: a dead host stops no other

    _supervisor: str | None = field(default=None, init=False)

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        engine = self.connect()
        _fetch(engine, job, transcript)
        with translate_errors(f"run the gate on {self.name}"):
            supervisor = self._supply(engine, job, transcript)
            if job.fetched and not engine.is_local:
                job = job.with_fetched_in(volumes.fetched(engine, job.reference, job.fetched))
            job = replace(job, overlaid=volumes.can_overlay(engine, job))
            ways, refusals = containers.handovers(engine, job, slots), []
            while ways:
                try:
                    with containers.created(engine, job, ways[0], supervisor) as container:
                        ending = _watch(engine, container, job, transcript, stop)
                    break
                except containers.NotStarted as refusal:
                    if job.gpus and _NO_GPU.search(str(refusal)):
                        refusals.append(str(refusal))
                        del ways[0]
                    elif job.overlaid and _NO_OVERLAY.search(str(refusal)):
                        job = replace(job, overlaid=False)
                    else:
                        raise
            else:
                raise _no_gpu(engine, refusals[0])
        if not (supervisor or transcript.reports) and ending.exit_code == _REFUSED_SETTINGS:
            return Ending(fault="The image's own supervisor is too old for these settings.")
        return ending

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        engine = self.connect()
        words = ["run", "--rm", "--network=none", f"--memory={job.memory}"]
        words += sandbox_options(job, engine)
        if job.foreign:
            words += [f"--volume={volumes.supervisor_name()}:{MOUNT}:ro"]
            words += [f"--entrypoint={job.command[0]}"]
        return " ".join([engine.docker_command, *words, job.reference, *job.arguments])

    def _supply(self, engine: Engine, job: Job, transcript: Transcript) -> str | None:
        try:
            self._supervisor = self._supervisor or volumes.supervisor(engine, job.reference)
        except HostError as error:
            if job.foreign:
                raise
            transcript.note(f"the image's own supervisor will judge. {error}")
        return self._supervisor


def _no_gpu(engine: Engine, refusal: str) -> HostError:
    fix = "`nvidia-ctk runtime configure --runtime=docker`, and restart Docker"
    if engine.is_podman:
        fix = "`nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`"
    return HostError(
        f"{engine.host} cannot hand a GPU to a container: {refusal.rstrip('.')}. "
        f"Install the NVIDIA Container Toolkit, then as root run {fix}."
    )


def _fetch(engine: Engine, job: Job, transcript: Transcript) -> None:
    if not engine.is_local:
        require_versions(job, engine.host)
    if engine.image(job.reference):
        return
    if "@" not in job.reference:
        raise HostError(
            f"{engine.host} does not have the image. Run `knowngood build` with that engine, "
            'or add "registry:" to the matrix file.'
        )
    transcript.note(f"pulling {job.reference}")
    engine.pull(job.reference)


def _watch(engine: Engine, container: str, job: Job, transcript: Transcript, stop: Event) -> Ending:
    with containers.refusals():  # Podman sets the devices up here already
        output = engine.api.attach(container, stream=True, demux=True)
    reader = Thread(target=_relay, args=(output, transcript), daemon=True)
    reader.start()
    with _host_pids(engine, container, job) as send_pids:
        with containers.refusals():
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
    if engine.is_podman and exit_code == _KILLED:  # it may not say that a kill was for memory
        return replace(ending, fault="The container was killed, from outside or for its memory.")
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
