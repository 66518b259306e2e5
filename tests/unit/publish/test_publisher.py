import subprocess

import pytest

from knowngood.publish.tags import promotions
from knowngood.results.status.view import exit_code, view_of
from knowngood.system.errors import HostError, InputError, KnownGoodError
from tests.support.evidence import Machine
from tests.support.recipes import write

MATRIX = "matrix: {framework: [dynet, torch], cuda: 11.8, gpu: [cpu, sm86], driver: [535, 550]}\n"
CPU, GPU = "dynet-cpu", "dynet-cuda11.8-sm86"


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "a", MATRIX)


def short(digest):
    return digest[7:19]


def commit(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    subprocess.run(["git", *identity, "commit", "-qm.", "--allow-empty"], cwd=folder, check=True)


def test_the_tags_of_a_passed_cell(machine):
    digest = machine.release(f"{GPU}-r535")
    moving = ["cuda11.8-sm86", GPU, f"{GPU}-r535"]
    fixed = [f"{GPU}-{short(digest)}", f"{GPU}-r535-{short(digest)}"]
    assert machine.tag_store.tags == dict.fromkeys(moving + fixed, digest)


def test_publishing_again_changes_nothing(machine):
    machine.release(CPU)
    before = len(machine.tag_store.moves), len(machine.store.ledger.by_id)
    machine.publish()
    assert (len(machine.tag_store.moves), len(machine.store.ledger.by_id)) == before


def test_a_failure_under_one_driver_holds_back_the_tags_without_one(machine):
    machine.build(f"{GPU}-r535")
    machine.train(f"{GPU}-r535")
    machine.train(f"{GPU}-r550", "failed")
    machine.publish()
    assert [tag for tag in machine.tag_store.tags if "r535" not in tag] == []
    (image,) = machine.project.known_good().images
    assert (image.cell, image.failed[0].driver) == (f"{GPU}-r535", "550.104.05")


def test_a_short_tag_never_falls_over_to_another_framework(machine):
    machine.build(CPU)
    machine.train(CPU, "failed")
    machine.release("torch-cpu")
    assert "torch-cpu" in machine.tag_store.tags
    assert "cpu" not in machine.tag_store.tags


def test_moving_a_tag_to_another_framework_needs_retarget(machine):
    dynet, torch = machine.release(CPU), machine.release("torch-cpu")
    machine.configure(MATRIX.replace("dynet, torch", "torch, dynet"))
    with pytest.raises(KnownGoodError, match="--retarget"):
        machine.publish()
    assert machine.tag_store.tags["cpu"] == dynet
    machine.publish(retarget=True)
    assert machine.tag_store.tags["cpu"] == torch


def test_a_fixed_tag_never_moves(machine):
    built = machine.build(CPU)
    machine.train(CPU)
    machine.tag_store.tags[f"{CPU}-{built.short}"] = "sha256:other"
    with pytest.raises(HostError, match="never move"):
        machine.publish(retarget=True, rollback=True)


@pytest.mark.parametrize("merged", [True, False])
def test_a_stale_checkout_moves_nothing_backwards(machine, tmp_path, merged):
    old = machine.release(CPU)
    other = Machine(tmp_path / "b", MATRIX, machine.tag_store)
    other.code = 1
    new = other.release(CPU)
    if merged:
        machine.merge(other)
    machine.publish()
    assert machine.tag_store.tags["cpu"] == new
    machine.publish(rollback=True)
    assert machine.tag_store.tags["cpu"] == old


def test_an_old_commit_is_stale_even_if_built_last_and_a_revert_is_not(machine):
    commit(machine.folder)
    commit(machine.folder)
    new = machine.release(CPU)
    subprocess.run(["git", "checkout", "-q", "HEAD~"], cwd=machine.folder, check=True)
    machine.code = -1
    old = machine.release(CPU)
    assert machine.tag_store.tags["cpu"] == new
    subprocess.run(["git", "checkout", "-q", "-"], cwd=machine.folder, check=True)
    commit(machine.folder)
    machine.publish()
    assert machine.tag_store.tags["cpu"] == old


def test_withdrawing_goes_back_past_images_that_have_failed_since(machine):
    digests = []
    for machine.code in range(3):
        digests.append(machine.release(CPU))
    machine.code = 1
    machine.train(CPU, "failed")
    machine.code = 2
    machine.withdraw("ocrfix:cpu", "wrong results")
    machine.build(CPU, variant=1)
    machine.train(CPU)
    machine.publish(rollback=True)
    assert machine.tag_store.tags["cpu"] == machine.tag_store.tags[CPU] == digests[0]
    listed = machine.project.known_good()
    assert [image.digest for image in listed.images] == digests[:1]
    assert {each.digest for each in listed.revoked} == set(digests[1:])


def test_with_nothing_to_go_back_to_the_moving_tags_are_removed(machine):
    digest = machine.release(CPU)
    machine.withdraw(digest, "wrong results")
    machine.tag_store.deletes = False
    with pytest.raises(HostError, match="still name a withdrawn image"):
        machine.publish()
    machine.tag_store.deletes = True
    machine.publish()
    assert list(machine.tag_store.tags) == [f"{CPU}-{short(digest)}"]


def test_a_later_failure_of_a_published_image_exits_1_and_is_dropped(machine):
    digest = machine.release(CPU)
    machine.train(CPU, "failed")
    machine.code += 1
    view = view_of(machine.cells[CPU], machine.inputs(CPU), machine.judge, "ocrfix")
    assert (view.standing.status, view.tags, exit_code([view])) == ("pending", (), 1)
    listed = machine.project.known_good()
    assert (listed.images, listed.revoked[0].digest) == ((), digest)


def test_a_revert_keeps_the_tag_from_the_commit_that_it_undid(machine):
    commit(machine.folder)
    first = machine.release(CPU)
    commit(machine.folder)
    commit(machine.folder)
    machine.publish()
    subprocess.run(["git", "checkout", "-q", "HEAD~"], cwd=machine.folder, check=True)
    machine.code = 1
    machine.release(CPU)
    assert machine.tag_store.tags["cpu"] == first


def test_retarget_takes_back_a_tag_that_was_overwritten_by_hand(machine):
    digest = machine.release(CPU)
    machine.tag_store.tags["cpu"] = "sha256:stranger"
    with pytest.raises(KnownGoodError, match="from elsewhere"):
        machine.publish()
    machine.publish(retarget=True)
    assert machine.tag_store.tags["cpu"] == digest


def test_naming_a_cell_earns_no_tag_of_its_excluded_twin(machine):
    machine.configure(MATRIX.replace("535,", "any, 535,") + "exclude: {driver: any}")
    cell = machine.cells[f"{GPU}-r535"]
    machine.build(cell.id)
    machine.train(cell.id)
    earned = promotions([cell], {GPU: machine.inputs(cell.id)}, machine.judge, machine.project.plan)
    assert [each.cell.id for each in earned] == [cell.id]


@pytest.mark.parametrize("again", ["cpu", CPU, f"ocrfix:{CPU}"])
def test_the_same_withdrawal_twice_spares_the_image_fallen_back_to(machine, again):
    old = machine.release(CPU)
    machine.code = 1
    machine.release(CPU)
    first = machine.withdraw("cpu")
    machine.publish()
    assert machine.withdraw(again) == first
    assert machine.withdraw(old).digest == old


def test_withdrawing_a_tag_that_another_checkout_has_moved_is_refused(machine, tmp_path):
    machine.release(CPU)
    other = Machine(tmp_path / "b", MATRIX, machine.tag_store)
    other.code = 1
    new = other.release(CPU)
    with pytest.raises(InputError, match=f"names {new}"):
        machine.withdraw("ocrfix:cpu")


@pytest.mark.parametrize("merged", [True, False])
def test_another_project_of_the_same_name_needs_retarget(tmp_path, merged):
    text = MATRIX + "image: ocrfix\nworkload: {command: train, epoch_done: done}"
    first = Machine(tmp_path / "a", text)
    second = Machine(tmp_path / "b", text, first.tag_store)
    first.release(CPU)
    if merged:
        second.merge(first)
    second.code = 1
    with pytest.raises(KnownGoodError, match="another project's image"):
        second.release(CPU)
    second.publish(retarget=True)
    assert first.tag_store.tags["cpu"] == second.standing(CPU).image.digest
    first.merge(second)
    assert first.project.known_good().images == ()


def test_a_shallow_clone_is_the_same_project(tmp_path):
    text = MATRIX + "image: ocrfix\nworkload: {command: train, epoch_done: done}"
    (origin := tmp_path / "origin").mkdir()
    commit(origin)
    commit(origin)
    for arguments in ([origin.as_uri(), "a"], ["--depth=1", f"{origin.as_uri()}/.git/", "b"]):
        subprocess.run(["git", "clone", "-q", *arguments], cwd=tmp_path, check=True)
    first = Machine(tmp_path / "a", text)
    second = Machine(tmp_path / "b", text, first.tag_store)
    first.release(CPU)
    second.code = 1
    assert second.release(CPU) == first.tag_store.tags["cpu"]


def test_a_publication_keeps_the_gpu_code_that_it_was_built_with(machine):
    machine.release(f"{GPU}-r535")
    (before,) = machine.project.known_good().images
    layer = "version: 1\nframework: true\nfrom: interpreter\narchs: [sm_80, sm_86]\n"
    write(machine.folder, {"layers/dynet/layer.yaml": layer})
    machine.configure(MATRIX)
    assert machine.project.known_good().images[0].archs == before.archs != ("sm_80", "sm_86")
