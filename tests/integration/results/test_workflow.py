"""The workflow that `init --github` writes, run step by step against a registry with a password."""

import json
import os
import subprocess

import pytest

from knowngood.system.registry.repository import Repository
from tests.support import ROOT, actions, tools
from tests.support import registry as registries
from tests.support.labs import PlannedLab

# The images hold the same code, so it goes by their framework.
TRAIN = """\
import os
assert os.environ["KNOWNGOOD_FRAMEWORK"] != "broken"
print("epoch 1 done")
"""
LAYER = "version: 1\nframework: true\nfrom: interpreter\npython: '3.11'\n"
LOGIN = {
    "vars": {"REGISTRY_USERNAME": registries.USER},
    "secrets": {"REGISTRY_PASSWORD": registries.PASSWORD},
}


def commit(lab):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["add", "--all"], [*who, "commit", "--quiet", "--message=Change"]):
        subprocess.run(["git", *command], cwd=lab.folder, check=True)


@pytest.fixture
def lab(tmp_path):
    lab = PlannedLab(tmp_path / "repository").plan(train=TRAIN)
    subprocess.run(["git", "init", "--quiet", lab.folder], check=True)
    lab.run("init", "--github")
    return lab


def test_actionlint_accepts_our_workflows_and_a_projects(lab):
    programs = tools.conda("actionlint", "actionlint", "shellcheck")
    env = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    files = [*ROOT.glob(".github/workflows/*"), *lab.folder.glob(".github/workflows/*")]
    script = ROOT / "src/knowngood/gate/runners/apptainer/job.sh"
    for command in (["actionlint", *files], ["shellcheck", script]):
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert len(files) >= 3


@pytest.fixture
def private_registry(engine, base_image, lab):
    with registries.serve(password=True) as running:
        yield running
    lab.forget(engine)


def test_history_and_a_withdrawal_survive_and_a_pull_request_changes_nothing(
    lab, private_registry, tmp_path, monkeypatch
):
    def run(name, github, settings=LOGIN):
        commit(lab)
        return actions.Run(lab.folder, tmp_path / name, github, settings).start()

    def tags():
        with monkeypatch.context() as patch:
            patch.setenv("DOCKER_CONFIG", lab.env["DOCKER_CONFIG"])
            published = Repository(f"{private_registry.address}/{lab.image}")
            return {tag: published.digest(tag) for tag in published.tags()}

    lab.env["DOCKER_CONFIG"] = str(private_registry.login(tmp_path / "login"))
    for name in ("broken", "doomed"):
        lab.write(f"layers/{name}/layer.yaml", LAYER)
    matrix = {
        "registry": private_registry.address,
        "matrix": {"framework": ["python", "broken", "doomed"], "gpu": "cpu"},
        "runners": {"box": {"type": "github", "gpu": "cpu", "labels": ["self-hosted", "box"]}},
    }
    lab.plan(train=TRAIN, **matrix)

    # No lock is committed, and one cell fails. The others are published all the same.
    first = run("first", actions.event("push"))
    expected = {"plan": "success", "build": "success", "test": "failure", "results": "failure"}
    assert first.results == {**expected, "deploy": "success"}, first.log
    assert first.labels["test-1"] == "['self-hosted', 'box']"
    assert {tag for tag in tags() if tag.endswith("cpu")} == {"cpu", "python-cpu", "doomed-cpu"}
    assert "broken-cpu" in (first.folder / "results/summary.md").read_text()
    assert registries.PASSWORD not in first.log

    doomed = tags()["doomed-cpu"]
    lab.run("withdraw", doomed, "--reason", "It leaks a licence key.")
    before = tags()
    assert "doomed-cpu" not in before

    # The very image that is published fails here, under the pull request's mistaken criteria.
    lab.plan(train=TRAIN, **matrix, workload={"epoch_done": "never printed"})
    trial = run("trial", actions.event("pull_request"))
    assert trial.results == {**expected, "deploy": "skipped"}, trial.log
    assert "python-cpu: training failed" in trial.log
    assert tags() == before

    lab.plan(train=TRAIN, **matrix)
    again = run("again", actions.event("push"))
    assert (again.results["build"], again.results["test"]) == ("skipped", "skipped"), again.log
    assert tags() == before
    listed = json.loads((again.artifact("pages-1") / "known-good.json").read_text())
    assert [image["digest"] for image in listed["images"]] == [before["python-cpu"]]
    assert [entry["digest"] for entry in listed["revoked"]] == [doomed]
    assert "workload-error" in (again.artifact("report") / "junit.xml").read_text()

    lab.plan(train=TRAIN, **{**matrix, "matrix": {"framework": "python", "gpu": "cpu"}})
    fork = run("fork", actions.event("pull_request", head="Stranger/Trainer"), settings={})
    assert (fork.results["test"], fork.results["results"]) == ("skipped", "success"), fork.log
    assert "python-cpu: training passed" in fork.log
    assert not any("box" in labels for labels in fork.labels.values())
    assert tags() == before
