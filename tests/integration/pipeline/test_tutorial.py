import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

TUTORIAL = ROOT / "docs/tutorial.md"


def test_the_tutorials_commands_do_what_it_says(tmp_path, engine, registry):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL))
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"KNOWNGOOD_REGISTRY": f"{registry}/tutorial", "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for said in (
        r"torch-cuda12\S+-sm61 +pending",
        r"torch-cuda\S+-sm86 +pending",
        r"Wrote epoch_done, loss, outputs",
        rf"torch-cpu +passed +{registry}/tutorial/tagger:cpu",
        r"torch-cpu +failed +nan-loss",
        r"changed since: +train\.py",
        r"exit code 1",
        r"the pin is no longer good",
    ):
        assert re.search(said, done.stdout), done.stdout
    assert f"{registry}/tutorial/tagger@sha256:" in (tmp_path / "job.yaml").read_text()
    assert (tmp_path / "site/index.html").exists()
