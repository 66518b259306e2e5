"""`knowngood run` on a real engine and real registries."""

import shlex
import shutil
import subprocess

import pytest

from knowngood.system.registry.repository import Repository
from tests.support import registry as registries
from tests.support.labs import HEALTHY, SEGFAULT, WORKLOAD, Lab

pytestmark = pytest.mark.usefixtures("engine")


def registry_tags(lab):
    repository = Repository(lab.repository)
    return {tag: repository.digest(tag) for tag in repository.tags()}


def test_only_what_trains_is_published_and_a_failing_rebuild_moves_nothing(tmp_path, registry):
    lab = Lab(
        tmp_path / "lab",
        f"import os\nif os.environ.get('CRASH'): {SEGFAULT}{HEALTHY}",
        registry=registry,
        matrix={"framework": ["python", "unbuildable", "crashing"], "gpu": "cpu"},
        include={"framework": "python", "cuda": "11.8", "gpu": "sm35"},
    )
    lab.add_framework("unbuildable", "RUN echo no such compiler && false\n")
    lab.add_framework("crashing", "ENV CRASH=1\n")
    first = lab.run("run", code=1)
    assert {name: (cell["status"], cell["cause"]) for name, cell in first.cells.items()} == {
        "python-cpu": ("passed", None),
        "unbuildable-cpu": ("failed", "build-error"),
        "crashing-cpu": ("failed", "segfault"),
        "python-cuda11.8-sm35": ("untested", None),
    }
    digest = first.cells["python-cpu"]["digest"]
    published = dict.fromkeys(["cpu", "python-cpu", f"python-cpu-{digest[7:19]}"], digest)
    assert registry_tags(lab) == published
    assert [tag for cell in first.cells.values() for tag in cell["tags"]] == [
        f"{lab.repository}:{tag}" for tag in published
    ]
    assert "no such compiler" in first.stderr

    replay = shlex.split(first.cells["crashing-cpu"]["attempt"]["replay"])
    assert '"segfault"' in subprocess.run(replay, capture_output=True, text=True).stdout

    evidence = lab.evidence()
    assert lab.run("run", code=1).cells == first.cells
    assert lab.evidence() == evidence

    # An empty folder, as in CI, learns it all from the registry.
    shutil.rmtree(lab.folder / ".knowngood")
    assert lab.run("run", code=1).cells == first.cells
    assert lab.evidence() == evidence

    lab.write("code/train.py", SEGFAULT)
    broken = lab.run("run", "python-cpu", code=1)
    assert (broken.cell["status"], broken.cell["tags"]) == ("failed", [])
    assert broken.cell["published"]["digest"] == digest
    assert registry_tags(lab) == published


def test_a_refused_push_is_an_error_and_the_users_credentials_are_used(tmp_path):
    with registries.serve(read_only=True) as closed:
        lab = Lab(tmp_path / "lab", registry=closed.address)
        refused = lab.run("run", code=3)
        assert (refused.cell["cause"], refused.cell["tags"]) == ("push-refused", [])

    with registries.serve(password=True) as guarded:
        lab.configure(registry=guarded.address)
        anonymous = lab.run("run", code=3)
        assert "docker login" in anonymous.stderr
        lab.env["DOCKER_CONFIG"] = str(guarded.login(tmp_path / "docker"))
        result = lab.run("run")
    assert len(result.cell["tags"]) == 3
    assert len(lab.evidence("build")) == 1
    kept = [path.read_bytes() for path in lab.folder.rglob("*") if path.is_file()]
    assert registries.PASSWORD.encode() not in b"".join([*kept, result.stderr.encode()])


def test_a_life_in_the_local_engine(tmp_path, engine, registry):
    lab = Lab(tmp_path / "lab")
    lab.env["KNOWNGOOD_HOME"] = str(tmp_path / "home")
    local = lab.repository
    assert lab.run("build").cell["status"] == "pending"
    assert lab.run("publish").cell["tags"] == []
    old = lab.run("test").cell["digest"]
    assert engine.tags(local) == {}
    assert lab.run("publish").cell["tags"][0] == f"{local}:cpu"
    stale = Lab(tmp_path / "stale")
    shutil.copytree(lab.folder, stale.folder, dirs_exist_ok=True)
    stale.env = lab.env

    lab.write("code/train.py", SEGFAULT)
    bad = lab.run("build").cell["digest"]
    lab.write("code/train.py", f"{HEALTHY}# edited\n")
    new = lab.run("run").cell["digest"]
    assert "--rollback" in stale.run("run").stderr
    assert engine.tags(local)["cpu"] == new != old

    pruned = lab.run("prune", "--keep-caches")
    assert len(pruned.document["candidates"]) == 1
    assert [bool(engine.image(each)) for each in (old, bad, new)] == [True, False, True]

    lab.run("withdraw", "python-cpu", "--reason", "wrong results")
    again = lab.run("run", "--retest", code=1)
    assert again.cell["cause"] == "withdrawn"
    assert engine.tags(local)["cpu"] == engine.tags(local)["python-cpu"] == old

    # The pass follows the image into a registry, with no second training.
    lab.write("code/train.py", HEALTHY)
    lab.configure(registry=registry)
    trainings = lab.evidence("training")
    moved = lab.run("run").cell
    assert (moved["status"], moved["identity"]) == ("passed", "manifest")
    assert lab.evidence("training") == trainings
    lab.run("withdraw", moved["digest"], "--reason", "retired")
    assert "cpu" not in registry_tags(lab)


def test_retrying_until_green_publishes_nothing(tmp_path, engine):
    """It crashes while a file beside the data exists; the data's version hides that."""
    data = {"source": "corpus", "target": "corpus", "version": "1"}
    code = f"import os\nif os.path.exists('corpus/unlucky'): {SEGFAULT}{HEALTHY}"
    lab = Lab(tmp_path, code, workload=WORKLOAD | {"data": data})
    lab.write("corpus/unlucky", "")
    failure = lab.run("run", code=1).cell["attempt"]["id"]
    (tmp_path / "corpus/unlucky").unlink()
    lab.configure(gate={"repeat": 2, "timeout": "1h"})
    retried = lab.run("run", "--retest", "--rebuild", code=1)
    assert retried.cell["status"] == "flaky"
    assert len(lab.evidence("training-passed")) == 2
    assert engine.tags(lab.repository) == {}
    lab.run("dismiss", failure, "--reason", "the node had bad memory")
    assert len(lab.run("publish").cell["tags"]) == 3


def test_a_requirement_that_cannot_be_locked_fails_its_cell(tmp_path):
    lab = Lab(tmp_path, workload=WORKLOAD | {"requirements": "requirements.txt"})
    lab.write("code/requirements.txt", "six==0.0.0.1\n")
    result = lab.run("run", code=1)
    assert result.cell["status"] == "failed"
    assert "six" in result.stderr
    assert lab.run("status", code=1).cell["status"] == "failed"


def test_verify_names_the_files_that_differ(tmp_path):
    lab = Lab(tmp_path, matrix={"framework": "random", "gpu": "cpu"})
    lab.add_framework("random", "RUN head -c 8 /dev/urandom > /opt/noise\n")
    lab.run("verify", "random-cpu", code=2)
    lab.run("build")
    result = lab.run("verify", "random-cpu", code=1)
    assert [name.strip("/") for name in result.cell["differences"]] == ["opt/noise"]
