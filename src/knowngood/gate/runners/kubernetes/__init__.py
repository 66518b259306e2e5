"""Running the gate as a Kubernetes Job."""

from knowngood.gate.runners.kubernetes.runner import KubernetesRunner

__all__ = ["KubernetesRunner"]
