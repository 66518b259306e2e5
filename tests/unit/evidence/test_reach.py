"""What lifts a failure or a withdrawal, and what does not, in real folders."""

import json
import subprocess
import sys

import pytest

from tests.support.recipes import write
from tests.support.results import Checkout

CELL = "torch-cpu"
WORKLOAD = {"command": "python train.py", "epoch_done": "done", "outputs": "model.txt"}
FILES = {
    "train.py": "import util\nopen('vocab.txt'), open('model.txt', 'w')",
    "util.py": "",
    "vocab.txt": "a",
    "predict.py": "",
    "scratch.py": "",
    "notes.txt": "",
    "README.md": "",
}


class Lab(Checkout):
    def __init__(self, folder, **workload):
        super().__init__(folder, {"framework": "torch", "gpu": "cpu"}, workload=WORKLOAD | workload)
        self.change(FILES)

    def change(self, files):
        """None removes a file."""
        for name, text in files.items():
            (self.folder / name).unlink() if text is None else write(self.folder, {name: text})
        self.configure(self.text)

    def set(self, section, **values):
        matrix = json.loads(self.text)
        self.text = json.dumps(matrix | {section: matrix.get(section, {}) | values})
        self.configure(self.text)

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.folder, check=True, capture_output=True)
        self.configure(self.text)

    def fail(self, **fields):
        self.build(CELL)
        return self.train(CELL, "failed", **fields)

    def cell(self):
        return self.run("status", "--json").json["cells"][0]

    def shell(self, line):
        command = line.replace("knowngood", f"{sys.executable} -m knowngood")
        return subprocess.run(command, shell=True, cwd=self.folder, capture_output=True).returncode


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "lab")


@pytest.fixture(params=["failure", "withdrawal"])
def blocked(request, lab):
    if request.param == "failure":
        lab.fail()
    else:
        lab.release(CELL)
        lab.withdraw(CELL)
    return lab


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"train.py": "mended"}, "pending"),
        ({"util.py": None}, "pending"),
        ({"vocab.txt": "b"}, "pending"),
        ({"predict.py": "mended"}, "pending"),
        ({"new.py": "", "plots/a.png": "", "model.txt": "trained by hand"}, "failed"),
        ({"notes.txt": "more", "README.md": "more", "scratch.py": None}, "failed"),
    ],
)
def test_only_a_file_that_can_matter_lifts_it(blocked, files, status):
    blocked.change(files)
    assert blocked.status(CELL) == status


def test_a_new_file_counts_once_git_tracks_it(blocked):
    blocked.git("init")
    blocked.git("add", *FILES)
    blocked.change({"settings.dat": "", "README.md": "more"})
    assert "settings.dat. A new file counts once git tracks it" in blocked.standing(CELL).reason
    blocked.git("add", "settings.dat")
    assert blocked.status(CELL) == "pending"


@pytest.mark.parametrize(
    ("section", "values", "status"),
    [
        ("workload", {"command": "python train.py --lr 0.1"}, "pending"),
        ("workload", {"env": {"A": "1"}}, "pending"),
        ("workload", {"epoch_done": "finished"}, "failed"),
        ("matrix", {"name": "renamed"}, "failed"),
    ],
)
def test_only_a_setting_that_can_matter_lifts_it(blocked, section, values, status):
    blocked.set(section, **values)
    assert blocked.cell()["status"] == status


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("ModuleNotFoundError: No module named 'lib.helper'", "lib/helper.py"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'words.bin'", "words.bin"),
    ],
)
def test_a_file_that_the_failure_asked_for_lifts_it(lab, line, name):
    lab.fail(lines=(line,))
    lab.change({"words.bin.bak": ""})
    assert lab.status(CELL) == "failed"
    lab.change({name: ""})
    assert lab.status(CELL) == "pending"


def test_removing_an_old_result_lifts_a_failure(lab):
    lab.change({"model.txt": "old"})
    lab.fail()
    lab.change({"model.txt": None})
    assert lab.status(CELL) == "pending"


