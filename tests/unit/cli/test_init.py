"""`init` on small look-alikes of research repositories. The indexes are out of its reach."""

import json
import os
import subprocess

import pytest
import yaml

from knowngood import cli
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.images.lock import conda, pip
from knowngood.system.errors import HostError
from tests.support.recipes import write

TRAIN = "import torch\nfrom model import net\nopen('ran', 'w')\nloss.backward()\n"


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    def offline(*_):
        raise HostError("offline")

    monkeypatch.setattr(conda, "solve", offline)
    monkeypatch.setattr(pip, "solve", offline)
    monkeypatch.setattr("knowngood.cli.init.this_host", Host)
    folder = tmp_path / "My Tagger_v2"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def run(files, *arguments, day=None):
        write(folder, files)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00")
        who = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-ma"]) if day else ():
            subprocess.run(["git", *who, *step], env=os.environ | dates, capture_output=True)
        assert cli.invoke(["init", "--json", *arguments]) == 0
        out, run.said = capsys.readouterr()
        run.found, run.text = json.loads(out)["found"], (folder / "matrix.yaml").read_text()
        assert cli.invoke(["plan", "--json"]) == 0
        run.cells = {c["id"]: c["status"] for c in json.loads(capsys.readouterr().out)["cells"]}
        assert not (folder / "ran").exists()
        return yaml.load(run.text, yaml.BaseLoader)

    return run


def test_a_repository_with_no_dependency_file_is_read_by_its_imports(init):
    model = """
        "import nothing"
        import cv2, yaml as y
        from sklearn.metrics import (f1_score,
            recall_score)
        import labtools
        try:
            import wandb
        except ImportError:
            print "Python 2"
    """
    files = {"train.py": TRAIN, "model.py": model, "plots.py": "import seaborn"}
    matrix = init(files, day="2021-06-01")
    assert init.found == {
        "framework": "torch",
        "release": "1.8.1",
        "python": "3.8",
        "requirements": None,
        "as_of": "2021-06-01",
        "command": "python train.py",
    }
    assert matrix["image"] == "my-tagger-v2"
    assert matrix["workload"]["pip"] == ["opencv-python-headless", "pyyaml", "scikit-learn"]
    assert "only you can name: labtools" in init.text
    assert "# imported at train.py:1" in init.text


def test_the_files_give_the_release_python_and_cuda(init):
    environment = "dependencies: [python=3.10.4, pytorch=2.1.2, pytorch-cuda=11.8]"
    matrix = init({"train.py": TRAIN, "environment.yml": environment}, "--gpu", "RTX 3090")
    assert [block["python"] for block in matrix["matrix"]] == ["3.10", "3.10"]
    assert init.cells == {"torch-cpu": "pending", "torch-cuda11.8-sm86": "pending"}


def test_a_gpu_that_the_pinned_release_lacks_is_offered_the_nearest(init):
    files = {"train.py": TRAIN, "requirements.txt": "torch==1.12.1"}
    matrix = init(files, "--gpu", "RTX 5090", "--gpu", "V100")
    assert "1.12.1 cannot run on sm120. 2.7.0 is the nearest" in init.said
    assert [block["framework"][7:] for block in matrix["matrix"]] == ["1.12.1", "2.7.0", "1.12.1"]
    assert set(init.cells.values()) == {"pending"}


def test_this_machines_driver_limits_the_cuda_version(init, monkeypatch):
    host = Host("470.82.01", (Gpu(0, "NVIDIA A100", "sm80"),))
    monkeypatch.setattr("knowngood.cli.init.this_host", lambda: host)
    init({"train.py": TRAIN, "requirements.txt": "torch==2.5.1"})
    assert list(init.cells) == ["torch-cpu", "torch-cuda11.8-sm80"]


@pytest.mark.parametrize(
    ("files", "release"),
    [
        ({"main.py": "import tensorflow as tf\nx = tf.placeholder('f')"}, "1.15.5"),
        ({"main.py": "import tensorflow", "requirements.txt": "tensorflow-gpu==1.12"}, "1.15.5"),
        ({"train.py": TRAIN, "requirements.txt": "torch==0.4.1"}, "1.4.0"),
        ({"train.py": TRAIN, "requirements.txt": "torch\ntorchvision==0.10.1"}, "1.9.1"),
        ({"train.py": "import flax", "requirements.txt": "jax<0.5"}, "0.4.38"),
    ],
)
def test_the_release(init, files, release):
    init(files)
    assert init.found["release"] == release


def test_compiling_extensions_downloads_and_the_readmes_command(init):
    files = {
        "tools/train.py": "import torch, lab\ntorch.compile(Net.from_pretrained('x')).backward()",
        "lab/__init__.py": "import ops",
        "ops/setup.py": "setup(ext_modules=[CUDAExtension('ops', [])])",
        "README.md": "python tools/train.py --data <DIR>\n\n    python tools/train.py \\\n  -n '1'",
    }
    workload = init(files)["workload"]
    assert workload == {
        "compiler": "true",
        "build": ["pip install -e ./ops"],
        "env": {"PYTHONPATH": "/workload"},
        "command": "python tools/train.py -n '1'",
    }
    assert "# fetch: COMMAND  # tools/train.py:2" in init.text


def test_a_command_is_kept_as_typed(init):
    command = "cd lab && python run.py --tag '#1: a' # now"
    matrix = init({"lab/run.py": "import jax", "train.py": TRAIN}, "--command", command)
    assert (matrix["workload"]["command"], init.found["framework"]) == (command, "jax")


def test_the_sample_is_still_on_offer(init):
    assert init({"train.py": TRAIN}, "--sample")["image"] == "ocrfix"
