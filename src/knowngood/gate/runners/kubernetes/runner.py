"""Creating a Job, following its pod, and making sure that neither outlives us."""

import json
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from threading import Event
from typing import Any

from knowngood.gate import supply
from knowngood.gate.job import Job
from knowngood.gate.outcome import Ending
from knowngood.gate.runners.base import Slot, require_registry, require_versions
from knowngood.gate.runners.kubernetes.manifest import CONTAINER, manifest
from knowngood.gate.runners.kubernetes.pods import UNENFORCED, Pod
from knowngood.gate.transcript import Transcript
from knowngood.matrix.runners import RunnerSettings
from knowngood.system import console
from knowngood.system.engine.owner import MACHINE, owner_is_gone, owner_labels
from knowngood.system.errors import HostError
from knowngood.system.kubernetes import Cluster, Refused
from knowngood.system.registry.addresses import Address
from knowngood.system.text import human_time

_LONGEST_PAUSE = 10.0
_OUTAGE_SECONDS = 300
_POD_SECONDS = 60  # a Job with no pod by now is being refused one


class KubernetesRunner:
    def __init__(
        self, name: str, slots: Sequence[Slot], settings: RunnerSettings, *, plain_http: bool
    ) -> None:
        self.name, self.slots, self._settings = name, slots, settings
        self._plain_http = plain_http
        self._supervisors: dict[str, str] = {}

    def run(self, job: Job, slots: Sequence[Slot], transcript: Transcript, stop: Event) -> Ending:
        self._remove_orphans()
        body = self._manifest(job)
        name = self._cluster.request("POST", self._jobs, json=body).json()["metadata"]["name"]
        try:
            transcript.note(f"started as Job {name}")
            return self._follow(name, job, transcript, stop)
        finally:
            try:
                self._delete(name)
            except HostError as error:
                console.warn(f"Cannot delete Job {name}, which will expire: {error}")

    def replay(self, job: Job, slots: Sequence[Slot]) -> str:
        body = self._manifest(job) | {"metadata": {"generateName": "knowngood-"}}
        where = {"context": self._settings.context, "namespace": self._settings.namespace}
        options = [f"--{key}={value}" for key, value in where.items() if value]
        create = shlex.join(["kubectl", *options, "create", "-f", "-"])
        return f"printf %s {shlex.quote(json.dumps(body, separators=(',', ':')))} | {create}"

    def _manifest(self, job: Job) -> dict[str, Any]:
        require_registry(job, self.name)
        require_versions(job, f"Runner {self.name}")
        repository = job.reference.partition("@")[0]
        if repository not in self._supervisors:
            address = Address.parse(f"{'http://' * self._plain_http}{repository}")
            self._supervisors[repository] = supply.push(address, job.fetched)
        return manifest(job, self._settings, self._supervisors[repository], owner_labels())

    def _follow(self, name: str, job: Job, transcript: Transcript, stop: Event) -> Ending:
        created = waited = answered = time.monotonic()
        pod: Pod | None = None
        while not stop.wait(min(_LONGEST_PAUSE, 0.5 + (time.monotonic() - created) / 20)):
            now = time.monotonic()
            try:
                items = self._cluster.get(self._core("pods"), labelSelector=f"job-name={name}")
            except HostError as error:
                is_denied = isinstance(error, Refused) and error.status in (401, 403)
                if is_denied or now - answered > _OUTAGE_SECONDS:
                    raise
                continue
            answered, seen = now, [Pod(each) for each in items["items"]]
            if pod and pod.name not in [each.name for each in seen]:
                return Ending(fault="The pod was deleted.")
            if not seen:
                if now - created > _POD_SECONDS and (refusal := self._refusal(name)):
                    return Ending(fault=f"The cluster made no pod: {refusal}")
            elif fault := (pod := seen[0]).fault:
                return Ending(fault=fault)
            if pod and pod.has_ended:
                self._read_log(pod, transcript)
                return pod.ending(reported=bool(transcript.reports))
            if not (pod and pod.has_started):
                waited = now
                if now - created > self._settings.queue_timeout:
                    return Ending(
                        fault=f"The pod had not started after {human_time(now - created)} "
                        f"({pod.delay if pod else 'not made'}). Try later, or raise the runner's "
                        "queue_timeout."
                    )
            elif now - waited > job.deadline:
                if not pod.is_ready:
                    return Ending(fault="The pod's node stopped answering.")
                self._read_log(pod, transcript)  # fails, and blames nothing, if the node has gone
                return Ending(missed_deadline=True, unenforced=UNENFORCED)
        return Ending(fault="Interrupted.")

    def _read_log(self, pod: Pod, transcript: Transcript) -> None:
        path = self._core(f"pods/{pod.name}/log")
        log = self._cluster.request("GET", path, params={"container": CONTAINER}).content
        if not log.strip() or log.startswith(b"unable to retrieve container logs"):
            raise HostError("The pod's log was lost.")
        transcript.stdout(log)

    def _refusal(self, name: str) -> str | None:
        """A quota or an admission rule says why only in an event."""
        selector = f"involvedObject.name={name},reason=FailedCreate"
        with suppress(HostError):
            for event in self._cluster.get(self._core("events"), fieldSelector=selector)["items"]:
                return str(event["message"])
        return None

    def _remove_orphans(self) -> None:
        ours = f"{MACHINE}={owner_labels()[MACHINE]}"
        for found in self._cluster.get(self._jobs, labelSelector=ours)["items"]:
            name = found["metadata"]["name"]
            if owner_is_gone(found["metadata"].get("annotations", {})):
                console.say(f"{self.name}: deleting Job {name}, which a killed run left behind")
                self._delete(name)

    def _delete(self, name: str) -> None:
        try:
            options = {"propagationPolicy": "Background"}
            self._cluster.request("DELETE", f"{self._jobs}/{name}", params=options)
        except Refused as refusal:
            if refusal.status != 404:
                raise

    @cached_property
    def _cluster(self) -> Cluster:
        return Cluster(self._settings.context)

    @property
    def _namespace(self) -> str:
        return self._settings.namespace or self._cluster.namespace

    @property
    def _jobs(self) -> str:
        return f"/apis/batch/v1/namespaces/{self._namespace}/jobs"

    def _core(self, path: str) -> str:
        return f"/api/v1/namespaces/{self._namespace}/{path}"
