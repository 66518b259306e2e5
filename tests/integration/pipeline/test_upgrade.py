"""Projects that release c80abac itself has worked on, taken over by this code."""

import json
import secrets
import shutil
import subprocess
import sys

import pytest

from knowngood.system.registry.manifests import OCI_MANIFEST, Blob, Manifest
from knowngood.system.registry.repository import Repository
from tests.support import ROOT
from tests.support.labs import HEALTHY, Lab

STORED = ROOT / "tests/released/c80abac"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which `python -m knowngood` is the release, installed from its wheel."""
    folder = tmp_path_factory.mktemp("released")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index"]
    subprocess.run([*install, "--target", folder / "site", *STORED.glob("*.whl")], check=True)
    return {"PYTHONPATH": str(folder / "site")}


@pytest.mark.parametrize("shared", [False, True], ids=["engine", "registry"])
def test_an_upgrade_keeps_a_pin_and_a_withdrawal(
    engine, base_image, registry, released, tmp_path, shared
):
    where = {"registry": registry} if shared else {}
    kept = Lab(tmp_path / "kept", env=released, **where)
    retired = Lab(tmp_path / "retired", HEALTHY + "# wrong\n", env=released, **where)
    try:
        old = kept.run("run").cell
        assert "changed" not in old  # so it was the release that ran
        pins = kept.run("pin").document["text"]
        retired.run("run")
        retired.run("withdraw", "python-cpu", "--reason", "wrong results")

        kept.env = retired.env = {}
        if shared:  # as a fresh CI job finds them
            for lab in (kept, retired):
                shutil.rmtree(lab.folder / ".knowngood")
                lab.run("merge")
        assert kept.run("pin").document["text"] == pins
        (retired.folder / "code/status.json").write_text(json.dumps(old))
        cell = retired.run("run", code=1).cell
        assert (cell["status"], cell["cause"], cell["tags"]) == ("failed", "withdrawn", [])

        kept.write("pins.txt", pins)
        assert kept.run("run").cell["status"] == "passed"
        kept.run("pin", "--check", "pins.txt")
    finally:
        kept.forget(engine)
        retired.forget(engine)


def test_the_bundles_that_the_release_pushed_load_whole(registry, tmp_path):
    place = f"{registry}/{secrets.token_hex(4)}"
    repository = Repository(f"{place}/lab-candidate")
    for blob in (STORED / "registry/blobs").iterdir():
        repository.put_blob(Blob.of(blob.read_bytes()).digest, blob.read_bytes())
    for tag, text in json.loads((STORED / "registry/manifests.json").read_text()).items():
        repository.put_manifest(tag, Manifest(text.encode(), OCI_MANIFEST))
    lab = Lab(tmp_path)
    shutil.copytree(STORED / "project", tmp_path, dirs_exist_ok=True)
    lab.write("matrix.yaml", (tmp_path / "matrix.yaml").read_text() + f"registry: {place}\n")
    lab.run("merge")
    kinds = {json.loads(path.read_text())["kind"] for path in lab.evidence()}
    assert kinds == {"attempt", "publication", "dismissal", "withdrawal"}
    assert lab.run("status", code=1).cells["retired-cpu"]["cause"] == "withdrawn"
