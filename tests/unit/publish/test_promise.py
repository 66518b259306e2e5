"""Over any order of events on several machines, no tag moves to an image that has not earned it.

The check keeps its own account of what each machine knows, and shares no code with the rules.
"""

import os
import random
import re
from dataclasses import dataclass

import pytest

from knowngood.evidence.store import file_name
from knowngood.pipeline import overrides
from knowngood.system.errors import InputError
from tests.support.evidence import Machine, MemoryTags

MATRIX = "matrix: {framework: [dynet, torch], cuda: 11.8, gpu: [cpu, sm86], driver: [535, 550]}\n"
CELLS = ["dynet-cpu", "torch-cpu", "dynet-cuda11.8-sm86-r535", "dynet-cuda11.8-sm86-r550"]
EVENTS = {"build": 4, "pass": 8, "stray": 3, "fail": 2, "edit": 1, "merge": 3, "publish": 6}
EVENTS |= {"withdraw": 1, "dismiss": 1, "damage": 1}
TAG = re.compile(r"(?:(dynet|torch)-)?(?:cpu|cuda11\.8-(sm\d+))(?:-r(\d+))?(-[0-9a-f]{12})?")


@dataclass(frozen=True)
class Fact:
    kind: str
    inputs: str
    id: str
    digest: str | None = None
    gpu: str | None = None
    branch: str | None = None


class World:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.tag_store = MemoryTags()
        self.machines = [Machine(folder / name, MATRIX, self.tag_store) for name in "ab"]
        self.known = {machine: set() for machine in self.machines}
        self.built = {}
        self.checked = 0

    def step(self):
        machine, other = self.random.sample(self.machines, 2)
        cell, known = self.random.choice(CELLS), self.known[machine]
        (event,) = self.random.choices(list(EVENTS), list(EVENTS.values()))
        failures = sorted(fact.id for fact in known if fact.kind == "failed")
        if event == "build":
            built = machine.build(cell, self.random.randrange(2))
            self.built[built.digest] = machine.inputs(cell), cell.partition("-")[0]
        elif event in ("pass", "stray", "fail") and machine.standing(cell).image:
            self.train(machine, cell, event)
        elif event == "edit":
            machine.code = self.random.randrange(3)
        elif event == "merge":
            machine.merge(other)
            known |= self.known[other]
        elif event == "publish":
            machine.publish(rollback=self.random.random() < 0.3)
        elif event == "withdraw":
            self.withdraw(machine, cell)
        elif event == "dismiss" and failures:
            done = overrides.dismiss(machine.project, self.random.choice(failures), "because")
            known.add(Fact("dismissed", done.inputs, done.attempt))
        elif event == "damage" and failures:
            record = machine.store.ledger.by_id[self.random.choice(failures)]
            (machine.store.folder / file_name(record)).write_text("{")
            machine.store.reload()
        while self.tag_store.moves:
            self.check(known, *self.tag_store.moves.pop())

    def train(self, machine, cell, event):
        strays = [{"gpu": "sm80"}, {"gpu": "cpu" if "sm" in cell else "sm86"}, {"driver": "560.1"}]
        host = self.random.choice(strays) if event == "stray" else {}
        ran = machine.train(cell, "failed" if event == "fail" else "passed", **host)
        branch = ran.driver and ran.driver[:3]
        self.known[machine].add(
            Fact(ran.verdict, ran.inputs, ran.id, ran.image.digest, ran.gpu, branch)
        )

    def withdraw(self, machine, cell):
        try:
            done = machine.withdraw(cell, "because")
        except InputError:
            return
        self.known[machine].add(Fact("withdrawn", done.inputs, done.id))

    def check(self, known, tag, digest):
        framework, gpu, branch, fixed = TAG.fullmatch(tag).groups()
        inputs, built_with = self.built[digest]
        facts = [fact for fact in known if fact.inputs == inputs]
        here = [f for f in facts if f.gpu == (gpu or "cpu") and branch in (None, f.branch)]
        dismissed = {fact.id for fact in facts if fact.kind == "dismissed"}
        assert built_with == (framework or "dynet")
        assert fixed in (None, f"-{digest[7:19]}")
        assert any(fact.kind == "passed" and fact.digest == digest for fact in here)
        assert not any(fact.kind == "failed" and fact.id not in dismissed for fact in here)
        assert not any(fact.kind == "withdrawn" for fact in facts)
        self.checked += 1


@pytest.mark.parametrize("seed", range(12))
def test_no_tag_moves_without_passing_evidence_on_matching_hardware(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    world = World(tmp_path, seed)
    for _ in range(200):
        world.step()
    assert world.checked
    first, second = world.machines
    first.merge(second)
    second.merge(first)
    second.code = first.code
    assert [first.status(cell) for cell in CELLS] == [second.status(cell) for cell in CELLS]
