"""Small look-alikes of the ways in which research code is kept, from their files to a verdict."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.labs import Lab
from tests.support.serving import serving

PROJECTS = Path(__file__).with_name("projects")
heavy = pytest.mark.heavy


@pytest.fixture
def copy(engine, tmp_path):
    def make(name):
        lab = Lab(tmp_path)
        lab.patience = 7200  # a CUDA image takes gigabytes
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
@pytest.mark.parametrize("name", ["jax", "keras"])
def test_it_builds_for_cuda_and_is_rehearsed(copy, name):
    lab = copy(name)
    assert lab.run("run").cell["status"] in ("passed", "untested")
    assert verdicts(lab)["inspection"] == verdicts(lab)["rehearsal"] == "passed"


@heavy
@pytest.mark.parametrize("name", ["build", "requirement", "cuda-11"])
def test_a_cuda_extension_is_compiled_for_the_cells_gpu(copy, name, tmp_path_factory):
    """By the project's own `build`, or as a source package whose setup.py imports torch."""
    lab, served = copy("extension"), tmp_path_factory.mktemp("served")
    shutil.make_archive(served / "twice-1", "gztar", PROJECTS, "extension")
    with serving(served) as address:
        text = (lab.folder / "matrix.yaml").read_text()
        if name == "requirement":
            text = text.replace("  build: pip install .\n", "")
            text = text.replace("pip: torchvision", f"pip: [torchvision, {address}/twice-1.tar.gz]")
        elif name == "cuda-11":
            text = text.replace("2.9.1, cuda: 12.8", "1.13.1, cuda: 11.7")
        lab.write("matrix.yaml", text)
        image = lab.run("run").cell["digest"]
    assert verdicts(lab)["inspection"] == verdicts(lab)["rehearsal"] == "passed"
    start = ["docker", "run", "--rm", "--network=none", "--entrypoint=sh", image, "-c"]
    library = subprocess.check_output([*start, "cat /opt/knowngood/built/opt-env-*twice*"])
    (lab.folder / "twice.so").write_bytes(library)
    assert lab.run("inspect", "twice.so").document["files"][0]["sass"] == ["sm86"]
