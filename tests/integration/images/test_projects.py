"""Small look-alikes of the ways in which research code is kept, from their files to a verdict."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.labs import Lab

PROJECTS = Path(__file__).with_name("projects")
heavy = pytest.mark.heavy


@pytest.fixture
def copy(engine, tmp_path):
    def make(name):
        lab = Lab(tmp_path)
        shutil.rmtree(tmp_path / "code")
        shutil.copytree(PROJECTS / name, tmp_path, dirs_exist_ok=True)
        text = (tmp_path / "matrix.yaml").read_text()
        lab.write("matrix.yaml", text.replace(f"image: {name}", f"image: {lab.image}"))
        made.append(lab)
        return lab

    made = []
    yield make
    for lab in made:
        lab.forget(engine)


def verdicts(lab):
    attempts = (json.loads(path.read_bytes()) for path in lab.evidence())
    return {each["stage"]: each["verdict"] for each in attempts if "stage" in each}


@pytest.mark.parametrize(
    "name", ["old", pytest.param("graph", marks=heavy), pytest.param("vision", marks=heavy)]
)
def test_it_trains_on_the_cpu(copy, name):
    assert copy(name).run("run").cell["status"] == "passed"


@heavy
@pytest.mark.parametrize("name", ["jax", "keras", "extension"])
def test_it_builds_for_cuda_and_is_rehearsed(copy, name):
    lab = copy(name)
    cell = lab.run("run").cell
    assert cell["status"] in ("passed", "untested")
    assert verdicts(lab)["inspection"] == verdicts(lab)["rehearsal"] == "passed"
    if name == "extension":
        built = ["find", "/opt/knowngood/built", "-name", "*twice*", "-exec", "cat", "{}", "+"]
        start = ["docker", "run", "--rm", "--network=none", f"--entrypoint={built[0]}"]
        (lab.folder / "twice.so").write_bytes(
            subprocess.check_output([*start, cell["digest"], *built[1:]])
        )
        (library,) = lab.run("inspect", "twice.so").document["files"]
        assert library["sass"] == ["sm86"]
