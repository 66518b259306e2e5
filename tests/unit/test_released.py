"""What release c80abac stored and printed (tests/released) opens whole and keeps its meaning."""

import json
import shutil

import pytest

from knowngood import cli, resources
from knowngood.evidence.store import Store
from knowngood.results import known_good
from ocrfix import store as models
from tests.support import ROOT

RELEASE = ROOT / "tests/released/c80abac"
RECORDED = json.loads((RELEASE / "folder/commands.json").read_text())


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copytree(RELEASE / "project", tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASE / "folder/evidence", tmp_path / ".knowngood/evidence")
    (tmp_path / ".knowngood/bootstrap-base").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")

    def invoke(*arguments):
        code = cli.invoke([*map(str, arguments), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return invoke


def lacking(old, new, path=""):
    """The keys of a released document that a new one has lost."""
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}.{key}" for key in old if key not in new]
        return lost + [x for k in old if k in new for x in lacking(old[k], new[k], f"{path}.{k}")]
    if isinstance(old, list) and isinstance(new, list):
        return [x for a, b in zip(old, new, strict=False) for x in lacking(a, b, f"{path}[]")]
    return []


@pytest.mark.parametrize("name", ["status", "plan", "lock", "render", "pin", "check"])
def test_commands_keep_their_exit_codes_and_keys(run, name):
    code, document = run(*RECORDED[name]["arguments"])
    assert (code, lacking(RECORDED[name]["output"], document)) == (RECORDED[name]["exit_code"], [])


def test_the_lock_still_covers_the_matrix(run):
    code, document = run("lock", "--locked")
    assert (code, document["changed"]) == (0, False)


def test_what_was_published_is_still_pinned(run):
    assert run("pin")[1]["pins"][0].items() >= RECORDED["pin"]["output"]["pins"][0].items()
    assert [pin["cell"] for pin in run("pin")[1]["pins"]] == ["python-cpu", "unlucky-cpu"]


def test_a_failure_and_a_withdrawal_still_block_and_a_dismissal_still_excuses(run):
    cells = {cell["id"]: cell for cell in run("status")[1]["cells"]}
    before = {cell["id"]: cell for cell in RECORDED["status"]["output"]["cells"]}
    for name in ("retired-cpu", "crashing-cpu"):
        assert (cells[name]["status"], cells[name]["cause"]) == ("failed", before[name]["cause"])
    assert cells["unlucky-cpu"]["status"] == "pending"


def test_every_record_opens():
    store = Store(RELEASE / "folder/evidence")
    assert not store.damaged
    assert len(store.ledger.by_id) == len(list(store.folder.rglob("*.json")))


def test_render_writes_where_it_did_with_the_users_own_layer(run, tmp_path):
    assert run("render")[0] == 0
    own = (RELEASE / "project/layers/retired/Dockerfile").read_text().strip()
    assert own in (tmp_path / "images/cells/retired-cpu/Dockerfile").read_text()
    assert (resources.LAYERS / "torch/layer.yaml").is_file()


@pytest.mark.parametrize("place", ["folder", "registry"])
def test_known_good_json_opens_whole_and_picks_the_same_image(run, place):
    path = RELEASE / place / "known-good.json"
    assert lacking(json.loads(path.read_text()), known_good.load(path).to_json()) == []
    picked = json.loads((RELEASE / place / "commands.json").read_text())["pick"]["output"]
    assert run("pick", "--from", path)[1]["image"] == picked["image"]


def test_an_ocrfix_model_opens():
    assert (RELEASE / "model" / models.load(RELEASE / "model").weights).is_file()
