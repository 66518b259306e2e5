import base64
import json
from pathlib import Path

import pytest

from knowngood.results.github.actions import sign_in
from knowngood.results.github.event import Event
from knowngood.system.errors import InputError
from tests.support.actions import event, variables

HOME = "registry.example.org/lab"


@pytest.mark.parametrize(
    ("github", "kind", "registry"),
    [
        (event("push"), "release", HOME),
        (event("schedule"), "release", HOME),
        (event("workflow_dispatch"), "release", HOME),
        (event("workflow_dispatch", branch="Try/$(it)"), "trial", f"{HOME}/branch-try-it"),
        ({**event("push"), "ref": "refs/tags/main"}, "trial", f"{HOME}/branch-main"),
        (event("pull_request"), "trial", f"{HOME}/pr-7"),
        (event("pull_request", head="Stranger/Trainer"), "outsider", None),
        (event("pull_request", head=None), "outsider", None),
        ({**event("pull_request"), "actor": "dependabot[bot]"}, "outsider", None),
        (event("pull_request_target"), "outsider", None),
    ],
)
def test_only_the_default_branch_works_in_the_real_registry(github, kind, registry, tmp_path):
    env = variables(github, tmp_path)
    found = Event.read(env)
    assert (found.kind, found.workplace(found.home(HOME, env), env)) == (kind, registry)
    assert found.retest == (github["event_name"] == "schedule")


def test_with_no_registry_in_the_file_a_workflow_uses_githubs():
    env = {"GITHUB_REPOSITORY": "Lab/My_Trainer"}
    assert Event("release").home(None, env) == "ghcr.io/lab/my-trainer"
    assert Event("release").home(None, {**env, "KNOWNGOOD_REGISTRY": "none"}) is None
    assert Event("release").home(None, {}) is None


def test_trials_can_go_elsewhere_but_never_home():
    def workplace(given):
        return Event("trial", "pr-7").workplace(HOME, {"KNOWNGOOD_TRIAL_REGISTRY": given})

    assert (workplace("docker.io/trials"), workplace("none")) == ("docker.io/trials", None)
    with pytest.raises(InputError, match="must not be"):
        workplace(f"https://{HOME}/")


@pytest.fixture
def job(tmp_path, monkeypatch):
    (tmp_path / "own/contexts").mkdir(parents=True)
    (tmp_path / "own/config.json").write_text('{"currentContext": "x", "credsStore": "pass"}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "own"))
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    monkeypatch.setenv("GITHUB_ENV", str(tmp_path / "env"))
    monkeypatch.setenv("GITHUB_ACTOR", "someone")
    monkeypatch.setenv("GITHUB_TOKEN", "token")
    monkeypatch.setenv("REGISTRY_PASSWORD", "")
    return tmp_path


def test_githubs_token_goes_only_to_githubs_registry(job):
    assert not sign_in(HOME)
    assert not sign_in("ghcr.io.example.org/lab")
    assert sign_in("ghcr.io/lab")
    folder = Path((job / "env").read_text().splitlines()[1])
    auths = {"ghcr.io": {"auth": base64.b64encode(b"someone:token").decode()}}
    assert json.loads((folder / "config.json").read_text()) == {
        "currentContext": "x",
        "auths": auths,
    }
    assert (folder / "contexts").is_dir()
    assert "auths" not in (job / "own/config.json").read_text()
