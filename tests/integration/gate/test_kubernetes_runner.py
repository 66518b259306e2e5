"""Through a real kubelet, with the least rights that the docs name. One image serves them all."""

import json
import os
import re
import signal
from unittest.mock import patch

import pytest

from knowngood.system.registry.repository import Repository
from tests.support import ROOT, kubernetes
from tests.support.labs import FETCH, FETCHED, PlannedLab, finish
from tests.support.results import Checkout
from tests.support.waiting import wait_until

LINGER = "import time\nwhile True: print('working'); time.sleep(0.2)\n"
GREEDY_CHILD = """
import subprocess, sys
subprocess.run([sys.executable, "-c", "x = b'x' * (2 << 30)"])
"""


@pytest.fixture(scope="module")
def kubectl(registry):
    manual = (ROOT / "docs/runners.md").read_text()
    (role,) = re.findall(r"```yaml\n([^`]*kind: Role\n[^`]*)```", manual)
    with kubernetes.cluster(registry) as running:
        running.must("create", "-f", "-", stdin=role)
        running.must("create", "rolebinding", "limited", "--role=knowngood", "--user=limited")
        yield running


@pytest.fixture(scope="module")
def plan(engine, base_image, registry, kubectl, tmp_path_factory):
    lab = PlannedLab(
        tmp_path_factory.mktemp("lab"), env={"KUBECONFIG": f"{kubectl.folder}/limited"}
    )

    def planned(code, matrix=None, **runner):
        volumes = {"/plan": str(lab.folder / "plan")}
        data = [{"source": "plan", "target": "/plan", "version": repr(code)}]
        settings = {"type": "kubernetes", "gpu": "cpu", "cpus": 0.1, "volumes": volumes} | runner
        return lab.plan(
            code,
            registry=registry,
            runners={"k8s": settings},
            workload={"data": data, "rehearse": False, **FETCH},
            **({"matrix": matrix} if matrix else {}),
        )

    yield planned
    lab.forget(engine)


def jobs(kubectl):
    return kubectl.must("get", "jobs", "--output=name")


def wait_for_training(kubectl, process):
    def is_training():
        return "working" in kubectl("logs", "--selector=job-name", "--container=gate").stdout

    wait_until(lambda: is_training() or process.poll() is not None, 300)


def test_a_cell_goes_from_build_to_publish(plan, kubectl):
    lab = plan(FETCHED + "import os; assert not os.path.exists('/run/secrets/kubernetes.io')")
    cell = lab.run("run").cell
    assert (cell["attempt"]["runner"], cell["caveats"]) == ("k8s", ["not enforced: network"])
    assert Repository(lab.repository).digest("cpu") == cell["digest"]
    assert not jobs(kubectl)


def test_a_deleted_pod_blames_no_image(plan, kubectl):
    with plan(LINGER).start("run") as process:
        wait_for_training(kubectl, process)
        kubectl.must("delete", "pods", "--all", "--wait=false")
        cell = finish(process, 3).cell
    assert (cell["status"], cell["reason"]) == ("inconclusive", "The pod was deleted.")


def test_no_job_outlives_ctrl_c_or_the_run_after_a_kill(plan, kubectl):
    lab = plan(LINGER)
    for number in (signal.SIGINT, signal.SIGKILL):
        wait_until(lambda: not kubectl.must("get", "pods", "--output=name"))
        with lab.start("run") as process:
            wait_for_training(kubectl, process)
            process.send_signal(number)
            process.communicate()
        assert bool(jobs(kubectl)) == (number == signal.SIGKILL)
    assert "which a killed run left behind" in plan("pass").run("run").stderr
    assert not jobs(kubectl)


def test_a_gpu_cell_goes_only_to_its_generation_and_driver(plan, kubectl):
    gpus = json.dumps({"status": {"capacity": {"nvidia.com/gpu": "1"}}})
    kubectl.must("patch", "node", "node", "--subresource=status", "--patch", gpus)
    labels = ["nvidia.com/gpu.compute.major=8", "nvidia.com/gpu.compute.minor=6"]
    kubectl.must("label", "node", "node", *labels, "nvidia.com/cuda.driver.major=550")
    cell = {"framework": "python", "cuda": "11.8", "gpu": "sm86", "driver": 535}
    lab = plan("pass", cell, gpu="sm86", driver=535, queue_timeout="5s")
    assert "node affinity" in lab.run("run", code=3).cell["reason"]

    kubectl.must("label", "node", "node", "nvidia.com/cuda.driver-version.major=535")
    lab = plan("pass", cell, gpu="sm86", driver=535)
    assert lab.run("run", code=3).cell["cause"] == "no-gpu-visible"  # the node only claims one


def test_fleet_reads_the_nodes_labels(kubectl, tmp_path):
    claims = ["gpu.compute.major=8", "gpu.compute.minor=6", "cuda.driver-version.major=535"]
    kubectl.must("label", "--overwrite", "node", "node", *(f"nvidia.com/{c}" for c in claims))
    made_up = Checkout(tmp_path)
    made_up.release("torch-cuda11.8-sm86")
    with patch.dict(os.environ, KUBECONFIG=f"{kubectl.folder}/limited"):
        assert "kubectl get nodes -o json" in made_up.run("fleet", "--kubernetes").err
    with patch.dict(os.environ, KUBECONFIG=f"{kubectl.folder}/config"):
        (node,) = made_up.run("fleet", "--json").json["nodes"]
    assert (node["name"], node["gpu"], node["driver"]) == ("node", "sm86", "535")
    assert node["image"] == made_up.project.known_good().images[0].reference
    (tmp_path / "nodes").write_text(kubectl.must("get", "nodes", "--output=yaml"))
    assert made_up.run("fleet", tmp_path / "nodes", "--json").json["nodes"] == [node]


def test_a_child_that_is_killed_for_memory_fails_the_cell(plan):
    cell = plan(GREEDY_CHILD).run("run", code=1).cell
    assert (cell["status"], cell["cause"]) == ("failed", "host-out-of-memory")
