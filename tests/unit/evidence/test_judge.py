from dataclasses import replace

import pytest

from knowngood.evidence.records import Identity
from knowngood.pipeline import overrides
from tests.support.evidence import Machine, image

MATRIX = "matrix: {framework: python, cuda: 12.4, gpu: [cpu, sm86], driver: [any, 535, 550]}\n"
WORKLOAD = "image: lab\nworkload: {command: train, epoch_done: %s}\n"
CPU, GPU = "python-cpu", "python-cuda12.4-sm86"
R535, R550 = f"{GPU}-r535", f"{GPU}-r550"


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path, MATRIX)


def test_from_pending_to_passed(machine):
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("pending", "build")
    machine.build(GPU, rehearse=False)
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("pending", "rehearsal")
    machine.train(GPU, stage="rehearsal", gpu="cpu")
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("untested", "training")
    machine.train(GPU)
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("passed", None)


@pytest.mark.parametrize(
    "difference",
    [{"gpu": "cpu"}, {"gpu": "sm89"}, {"gpu": None}, {"criteria": "x"}, {"image": image("other")}],
)
def test_a_pass_counts_for_one_image_criteria_and_generation(machine, difference):
    machine.build(GPU)
    machine.train(GPU, **difference)
    assert machine.status(GPU) == "untested"


def test_evidence_counts_wherever_its_driver_matches(machine):
    machine.build(GPU)
    machine.train(R535)
    assert [machine.status(cell) for cell in (GPU, R535, R550)] == ["passed", "passed", "untested"]
    machine.train(R550, "failed")
    assert [machine.status(cell) for cell in (GPU, R535, R550)] == ["failed", "passed", "failed"]


def test_a_failure_under_an_unsuitable_driver_says_nothing(machine):
    machine.build(GPU)
    machine.train(GPU)
    machine.train(GPU, "failed", driver="470.82.01")
    assert machine.status(GPU) == "passed"


def test_a_failure_on_an_unseen_host_counts_against_every_driver(machine):
    machine.build(GPU)
    machine.train(R535, "failed", gpu=None, driver=None)
    assert {machine.status(cell) for cell in (GPU, R535, R550)} == {"failed"}


@pytest.mark.parametrize("verdicts", [("failed", "passed"), ("passed", "failed")])
def test_flaky_until_dismissed(machine, verdicts):
    machine.build(CPU)
    attempts = {verdict: machine.train(CPU, verdict) for verdict in verdicts}
    assert machine.status(CPU) == "flaky"
    overrides.dismiss(machine.project, attempts["failed"].id, "bad memory on that node")
    assert machine.status(CPU) == "passed"


def test_a_rebuild_erases_no_failure_but_new_inputs_start_afresh(machine):
    machine.build(CPU)
    machine.train(CPU, "failed")
    machine.build(CPU, variant=1)
    machine.train(CPU)
    assert machine.status(CPU) == "failed"
    machine.code += 1
    assert machine.status(CPU) == "pending"


@pytest.mark.parametrize(
    ("cause", "gate", "status"),
    [
        ("timeout", "timeout: 1h", "pending"),
        ("hang", "stall: 5m", "pending"),
        ("host-out-of-memory", "memory: 16G", "pending"),
        ("timeout", "timeout: 10m", "failed"),
        ("timeout", "memory: 16G", "failed"),
        ("hang", "timeout: 1h", "failed"),
        ("segfault", "timeout: 1h, stall: 5m, memory: 16G", "failed"),
    ],
)
def test_a_failure_lapses_only_when_its_own_limit_rises(machine, cause, gate, status):
    machine.build(CPU)
    machine.train(CPU, "failed", cause=cause)
    machine.configure(f"{MATRIX}gate: {{{gate}}}")
    assert machine.status(CPU) == status


def test_new_criteria_need_a_new_pass_and_erase_no_failure(machine):
    machine.configure(MATRIX + WORKLOAD % "a")
    machine.build(CPU)
    machine.train(CPU)
    machine.configure(MATRIX + WORKLOAD % "b")
    assert machine.status(CPU) == "pending"
    machine.train(CPU, "failed")
    assert machine.standing(CPU).needs is None
    machine.configure(MATRIX + WORKLOAD % "a")
    assert machine.status(CPU) == "flaky"


def test_repeat(machine):
    machine.configure(MATRIX + "gate: {repeat: 2}")
    machine.build(GPU)
    machine.train(GPU)
    assert machine.status(GPU) == "untested"
    machine.train(GPU)
    assert machine.status(GPU) == "passed"


def test_inconclusive_is_about_its_own_cell_and_is_tried_again(machine):
    machine.build(GPU)
    machine.train(R535, "inconclusive")
    assert (machine.status(R535), machine.status(R550)) == ("inconclusive", "untested")
    assert machine.standing(R535).needs == "training"
    machine.train(R535)
    machine.train(R535, "inconclusive")
    assert machine.status(R535) == "passed"


def test_a_failed_rehearsal_fails_ocrfix_but_only_warns_of_a_users_code(machine):
    machine.build(GPU, rehearse=False)
    machine.train(GPU, "failed", stage="rehearsal", gpu="cpu")
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("failed", None)
    machine.configure(MATRIX + WORKLOAD % "a")
    machine.train(GPU, "failed", stage="rehearsal", gpu="cpu")
    standing = machine.standing(GPU)
    assert (standing.status, standing.needs, len(standing.warnings)) == ("untested", "training", 1)


def test_a_failed_inspection_spends_no_gpu(machine):
    built = machine.build(GPU)
    machine.record(GPU, "inspection", "failed", image=built, cause="no-kernel-image")
    assert (machine.status(GPU), machine.standing(GPU).needs) == ("failed", None)


def test_a_pass_carries_into_a_registry_only_on_an_equal_config(machine):
    built = machine.build(CPU)
    machine.train(CPU)
    machine.configure(MATRIX + "registry: registry.example.org")
    pushed = Identity("manifest", image("manifest").digest, built.config)
    where = "registry.example.org/ocrfix-candidate"
    machine.record(CPU, "push", image=replace(pushed, config="sha256:other"), repository=where)
    assert (machine.status(CPU), machine.standing(CPU).needs) == ("pending", "push")
    machine.record(CPU, "push", image=pushed, repository=where)
    assert (machine.status(CPU), machine.standing(CPU).image) == ("passed", pushed)
    assert not pushed.is_same(replace(pushed, digest="sha256:other"))
