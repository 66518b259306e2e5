"""`workload.fetch`. The runners' own tests show that what it downloads reaches each of them."""

import shutil

import pytest

from tests.support.labs import HEALTHY, WORKLOAD, Lab
from tests.support.serving import serving

DOWNLOAD = """\
import os, sys, urllib.request
hub = os.path.expanduser("~/.cache/hub")
os.makedirs(hub)
urllib.request.urlretrieve(sys.argv[1], f"{hub}/blob")
os.symlink("blob", f"{hub}/weights")
open("vocabulary.txt", "w").write("a b")
"""
USE = """\
import os
hub = os.path.expanduser("~/.cache/hub")
open(f"{hub}/lock", "w")
assert (open(f"{hub}/weights").read(), open("vocabulary.txt").read()) == ("good", "a b")
"""


@pytest.fixture
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with serving(folder) as address:
        yield folder / "model", f"{address}/model"


def test_it_runs_once_for_every_checkout_and_its_data_counts(engine, registry, hub, tmp_path):
    file, url = hub
    workload = WORKLOAD | {"fetch": f"python download.py {url}"}
    lab = Lab(tmp_path / "one", USE + HEALTHY, registry=registry, workload=workload)
    lab.write("code/download.py", DOWNLOAD)
    refused = lab.run("run", code=3)
    assert "workload.fetch exited 1" in refused.stderr
    assert not lab.evidence("training")

    file.write_text("good")
    assert lab.run("run").cell["status"] == "passed"
    assert not list(lab.folder.glob(".knowngood/fetched/**/lock"))

    file.write_text("bad")
    lab.folder = shutil.copytree(lab.folder, tmp_path / "two", ignore=lambda *_: [".knowngood"])
    again = lab.run("test", "--retest")
    assert (again.cell["status"], "from the registry" in again.stderr) == ("passed", True)
    assert lab.run("run", "--refetch", code=1).cell["status"] == "failed"

    lab.configure(workload=WORKLOAD | {"fetch": "echo >>train.py"})
    assert "changed the image's own /workload/train.py" in lab.run("run", code=2).stderr
    lab.forget(engine)
