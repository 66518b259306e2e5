"""Over any order of events on several machines, no tag moves to an image that has not earned it.

The projects are real folders. The check keeps its own account of what each machine knows, by the
text of the code, and shares nothing with the rules.
"""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace

import pytest

from knowngood.evidence.store import file_name
from knowngood.images.render import subject
from knowngood.matrix import file as matrix_file
from knowngood.matrix.layers import LayerLibrary, library
from knowngood.pipeline import overrides
from knowngood.pipeline.project import Project
from knowngood.resources import LAYERS
from knowngood.system.errors import InputError, KnownGoodError
from tests.support import ROOT
from tests.support.evidence import Machine, MemoryTags, sha

MATRIX = {
    "image": "ocrfix",
    "matrix": {
        "framework": ["dynet", "torch"],
        "cuda": "11.8",
        "gpu": ["cpu", "sm86"],
        "driver": [535, 550],
    },
    "workload": {"command": "python train.py", "epoch_done": "done", "data": "corpus"},
}
CELLS = ["dynet-cpu", "torch-cpu", "dynet-cuda11.8-sm86-r535", "dynet-cuda11.8-sm86-r550"]
EVENTS = {"build": 6, "pass": 12, "misplace": 2, "fail": 2, "merge": 3, "publish": 8}
EVENTS |= {"withdraw": 2, "dismiss": 1, "damage": 0.3}
CHANGES = {"edit": 2, "revert": 1, "stray": 2, "data": 1, "upgrade": 0.5}
STRAYS = ["notes.txt", "status.json", "scratch.py", "run.log", "plots/loss.png"]
TAG = re.compile(r"(?:(dynet|torch)-)?(?:cpu|cuda11\.8-(sm\d+))(?:-r(\d+))?(-[0-9a-f]{12})?")


@dataclass(frozen=True)
class Work:
    project: str
    code: int
    target: str


@dataclass(frozen=True)
class Fact:
    kind: str
    work: Work
    id: str
    digest: str | None = None
    gpu: str | None = None
    branch: str | None = None
    data: int | None = None


class Folder(Machine):
    """While `is_old`, it files evidence as release c80abac did: under a hash, with no subject."""

    def __init__(self, folder, owner, world):
        self.folder, self.owner, self.world, self.tag_store = folder, owner, world, world.tags
        self.codes, self.data, self.is_old, self.known = [0], 0, True, set()
        (folder / ".knowngood").mkdir(parents=True)
        (folder / ".knowngood/project").write_text(owner)
        (folder / "matrix.yaml").write_text(json.dumps(MATRIX))
        shutil.copy(ROOT / "matrix.lock", folder)
        self.open()

    def open(self):
        (self.folder / "train.py").write_text(f"print({self.owner!r}, {self.codes[-1]})")
        (self.folder / "corpus").write_text(str(self.data))
        layers = self.world.library
        self.adopt(Project(matrix_file.load(self.folder / "matrix.yaml", layers), layers))

    def work(self, cell):
        return Work(self.owner, self.codes[-1], self.cells[cell].target.id)

    def inputs(self, cell):
        return sha(self.work(cell)) if self.is_old else self.project.inputs(self.cells[cell])


