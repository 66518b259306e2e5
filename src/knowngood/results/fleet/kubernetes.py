"""Nodes as Kubernetes describes them, with the labels of NVIDIA's GPU Feature Discovery."""

from collections.abc import Iterator, Mapping
from typing import Any

from knowngood.cuda.compat import branch_of
from knowngood.cuda.host.machine import Host
from knowngood.results.fleet.nodes import Node, gpu_of
from knowngood.system.errors import HostError, InputError

# A cloud's own label names the card where nothing of NVIDIA's runs.
_MODELS = (
    "nvidia.com/gpu.product",
    "cloud.google.com/gke-accelerator",
    "karpenter.k8s.aws/instance-gpu-name",
    "eks.amazonaws.com/instance-gpu-name",
    "k8s.amazonaws.com/accelerator",
)
_DRIVERS = (
    ("cuda.driver-version.full",),
    ("cuda.driver-version.major", "cuda.driver-version.minor", "cuda.driver-version.revision"),
    ("cuda.driver.major", "cuda.driver.minor", "cuda.driver.rev"),
)
_UNLABELLED = "It has GPUs, but no label says which. Run NVIDIA's GPU Feature Discovery there."


def ask(context: str | None) -> Iterator[Node]:
    from knowngood.system.kubernetes import Cluster, Refused

    cluster, page = Cluster(context), {"limit": "500"}
    while page.get("continue") != "":
        try:
            answer = cluster.get("/api/v1/nodes", **page)
        except Refused as refusal:
            raise HostError(
                f"{refusal} Ask for a copy of `kubectl get nodes -o json`, and give that file."
            ) from refusal
        yield from map(_node, answer["items"])
        page["continue"] = answer["metadata"].get("continue", "")


def read(text: str, origin: str) -> list[Node]:
    """From `kubectl get nodes -o json`, or `-o yaml`."""
    import json

    import yaml

    try:
        is_json = text.lstrip().startswith("{")
        document = json.loads(text) if is_json else yaml.safe_load(text)
        items = document.get("items", [document])
        return [_node(item) for item in items if item.get("kind", "Node") == "Node"]
    except (ValueError, yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{origin}: not the whole output of `kubectl get nodes -o json` ({error})."
        ) from error


def _node(item: Mapping[str, Any]) -> Node:
    labels = {key: str(value) for key, value in (item["metadata"].get("labels") or {}).items()}
    capacity = (item.get("status") or {}).get("capacity") or {}
    offers = any(key.startswith("nvidia.com/") and str(n) != "0" for key, n in capacity.items())
    return Node(str(item["metadata"]["name"]), _host(labels, offers_gpus=offers))


def _host(labels: Mapping[str, str], *, offers_gpus: bool) -> Host:
    def version(*keys: str) -> str:
        return ".".join(filter(None, (labels.get(f"nvidia.com/{key}") for key in keys)))

    driver = next(filter(branch_of, (version(*keys) for keys in _DRIVERS)), None)
    capability = version("gpu.compute.major", "gpu.compute.minor")
    model = next(filter(None, map(labels.get, _MODELS)), capability)
    if (arch := labels.get("kubernetes.io/arch", "amd64")) != "amd64":
        return Host(driver, fault=f"Images are for x86-64, and this node is {arch}.")
    if model:
        return Host(driver, (gpu_of(0, model, driver, capability),))
    has_gpus = offers_gpus or driver or labels.get("nvidia.com/gpu.present") == "true"
    return Host(driver, fault=_UNLABELLED if has_gpus else None)