def test_without_its_list_of_files_a_record_blocks_until_it_is_outgrown(lab):
    failure = lab.fail()
    for path in lab.store.folder.glob("documents/*"):
        path.write_text("{}")
    lab.change({"train.py": "mended"})
    assert f"dismiss {failure.id} --changed" in lab.cell()["reason"]
    assert lab.run("dismiss", failure.id, "--changed", "--reason", "mended").code == 0
    assert lab.cell()["status"] == "pending"


def test_a_record_that_can_tell_is_not_outgrown_by_a_persons_word(lab):
    said = lab.run("dismiss", lab.fail().id, "--changed", "--reason", "trust me")
    assert (said.code, lab.cell()["status"]) == (2, "failed")


def test_our_own_output_beside_the_code_changes_nothing(lab):
    lab.release(CELL)
    second = {"image": "two", "matrix": {"framework": "torch", "gpu": "cpu"}}
    lab.change({"nohup.out": "", "gpu.yaml": json.dumps(second, indent=1)})
    for line in (
        "knowngood status --strict --json > status.json",
        "knowngood lock --bootstrap-base -f gpu.yaml && knowngood status --strict > report.txt",
        "knowngood status 2>&1 | tee piped.txt | grep -q '1 passed'",
    ):
        assert lab.shell(line) == 0, line
    assert lab.cell()["status"] == "passed"


def test_a_waiting_cell_says_what_changed(lab):
    lab.release(CELL)
    lab.set("gate", grace="1m")
    assert lab.cell()["changed"] == ["gate.grace"]
    lab.set("gate", grace="1s")
    assert lab.cell()["status"] == "passed"
    lab.set("workload", epoch_done="finished")
    assert lab.cell()["changed"] == ["epoch_done"]
    lab.set("workload", epoch_done="done", env={"A": "1"})
    lab.change({"util.py": "x", "vocab.txt": None})
    assert lab.cell()["reason"].endswith("Changed: env, util.py, vocab.txt (removed).")


def test_a_failure_after_a_pass_names_the_last_good_image_and_the_package_that_moved(lab):
    good = lab.release(CELL)
    packages = lab.store.documents.get(lab.project.subject(lab.cells[CELL]).packages)
    old = packages["conda:numpy"].split()[0]
    lab.change(
        {
            "matrix.lock": (lab.folder / "matrix.lock")
            .read_text()
            .replace(f"/numpy-{old}-", "/numpy-9.0-")
        }
    )
    lab.fail()
    cell = lab.cell()
    assert (cell["last_good"]["digest"], cell["changed"]) == (good, [f"numpy {old} -> 9.0"])
    assert f"knowngood bisect {CELL}" in lab.run("status").out


def test_a_failure_counts_for_the_data_that_it_ran_on(tmp_path):
    write(tmp_path / "lab", {"corpus/a": "", "corpus/b": ""})
    lab = Lab(tmp_path / "lab", data="corpus")
    lab.release(CELL)
    lab.change({"corpus/b": None})
    lab.train(CELL, "failed")
    assert (lab.status(CELL), lab.project.known_good().images) == ("failed", ())
    lab.change({"corpus/b": ""})
    assert (lab.status(CELL), len(lab.project.known_good().images)) == ("passed", 1)


def test_other_data_does_not_clear_a_published_image_until_it_passes_there(tmp_path):
    write(tmp_path / "lab", {"corpus/a": ""})
    lab = Lab(tmp_path / "lab", data="corpus")
    lab.release(CELL)
    lab.train(CELL, "failed")
    lab.change({"corpus/a": "other"})
    assert (lab.status(CELL), lab.project.known_good().images) == ("pending", ())
    lab.train(CELL)
    assert len(lab.project.known_good().images) == 1


@pytest.mark.parametrize(
    ("unmatched", "pattern", "status"),
    [
        (("epoch_done",), "Epoch 1 finished", "pending"),
        (("epoch_done",), "Epoch 1 over", "failed"),
        (("epoch_done",), "never matched", "failed"),
        ((), "Epoch 1 finished", "failed"),
    ],
)
def test_a_corrected_pattern_must_match_the_saved_log(lab, unmatched, pattern, status):
    lab.fail(unmatched=unmatched, log="Epoch 1 finished\nknowngood: done never matched")
    assert lab.status(CELL) == "failed"
    lab.set("workload", epoch_done=pattern)
    assert lab.status(CELL) == status
