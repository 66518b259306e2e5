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
        env=os.environ | {"REGISTRY": f"{registry}/tutorial", "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for said in (
        r"python-cuda12.8-sm37 +excluded",
        rf"python-cpu +passed +{registry}/tutorial/tagger:cpu",
        r"python-cuda12.8-sm120 +untested",
        r"python-cpu +failed +nan-loss",
        r"exit code 1",
        r"the pin is no longer good",
    ):
        assert re.search(said, done.stdout), done.stdout
    assert f"{registry}/tutorial/tagger@sha256:" in (tmp_path / "job.yaml").read_text()
    assert (tmp_path / "site/index.html").exists()
