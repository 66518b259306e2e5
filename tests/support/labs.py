"""A small project as a lab would have it, driven through the real command line."""

import json
import os
import secrets
import subprocess
import sys
from dataclasses import dataclass

from tests.support import engines

HEALTHY = 'print("loss 2.0"); open("model", "w").write("weights"); print("epoch done")\n'
# A workload's keys, and Python that fails unless what they fetched has reached the runner.
FETCH = {"fetch": "mkdir -p ~/.cache/hub && echo weights >~/.cache/hub/model"}
FETCHED = (
    "import pathlib; hub = pathlib.Path.home() / '.cache/hub'; (hub / 'lock').touch()\n"
    "assert (hub / 'model').read_text() == 'weights\\n'\n"
)
SEGFAULT = "import ctypes; ctypes.string_at(0)\n"
WORKLOAD = {
    "path": "code",
    "command": "python train.py",
    "epoch_done": "epoch done",
    "loss": r"loss (\S+)",
    "outputs": "model",
}


@dataclass(frozen=True)
class Result:
    document: dict
    stderr: str

    @property
    def cells(self):
        assert "cells" in self.document, self.stderr
        return {cell["id"]: cell for cell in self.document["cells"]}

    @property
    def cell(self):
        (only,) = self.cells.values()
        return only


class Lab:
    patience = 900  # seconds, after which a command is taken to hang

    def __init__(self, folder, code=HEALTHY, env=(), **settings):
        self.folder = folder
        self.env = dict(env)
        self.settings = {
            "image": f"lab-{secrets.token_hex(4)}",
            "matrix": {"framework": "python", "gpu": "cpu"},
            "workload": WORKLOAD,
            "gate": {"grace": "1s"},
        }
        self.write("code/train.py", code)
        self.configure(**settings)

    @property
    def image(self):
        return self.settings["image"]

    @property
    def repository(self):
        return "/".join(filter(None, [self.settings.get("registry"), self.image]))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, **settings):
        self.settings |= settings
        self.write("matrix.yaml", json.dumps(self.settings, indent=1))

    def add_framework(self, name, dockerfile):
        self.write(f"layers/{name}/layer.yaml", "version: 1\nframework: true\nfrom: python\n")
        self.write(f"layers/{name}/Dockerfile", dockerfile)

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "knowngood", *map(str, arguments), "--json"],
            cwd=self.folder,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, code=0):
        return finish(self.start(*arguments), code, self.patience)

    def forget(self, engine):
        """Remove the project's images from an engine that outlives the tests."""
        if engines.is_throwaway(engine):
            return
        for image in engine.list_images():
            for name in (*(image["RepoTags"] or ()), *(image["RepoDigests"] or ())):
                if self.image in name:
                    engine.untag(name)

    def evidence(self, pattern=""):
        files = self.folder.glob(".knowngood/evidence/*/*.json")
        return sorted(file for file in files if pattern in file.name)


class PlannedLab(Lab):
    """What it does is chosen by mounted data, so that one image serves many tests."""

    TRAIN = (
        "import os, runpy\n"
        "if os.path.exists('/plan/run.py'): runpy.run_path('/plan/run.py')\n"
        "print('epoch 1 done')\n"
    )

    def plan(self, plan=None, train=TRAIN, workload=(), **settings):
        """Start afresh. `plan` is Python that runs before the epoch ends."""
        self.write("code/train.py", train)
        usual = {"path": "code", "command": "python train.py", "epoch_done": "epoch 1 done"}
        if plan is not None:
            self.write("plan/run.py", plan)
            usual["data"] = ["plan:/plan"]
        self.settings = {
            "image": self.image,
            "matrix": {"framework": "python", "gpu": "cpu"},
            "gate": {"timeout": "3m", "grace": "1s", "memory": "256M"},
        }
        self.configure(workload=usual | dict(workload), **settings)
        return self


def finish(process, code=0, patience=900):
    """The result of a command that must exit with `code`."""
    stdout, stderr = process.communicate(timeout=patience)
    assert process.returncode == code, stderr
    return Result(json.loads(stdout or "{}"), stderr)


def read_until(process, text):
    said = []
    for line in process.stderr:
        if text in line:
            return
        said.append(line)
    raise AssertionError(f"It ended without saying {text!r}:\n{''.join(said)}")
