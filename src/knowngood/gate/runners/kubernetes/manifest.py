"""The Job for one attempt. Pure."""

import math
from pathlib import PurePosixPath
from typing import Any

from knowngood.gate.fetched import IN_LAYER
from knowngood.gate.job import Data, Job
from knowngood.gate.protocol import MOUNT
from knowngood.images.render.settings import FOLDER
from knowngood.matrix.runners import RunnerSettings
from knowngood.system.engine.owner import MACHINE
from knowngood.system.errors import HostError

CONTAINER = "gate"
GPU = "nvidia.com/gpu"
# As NVIDIA's GPU Feature Discovery labels a node. The second spelling is its older one.
COMPUTE = ("nvidia.com/gpu.compute.major", "nvidia.com/gpu.compute.minor")
DRIVER = ("nvidia.com/cuda.driver-version.major", "nvidia.com/cuda.driver.major")
_SPARE_SECONDS = 600  # after which the cluster removes a Job whose owner never came back


def manifest(
    job: Job, settings: RunnerSettings, supervisor: str, owner: dict[str, str]
) -> dict[str, Any]:
    resources = {"memory": str(job.memory)} | ({GPU: str(job.gpus)} if job.gpus else {})
    confined = {"allowPrivilegeEscalation": False}
    variables = job.environment | ({} if job.gpus else {"NVIDIA_VISIBLE_DEVICES": "void"})
    data = [
        _volume(f"data-{n}", *pair, settings)
        for n, pair in enumerate(zip(job.data, job.mounts, strict=True))
    ]
    installer = {
        "name": "supervisor",
        "image": supervisor,
        "args": [MOUNT],
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [{"name": "supervisor", "mountPath": MOUNT}],
        "resources": {"requests": {"cpu": "100m"}, "limits": {"memory": "256Mi"}},
        "securityContext": confined,
    }
    gate = {
        "name": CONTAINER,
        "image": job.reference,
        "command": job.command,
        "env": [{"name": name, "value": value} for name, value in variables.items()],
        "resources": {"requests": {"cpu": str(settings.cpus)} | resources, "limits": resources},
        "securityContext": confined | ({"runAsUser": 0} if job.data and job.user else {}),
        "volumeMounts": [
            {"name": "supervisor", "mountPath": MOUNT, "readOnly": True},
            {"name": "shm", "mountPath": "/dev/shm"},
            *(mount for _, mount in data),
        ],
    }
    pod = {
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 5,
        "runtimeClassName": settings.runtime_class,
        "imagePullSecrets": [{"name": name} for name in settings.pull_secrets],
        "tolerations": [
            _toleration(each) for each in (*[GPU] * bool(job.gpus), *settings.tolerations)
        ],
        "nodeSelector": {"kubernetes.io/arch": "amd64", **settings.node_selector},
        "affinity": _affinity(job, settings) if job.gpus and not settings.node_selector else None,
        "initContainers": [installer],
        "containers": [gate],
        "volumes": [
            {"name": "supervisor", "emptyDir": {}},
            {"name": "shm", "emptyDir": {"medium": "Memory"}},
            *(volume for volume, _ in data if volume),
        ],
    }
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "generateName": "knowngood-",
            "labels": {MACHINE: owner[MACHINE]},
            "annotations": owner | {"dev.knowngood.cell": job.cell},
        },
        "spec": {
            "backoffLimit": 0,
            "activeDeadlineSeconds": math.ceil(settings.queue_timeout + job.deadline)
            + _SPARE_SECONDS,
            "ttlSecondsAfterFinished": _SPARE_SECONDS,
            "template": {"spec": pod},
        },
    }


def _affinity(job: Job, settings: RunnerSettings) -> dict[str, Any]:
    digits = job.gpu.removeprefix("sm")
    generation = dict(zip(COMPUTE, (digits[:-1], digits[-1]), strict=True))
    driver = job.driver or settings.driver
    choices = [generation | {key: str(driver)} for key in DRIVER] if driver else [generation]
    terms = [
        {"matchExpressions": [{"key": k, "operator": "In", "values": [v]} for k, v in each.items()]}
        for each in choices
    ]
    required = {"nodeSelectorTerms": terms}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}


def _toleration(taint: str) -> dict[str, str]:
    """From a taint as `kubectl taint` spells it: KEY[=VALUE][:EFFECT]."""
    rest, _, effect = taint.partition(":")
    key, _, value = rest.partition("=")
    return {
        "key": key,
        "operator": "Equal" if value else "Exists",
        "value": value,
        "effect": effect,
    }


def _volume(
    name: str, data: Data, mounted: Data, settings: RunnerSettings
) -> tuple[dict[str, Any], dict[str, Any]]:
    if data.fetched:  # The init container has put it beside the supervisor.
        inside = f"{PurePosixPath(IN_LAYER).name}/{data.source.name}"
        beside = {"name": "supervisor", "subPath": inside, "readOnly": True}
        return {}, beside | {"mountPath": mounted.target}
    places = {str(PurePosixPath(FOLDER, target)): at for target, at in settings.volumes.items()}
    if data.target not in places:
        raise HostError(f'The runner\'s "volumes" do not say where {data.target} comes from.')
    mount = {"name": name, "mountPath": mounted.target, "readOnly": True}
    if (place := places[data.target]).startswith("/"):
        return {"name": name, "hostPath": {"path": place, "type": "Directory"}}, mount
    claim, _, inside = place.partition("/")
    source = {"claimName": claim, "readOnly": True}
    return {"name": name, "persistentVolumeClaim": source}, mount | {"subPath": inside}