class World:
    def __init__(self, folder, seed, patch):
        self.random, self.patch, self.layers = random.Random(seed), patch, folder / "layers"
        self.tags, self.library = MemoryTags(), LayerLibrary.load(folder)
        owners = {"a": "ours", "b": "ours", "c": "theirs"}
        self.machines = [Folder(folder / name, owner, self) for name, owner in owners.items()]
        self.built, self.by_old_release, self.checked = {}, set(), 0

    def step(self, events, machines):
        machine = self.random.choices(machines, [3, 3, 1][: len(machines)])[0]
        (event,) = self.random.choices(list(events), list(events.values()))
        before, self.retargets = dict(self.tags.tags), False
        getattr(self, f"do_{event}")(machine, self.random.choice(CELLS))
        if event in CHANGES:
            machine.open()
        while self.tags.moves:
            self.check(machine, before, *self.tags.moves.pop())

    def do_build(self, machine, cell):
        built = machine.build(cell, self.random.randrange(2))
        self.built[built.digest] = machine.work(cell)
        if machine.is_old:
            self.by_old_release.add(built.digest)

    def do_pass(self, machine, cell, verdict="passed", **host):
        if machine.standing(cell).image:
            ran = machine.train(cell, verdict, **host)
            where = (ran.image.digest, ran.gpu, ran.driver and ran.driver[:3], machine.data)
            machine.known.add(Fact(verdict, machine.work(cell), ran.id, *where))

    def do_fail(self, machine, cell):
        self.do_pass(machine, cell, "failed")

    def do_misplace(self, machine, cell):
        hosts = [{"gpu": "sm80"}, {"gpu": "cpu" if "sm" in cell else "sm86"}, {"driver": "560.1"}]
        self.do_pass(machine, cell, **self.random.choice(hosts))

    def do_merge(self, machine, cell):
        other = self.random.choice(self.machines)
        machine.merge(other)
        machine.known |= other.known

    def do_publish(self, machine, cell):
        self.retargets = self.random.random() < 0.2
        with suppress(KnownGoodError):
            machine.publish(rollback=self.random.random() < 0.3, retarget=self.retargets)
        for listed in machine.project.known_good().images:
            if listed.digest not in self.by_old_release:
                assert self.built[listed.digest].project == machine.owner

    def do_withdraw(self, machine, cell):
        tag = self.random.choice([cell, "cpu"])
        if (digest := self.tags.look(tag)) is None:
            return
        with pytest.raises(InputError, match="not in ocrfix"):
            machine.withdraw(f"registry.example.org/other/thing:{tag}")
        spellings = [tag, tag.upper(), f"ocrfix:{tag}", f"docker.io/library/ocrfix:{tag}"]
        spellings += [digest, digest[7:19], f"ocrfix@{digest}", f"ocrfix:{tag}@{digest}"]
        spellings.append(f"ocrfix:{cell}-{digest[7:19]}")
        recorded = len(machine.store.ledger.by_id)
        with suppress(InputError):
            done = machine.withdraw(self.random.choice(spellings))
            if len(machine.store.ledger.by_id) > recorded:
                was_so = any(
                    f.work == self.built[done.digest] for f in self.facts(machine, "withdrawn")
                )
                assert done.digest == digest or was_so
                machine.known.add(Fact("withdrawn", self.built[done.digest], done.id))

    def do_dismiss(self, machine, cell):
        if failures := self.facts(machine, "failed"):
            fact = self.random.choice(failures)
            overrides.dismiss(machine.project, fact.id, "because")
            machine.known.add(replace(fact, kind="dismissed"))

    def do_damage(self, machine, cell):
        if failures := self.facts(machine, "failed"):
            record = machine.store.ledger.by_id[self.random.choice(failures).id]
            (machine.store.folder / file_name(record)).write_text("{")
            machine.store.reload()

    def do_edit(self, machine, cell):
        machine.codes.append(self.random.randrange(4))

    def do_revert(self, machine, cell):
        machine.codes.append(machine.codes[-2:][0])

    def do_data(self, machine, cell):
        machine.data = 1 - machine.data

    def do_stray(self, machine, cell):
        path = machine.folder / self.random.choice(STRAYS)
        path.parent.mkdir(exist_ok=True)
        if path.exists() and (path.suffix == ".py" or self.random.random() < 0.5):
            path.unlink()
        else:
            path.write_text("" if path.suffix == ".py" else str(self.random.random()))

    def do_upgrade(self, machine, cell):
        """A release that rewords every shipped layer."""
        inputs = [machine.inputs(each) for each in CELLS]
        if not self.layers.exists():
            shutil.copytree(LAYERS, self.layers)
        for path in self.layers.glob("*/*"):
            if path.is_file():
                path.write_text(f"{path.read_text()}\n# reworded\n")
        for module in (library, subject):
            self.patch.setattr(module, "LAYERS", self.layers)
        self.library = LayerLibrary.load(self.layers)
        for each in self.machines:
            each.open()
        assert [machine.inputs(each) for each in CELLS] == inputs

    def facts(self, machine, kind):
        return sorted((fact for fact in machine.known if fact.kind == kind), key=lambda f: f.id)

    def check(self, machine, before, tag, digest):
        framework, gpu, branch, fixed = TAG.fullmatch(tag).groups()
        work = self.built[digest]
        facts = [fact for fact in machine.known if fact.work == work]
        here = [f for f in facts if f.gpu == (gpu or "cpu") and branch in (None, f.branch)]
        dismissed = {fact.id for fact in facts if fact.kind == "dismissed"}
        passed_on = {f.data for f in here if f.kind == "passed" and f.digest == digest}
        failed_on = {f.data for f in here if f.kind == "failed" and f.id not in dismissed}
        assert work.target.startswith(framework or "dynet")
        assert fixed in (None, f"-{digest[7:19]}")
        assert passed_on - failed_on
        assert not any(fact.kind == "withdrawn" for fact in facts)
        if tag in before and not self.retargets and not self.by_old_release & {before[tag], digest}:
            assert self.built[before[tag]].project == work.project
        self.checked += 1


@pytest.mark.parametrize("seed", range(10))
def test_no_tag_moves_without_passing_evidence_on_matching_hardware(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    world = World(tmp_path, seed, monkeypatch)
    first, second, _ = world.machines
    for _ in range(seed % 2 * 40):
        world.step(EVENTS, [first, second])
    for machine in world.machines:
        machine.is_old = False
    for _ in range(200):
        world.step(EVENTS | CHANGES, world.machines)
    assert world.checked

    # Whatever order the records came in, they say the same.
    first.merge(second)
    second.merge(first)
    for name in STRAYS:
        for machine in (first, second):
            (machine.folder / name).unlink(missing_ok=True)
            (machine.folder / name).parent.mkdir(exist_ok=True)
    second.codes, second.data = first.codes, first.data
    for machine in (first, second):
        machine.open()
    assert [first.status(cell) for cell in CELLS] == [second.status(cell) for cell in CELLS]
