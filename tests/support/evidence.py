"""Made-up evidence about a real project, for testing the rules without an engine."""

import hashlib
from dataclasses import replace

from knowngood.evidence.records import Attempt, Identity, Subject
from knowngood.pipeline import overrides
from knowngood.pipeline.project import Project
from knowngood.publish.origin import Checkout
from knowngood.publish.publisher import Publisher
from knowngood.publish.tags import promotions
from knowngood.system.errors import HostError


def sha(text):
    return hashlib.sha256(str(text).encode()).hexdigest()


def image(name):
    return Identity("engine", f"sha256:{sha(name)}", f"sha256:{sha(('config', name))}")


def open_project(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "matrix.yaml").write_text(text)
    return Project.open(folder / "matrix.yaml")


class MemoryTags:
    name = "ocrfix"

    def __init__(self):
        self.tags = {}
        self.image_labels = {}
        self.moves = []
        self.deletes = True
        self.origins = {}

    def look(self, tag):
        return self.tags.get(tag)

    def labels(self, digest):
        return self.image_labels.get(digest, {})

    def origin(self, digest):
        return self.origins.get(digest)

    def put(self, image, tag, origin):
        if image.digest not in self.image_labels:
            raise HostError("no such image")
        self.tags[tag] = image.digest
        self.origins[image.digest] = origin
        self.moves.append((tag, image.digest))

    def remove(self, tag, digest):
        return self.deletes and bool(self.tags.pop(tag))


class Machine:
    """A checkout that records whatever it is told happened. `code` stands for its inputs."""

    def __init__(self, folder, text, tag_store=None):
        self.folder = folder
        self.tag_store = tag_store or MemoryTags()
        self.code = 0
        self.configure(text)

    def configure(self, text):
        self.adopt(open_project(self.folder, text))

    def adopt(self, project):
        self.project = project
        self.cells = {cell.id: cell for cell in self.project.plan.cells}
        self.store, self.judge = self.project.store, self.project.judge

    def inputs(self, cell):
        target, documents = self.cells[cell].target, self.store.documents
        inputs = sha((target.id, self.code))
        recipe = self.cells[cell].recipe
        subject = Subject(
            settings={"framework": target.framework, "hardware": target.hardware},
            labels={"id": target.id},
            layers={},
            packages=documents.hold({}),
            files=documents.hold({"train.py": f"tracked {self.code}"}),
            archs=(recipe and recipe.archs) or (),
            ptx_cuda=recipe and recipe.ptx_cuda,
        )
        self.project.describe(inputs, subject)
        return inputs

    def record(self, cell, stage, verdict="passed", /, **fields):
        target = self.cells[cell].target.id
        blank = Attempt(inputs=self.inputs(cell), target=target, stage=stage, verdict=verdict)
        if stage == "build":
            fields["subject"] = next(reversed(self.judge.reach.subjects(blank.inputs)), None)
        return self.store.add(replace(blank, **fields))

    def build(self, cell, variant=0, *, rehearse=True):
        built, target = image((self.inputs(cell), variant)), self.cells[cell].target
        self.tag_store.image_labels[built.digest] = {
            "dev.knowngood.framework": target.framework,
            "dev.knowngood.workload": "ocrfix",
        }
        self.record(cell, "build", image=built)
        if target.cuda:
            self.record(cell, "inspection", image=built)
        if target.cuda and rehearse:
            self.train(cell, stage="rehearsal", gpu="cpu", driver=None)
        return built

    def train(self, cell, verdict="passed", stage="training", **fields):
        target, terms = self.cells[cell].target, self.judge.terms
        usual = {
            "cell": cell,
            "image": self.judge.image(self.inputs(cell)),
            "gpu": target.gpu,
            "driver": target.cuda and f"{self.cells[cell].driver or 535}.104.05",
            "criteria": terms.criteria,
            "limits": terms.limits,
            "cause": {"failed": "segfault", "inconclusive": "runner-error"}.get(verdict),
        }
        return self.record(cell, stage, verdict, **usual | fields)

    def standing(self, cell):
        return self.judge.standing(self.cells[cell], self.inputs(cell))

    def status(self, cell):
        return self.standing(cell).status

    def withdraw(self, image, reason="because"):
        return overrides.withdraw(self.project, image, reason, lambda: self.tag_store)

    def publisher(self, **flags):
        checkout = Checkout(self.folder, self.project.checkout.token)
        return Publisher(self.tag_store, self.store, self.judge, checkout, "ocrfix", **flags)

    def publish(self, **flags):
        inputs = {cell.target.id: self.inputs(name) for name, cell in self.cells.items()}
        for promotion in promotions(self.cells.values(), inputs, self.judge, self.project.plan):
            self.publisher(**flags).promote(promotion)
        self.publisher().restore()

    def release(self, cell):
        """Build, pass and publish; returns the digest."""
        built = self.build(cell)
        self.train(cell)
        self.publish()
        return built.digest

    def merge(self, other):
        for path in other.store.folder.glob("*/*"):
            self.store.receive(f"{path.parent.name}/{path.name}", path.read_bytes())
        self.store.reload()
