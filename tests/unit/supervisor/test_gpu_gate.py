"""Proof of GPU use, through the real pynvml and the stand-in NVML. No GPU is involved."""

import json
import os
from dataclasses import dataclass, field, replace

import pytest

from tests.support import nvml
from tests.support.nvml import Card, pretend
from tests.support.supervised import CONTAINED, gate, image

RTX = Card()
V100 = Card("Tesla V100-SXM2-16GB", 70)
UNATTRIBUTED = replace(RTX, attributes=False)
MIG = replace(RTX, mig=True)
UNLISTED = replace(RTX, lists=False, attributes=False)  # WSL, and old GeForce cards
OLDER = {"driver": "535.104.05"}  # lists processes by the host's numbers

CONTAINER_PIDS = "use_gpu(listed_as=os.getpid(), active_as=os.getpid())"
HOST_PIDS = "use_gpu(listed_as=HOST, active_as=HOST)"
MIXED_PIDS = "use_gpu(listed_as=os.getpid(), active_as=HOST)"
ONLY_PROBES = "device = open(os.environ['DRIVER'] + '/nvidiactl')"
STRANGER = "use_gpu(listed_as=777777, active_as=777777, opens_device=False)"
RUNNER = json.dumps({"host_pids": [pretend.HOST_OFFSET + n for n in range(1, 99)]}).encode() + b"\n"


@dataclass(frozen=True)
class Case:
    expected: str  # a cause, or the kind of proof
    script: str = "pass"
    cards: tuple = (RTX,)
    stdin: bytes = b""
    contained: bool = True
    neighbour: int | None = None  # the load of a process that is on GPU 0 all along
    machine: dict = field(default_factory=dict)
    env: dict = field(default_factory=dict)
    spec: dict = field(default_factory=dict)
    seconds: float = 3.5
    or_else: str | None = None  # as right a cause, where the driver's sampling decides


CASES = {
    "container PIDs": Case("process-utilisation", CONTAINER_PIDS),
    "host PIDs from the runner": Case("process-utilisation", HOST_PIDS, stdin=b"junk\n" + RUNNER),
    "mixed PIDs from the runner": Case("process-utilisation", MIXED_PIDS, stdin=RUNNER),
    "host PIDs, no runner": Case("gpu-unproven", HOST_PIDS, machine=OLDER),
    # Only if our start-up is credited to us is it certain that the neighbour's number is not ours.
    "a context and a hidden neighbour": Case(
        "cpu-fallback", "use_gpu(load=0)", neighbour=2, seconds=5, or_else="gpu-unproven"
    ),
    "cuInit fails": Case("runner-error", machine={"cuda_error": 999}),
    "the fabric is not ready": Case("runner-error", machine={"cuda_error": 802}),
    "the GPU is taken": Case("runner-error", machine={"context_error": 46}),
    "mixed PIDs, no runner": Case("sole-process-and-load", MIXED_PIDS),
    "plain process": Case("process-utilisation", CONTAINER_PIDS, contained=False),
    "driver 460": Case(
        "process-utilisation", "use_gpu()", stdin=RUNNER, machine={"driver": "460.27.03"}
    ),
    "beside a neighbour": Case("process-utilisation", HOST_PIDS, stdin=RUNNER, neighbour=90),
    "no per-process load": Case(
        "sole-process-and-load", CONTAINER_PIDS, (UNATTRIBUTED,), seconds=6
    ),
    "MIG": Case("process-listed", CONTAINER_PIDS, (MIG,), env={"CUDA_VISIBLE_DEVICES": "MIG-0"}),
    "no process list": Case("device-open-and-load", CONTAINER_PIDS, (UNLISTED,), seconds=6),
    "busy only on the GPU": Case(
        "process-utilisation", CONTAINER_PIDS, spec={"stall": 2}, seconds=4
    ),
    "two of two": Case(
        "process-utilisation", "use_gpu(0); use_gpu(1)", (RTX, RTX), spec={"gpus": 2}
    ),
    "given the second GPU": Case(
        "process-utilisation",
        "assert os.environ['CUDA_VISIBLE_DEVICES'] == '1'; use_gpu(1)",
        (V100, RTX, RTX),
        neighbour=90,
        env={"CUDA_VISIBLE_DEVICES": "GPU-00000001"},
    ),
    "a card closed to us": Case(
        "process-utilisation",
        "use_gpu(1)",
        (replace(V100, closed=True), RTX),
        env={"CUDA_VISIBLE_DEVICES": "0"},
    ),
    "trains on the CPU": Case("cpu-fallback"),
    "on the CPU beside a neighbour": Case("cpu-fallback", neighbour=90),
    "on the CPU as a stranger comes and goes": Case("cpu-fallback", STRANGER),
    "has a stranger's number": Case(
        "cpu-fallback", "use_gpu(opens_device=False)", or_else="gpu-unproven"
    ),
    "only holds a context": Case("cpu-fallback", "use_gpu(load=0)", seconds=5),
    "a second of start-up load": Case("cpu-fallback", "use_gpu(load=0, start_up=1)", seconds=6),
    "one of two": Case("cpu-fallback", CONTAINER_PIDS, (RTX, RTX), spec={"gpus": 2}),
    "GPU only after the epoch": Case(
        "cpu-fallback",
        "time.sleep(1); train(); time.sleep(3); use_gpu(); time.sleep(1.5); exit()",
        spec={"grace": 20},
    ),
    "load alone": Case("cpu-fallback", STRANGER, (UNLISTED,)),
    "context beside a neighbour's load": Case(
        "gpu-unproven", "use_gpu(load=0)", (UNATTRIBUTED,), neighbour=90
    ),
    "host PIDs on a shared GPU, no runner": Case(
        "gpu-unproven", HOST_PIDS, neighbour=0, machine=OLDER
    ),
    "probes a busy GPU with no list": Case("gpu-unproven", ONLY_PROBES, (UNLISTED,), neighbour=90),
    "NVML tells nothing": Case(
        "gpu-unproven", CONTAINER_PIDS, (replace(UNLISTED, measures=False),)
    ),
    "MIG with host PIDs, no runner": Case("gpu-unproven", HOST_PIDS, (MIG,), machine=OLDER),
    "picks another generation": Case("gpu-mismatch", "use_gpu(1)", (RTX, V100)),
    "another generation": Case("gpu-mismatch", cards=(V100,)),
    "another driver": Case("gpu-mismatch", spec={"driver": 550}),
    "too few GPUs": Case("gpu-mismatch", spec={"gpus": 2}),
    "the right GPU is another job's": Case(
        "gpu-mismatch", cards=(RTX, V100), env={"CUDA_VISIBLE_DEVICES": "1"}
    ),
    "given none": Case("no-gpu-visible", env={"CUDA_VISIBLE_DEVICES": ""}),
    "no driver": Case("no-gpu-visible", env={"LD_LIBRARY_PATH": ""}),
    "mismatched driver": Case(
        "driver-library-mismatch", machine={"init_error": nvml.VERSION_MISMATCH}
    ),
    "no code for this GPU": Case("no-kernel-image", env={"KNOWNGOOD_ARCHS": "sm_70"}),
    "falls off the bus": Case(
        "gpu-lost",
        "use_gpu(); os.system(\"sed -i 's/0 NVIDIA/1 NVIDIA/' $DRIVER/machine\")",
        seconds=99,
    ),
}
FAILURES = {"cpu-fallback", "no-kernel-image"}


