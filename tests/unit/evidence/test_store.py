import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from knowngood.evidence.store import Store, file_name
from knowngood.system.errors import InputError
from tests.support.evidence import Machine

MATRIX = "matrix: {framework: dynet, gpu: cpu}"
CELL = "dynet-cpu"


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "a", MATRIX)
    machine.build(CELL)
    return machine


def damage(machine, record, change=lambda content: content[:40]):
    path = machine.store.folder / file_name(record)
    path.write_bytes(change(path.read_bytes()))
    machine.store.reload()


def test_records_come_back_as_they_were_stored(machine):
    attempt = machine.train(CELL, losses=(2.5, None), lines=("é",), versions={"dynet": "2.1.2"})
    assert Store(machine.store.folder).ledger.by_id[attempt.id] == attempt


def test_format_1_still_opens_whole():
    ledger = Store(Path(__file__).with_name("format-1")).ledger
    records = sorted(ledger.by_id.values(), key=lambda record: record.at)
    assert [getattr(record, "stage", record.kind) for record in records] == [
        *("build", "training", "training", "dismissal", "publication", "withdrawal")
    ]
    failure = records[1]
    assert (failure.cause, failure.limits.timeout, failure.losses) == (
        "nan-loss",
        1800,
        (2.5, None),
    )
    assert ledger.dismissal(failure).reason == "an example"
    assert ledger.holder("ocrfix", "cpu").image == records[0].image


def test_a_newer_format_is_refused_rather_than_ignored(machine):
    content = b'{"version": 2, "kind": "novel"}'
    name = f"{'0' * 64}/20300101T000000Z-novel-{hashlib.sha256(content).hexdigest()[:12]}.json"
    machine.store.receive(name, content)
    with pytest.raises(InputError, match="Upgrade"):
        machine.store.reload()


def test_a_damaged_pass_is_lost(machine, capsys):
    damage(machine, machine.train(CELL))
    assert machine.status(CELL) == "pending"
    assert "damaged" in capsys.readouterr().err


def test_a_failure_edited_into_a_pass_still_blocks_until_mended(machine, tmp_path):
    failure = machine.train(CELL, "failed")
    machine.train(CELL)
    backup = Machine(tmp_path / "b", MATRIX)
    backup.merge(machine)
    damage(machine, failure, lambda content: content.replace(b"failed", b"passed"))
    assert (machine.status(CELL), machine.standing(CELL).cause) == ("failed", "damaged-evidence")
    machine.merge(backup)
    assert machine.status(CELL) == "flaky"


def test_a_damaged_withdrawal_still_holds(machine):
    machine.release(CELL)
    damage(machine, machine.withdraw(CELL, "because"))
    assert machine.standing(CELL).cause == "withdrawn"


def test_windows_line_ends_are_no_damage(machine):
    damage(machine, machine.train(CELL), lambda content: content.replace(b"\n", b"\r\n"))
    assert machine.status(CELL) == "passed"


def test_folders_merge_by_copying(machine, tmp_path):
    machine.train(CELL)
    shutil.copytree(machine.store.folder, tmp_path / "b/.knowngood/evidence")
    assert Machine(tmp_path / "b", MATRIX).status(CELL) == "passed"


def test_a_name_from_elsewhere_cannot_leave_the_folder(machine):
    assert not machine.store.receive("../../escaped.json", b"{}")


def test_a_slow_clock_does_not_reorder_records(machine):
    first = machine.train(CELL)
    machine.store.ledger.add(replace(first, id="ahead", at="2999-01-01T00:00:00.000000Z"))
    later = machine.train(CELL)
    assert machine.store.ledger.attempts(later.inputs)[-1] == later
    assert first.at < later.at == machine.store.ledger.latest < "2999"
