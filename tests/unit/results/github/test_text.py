import json
from importlib import metadata
from types import SimpleNamespace

import pytest
import yaml

from knowngood.results import github
from knowngood.results.github.text import installed_from
from knowngood.system.errors import InputError
from tests.support import ROOT


def test_this_repositorys_workflow_is_the_one_that_init_writes():
    matrix = ROOT / "matrix.yaml"
    assert github.workflow_path(matrix).read_text() == github.workflow(matrix, source=".")


def test_paths_stay_text_and_each_matrix_has_its_own_workflow(tmp_path):
    (tmp_path / ".git").mkdir()
    name = """gpu/it's "$(x)": #1.yaml"""
    assert yaml.safe_load(github.workflow(tmp_path / name))["env"]["MATRIX"] == name
    path = github.workflow_path(tmp_path / name)
    assert path == tmp_path / ".github/workflows/knowngood-gpu-it-s-x-1.yml"
    with pytest.raises(InputError, match="cannot hold"):
        github.workflow(tmp_path / "${{ secrets.X }}.yaml")


def test_each_job_has_the_least_that_it_needs_and_no_script_holds_an_expression(tmp_path):
    workflow = yaml.safe_load(github.workflow(tmp_path / "matrix.yaml"))
    writes = {
        name: sorted(key for key, level in job["permissions"].items() if level == "write")
        for name, job in workflow["jobs"].items()
    }
    pushers = dict.fromkeys(("build", "test", "results"), ("packages",))
    assert {name: tuple(keys) for name, keys in writes.items()} == {
        "plan": (),
        **pushers,
        "deploy": ("id-token", "pages"),
    }
    assert workflow["permissions"] == {}
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert not any("${{" in step.get("run", "") for step in steps)
    assert [step["name"] for step in steps if "COSIGN_KEY" in str(step)] == ["Publish what passed"]


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (None, ""),
        ({"url": "file:///home/me/knowngood", "dir_info": {}}, ""),
        ({"url": "file:///srv/k", "vcs_info": {"vcs": "git", "commit_id": "abc"}}, ""),
        (
            {"url": "https://me:pw@example.org/k", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+https://example.org/k@abc",
        ),
        ({"url": "https://example.org/k.whl"}, "https://example.org/k.whl"),
        ({"url": "https://example.org/k.whl?token=1"}, ""),
    ],
)
def test_jobs_install_this_very_knowngood_or_ask_where_it_is(origin, source, monkeypatch):
    found = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda name: found)
    assert installed_from() == source
    assert ("KNOWNGOOD_SOURCE" in github.advice()) == (not source)
