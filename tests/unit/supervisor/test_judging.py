"""The pure decisions: the verdict, the start-up check, busy or hung."""

import itertools
from dataclasses import replace

import pytest

from knowngood.cuda import compat
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.gate.protocol import Spec
from supervisor.activity import Activity, Reading
from supervisor.crashes import Crash
from supervisor.gpu import startup
from supervisor.progress import Training
from supervisor.settings import Image
from supervisor.verdict import Ending, Run, Step, Verdict, failed, judge

SPEC = Spec("gpu", "done", 60, 10, 1, 1 << 30, "sm86", loss="(.+)", loss_falls=True, verify="true")
COMMAND, VERIFY = Step("command", Ending.EXITED, 0), Step("verify", Ending.EXITED, 0)
GOOD = Run((COMMAND, VERIFY), Training("done", (2, 1)), (), Verdict("passed", None, "proven"))
IMAGE = Image("sm86", "11.8", ("sm_86", "compute_86"), "450.80.02", "520.61.05")


def host(*sms, driver="535.104.05", cuda=(12, 2)):
    gpus = tuple(Gpu(n, "card", sm, f"GPU-{n}abc") for n, sm in enumerate(sms))
    return Host(driver, gpus, cuda=cuda)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({}, None),
        ({"steps": ()}, "runner-error"),
        ({"steps": (COMMAND,)}, "runner-error"),
        ({"steps": (COMMAND, replace(VERIFY, status=1))}, "bad-outputs"),
        ({"steps": (replace(COMMAND, status=139),)}, "segfault"),
        ({"steps": (replace(COMMAND, status=255),)}, "workload-error"),
        ({"steps": (Step("command", Ending.INTERRUPTED, crash=Crash(11)),)}, "segfault"),
        ({"steps": (Step("command", Ending.OUT_OF_MEMORY, -9),)}, "host-out-of-memory"),
        ({"training": Training(None, (2, 1))}, "no-training"),
        ({"training": Training("done", (1, 1))}, "loss-did-not-fall"),
        ({"training": Training("done", (1,))}, "loss-did-not-fall"),
        ({"training": Training("done", (5, 9, 8, 7, 6, 4, 2, 6))}, None),
        ({"output_problems": ("nothing matches model",)}, "no-training"),
        ({"gpu": None}, "gpu-unproven"),
        ({"gpu": failed("cpu-fallback", "unused")}, "cpu-fallback"),
    ],
)
def test_each_criterion_is_needed(change, cause):
    verdict = judge(SPEC, replace(GOOD, **change))
    assert (verdict.cause, verdict.verdict == "passed") == (cause, cause is None)


def test_only_a_clean_ending_passes():
    steps = itertools.product(Ending, [None, 0, 1, 134, -9], [None, Crash(None), Crash(6)])
    passing = {
        step
        for step in steps
        if not judge(SPEC, replace(GOOD, steps=(Step("command", *step), VERIFY))).cause
    }
    assert passing == set(itertools.product([Ending.EXITED, Ending.STOPPED], [None, 0], [None]))


@pytest.mark.parametrize(
    ("machine", "cause", "says"),
    [
        (host("sm89"), None, "unproven"),
        (host("sm90"), None, "unproven"),
        (host("sm70", "sm86"), None, "no code"),
        (host("sm80"), "no-kernel-image", "use an image for sm80"),
        (host("sm90", driver="470.82.01", cuda=(11, 4)), "ptx-too-new", "520.61.05"),
        (host("sm86", driver="450.9", cuda=(11, 0)), "driver-too-old", "CUDA 11.0 or older"),
        (host(), "no-gpu-visible", "--gpus all"),
    ],
)
def test_the_start_up_check(machine, cause, says):
    finding = startup.check(IMAGE, machine)
    assert finding.cause == cause
    assert says in finding.message
    assert ". " not in finding.message


def test_forward_compatibility_libraries_lift_the_driver_floor():
    image = Image("sm80", "12.2", ("sm_80",), "525.60.13")
    assert startup.check(image, host("sm80", driver="470.82.01", cuda=(11, 4))).cause
    assert startup.check(image, host("sm80", driver="470.82.01", cuda=(12, 2))) is None


def test_an_old_driver_fails_only_the_cell_that_names_it():
    old = host("sm86", driver="440.33", cuda=(10, 2))
    assert startup.refusal(SPEC, IMAGE, old).verdict == "inconclusive"
    assert startup.refusal(replace(SPEC, driver=440), IMAGE, old).verdict == "failed"


@pytest.mark.parametrize(
    "arch", ["sm_80", "sm_86", "compute_80", "sm_90a", "sm_100f", "compute_100f"]
)
def test_the_start_up_check_agrees_with_plan(arch):
    for gpu in ("sm75", "sm80", "sm86", "sm87", "sm89", "sm90", "sm100", "sm103", "sm120"):
        finding = startup.check(Image("sm80", "12.9", (arch,)), host(gpu, driver="580.65.06"))
        answer = compat.check("12.9", gpu, "580", (arch,))
        assert bool(finding and finding.cause) == (answer.verdict == "fails"), gpu


@pytest.mark.parametrize(
    ("value", "indices"),
    [
        ("2,0", [2, 0]),
        ("1, 1", [1]),
        ("GPU-2a", [2]),
        ("0,9,1", [0]),
        ("-1", []),
        ("NoDevFiles", []),
    ],
)
def test_cuda_visible_devices_is_read_as_cuda_reads_it(value, indices):
    chosen = host("sm86", "sm86", "sm86").given({"CUDA_VISIBLE_DEVICES": value})
    assert [gpu.index for gpu in chosen.gpus] == indices


def test_an_ambiguous_gpu_number_is_no_reason_to_refuse():
    mixed, env = host("sm70", "sm86"), {"CUDA_VISIBLE_DEVICES": "0"}
    assert startup.check(IMAGE, mixed.possibly_given(env)).cause is None
    exact = mixed.possibly_given({**env, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"})
    assert startup.check(IMAGE, exact).cause == "no-kernel-image"


@pytest.mark.parametrize(
    ("reading", "hung"),
    [
        (lambda t: Reading(t, 0.004 * t, int(100 * t), False), True),  # polls and sleeps
        (lambda t: Reading(t, t, 0, False), False),
        (lambda t: Reading(t, 0.01 * t, 0, True), False),  # starved of CPU
        (lambda t: Reading(t, 0, int(1e6 * t), False), False),  # reads slowly from the network
        (lambda t: Reading(t, 0, 0, False, gpu_busy=True), False),
    ],
)
def test_busy_or_hung(reading, hung):
    activity, answers = Activity(), []
    for tick in range(60):
        activity.update(reading(tick / 4))
        answers.append(activity.hung(10))
    assert any(answers) == hung
    assert not any(answers[:40])


def test_a_suspended_job_has_not_hung():
    activity = Activity()
    for at in (0, 3600):
        activity.update(Reading(at, 0, 0, False))
    assert not activity.hung(10)