def run(folder, case):
    driver = folder / "driver"
    script = (
        "from pretend import *; HOST = os.getpid() + HOST_OFFSET\n"
        f"{case.script}\ntime.sleep({case.seconds}); train()"
    )
    env = {
        **image(folder, script, env={"PYTHONPATH": str(driver)}),
        **nvml.install(driver, *case.cards, **{"driver": "580.65.06"} | case.machine),
        "KNOWNGOOD_GPU": "sm86",
        "DRIVER": str(driver),
        **case.env,
    }
    held = []
    if case.neighbour is not None:
        held = pretend.use_gpu(0, case.neighbour, folder=driver)
    try:
        prefix = CONTAINED if case.contained else ()
        return gate(env, prefix, case.stdin, device="gpu", gpu="sm86", **case.spec)
    finally:
        for descriptor in held:
            os.close(descriptor)


@pytest.fixture(scope="module")
def outcomes(side_by_side):
    return side_by_side(run, CASES)


@pytest.mark.parametrize("name", CASES)
def test_proof(outcomes, name):
    outcome, case = outcomes[name].result(), CASES[name]
    report = outcome.report
    if outcome.result == "passed":
        assert [gpu["proof"] for gpu in report["gpus"]] == [case.expected] * case.spec.get(
            "gpus", 1
        )
    else:
        assert outcome.result in (case.expected, case.or_else), report["reason"]
        assert report["verdict"] == ("failed" if outcome.result in FAILURES else "inconclusive")


def test_the_host_is_announced_first_with_only_the_given_gpu(outcomes):
    assert outcomes["given the second GPU"].result().events[0] == {
        "event": "host",
        "driver": "580.65.06",
        "gpus": [{"name": RTX.name, "sm": "sm86", "uuid": "GPU-00000001-stand-in"}],
    }


def test_use_is_reported_for_each_gpu(outcomes):
    report = outcomes["one of two"].result().report
    assert [gpu["proof"] for gpu in report["gpus"]] == ["process-utilisation", None]
    assert "1 of the 2" in report["reason"]
