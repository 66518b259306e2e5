"""From build to publish with no engine at the gate, by hand, and through Podman's CDI devices.

The GPU is the stand-in NVML. No GPU is involved.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest

from knowngood.system.engine import connect
from knowngood.system.registry.repository import Repository
from tests.support import engines, gpu_hook, nvml, tools
from tests.support.labs import FETCH, FETCHED, HEALTHY, WORKLOAD, Lab, PlannedLab

GPU_CELL = {"framework": "python", "cuda": "11.8", "gpu": "sm86"}
WORK = f"""
import sys, time
sys.path.append("{gpu_hook.DRIVER}")
import pretend
held = pretend.use_gpu(folder="{gpu_hook.DRIVER}")
time.sleep(4)
"""
NOBODY = 65534


@pytest.fixture
def labs(engine, base_image):
    made = []
    yield lambda lab: made.append(lab) or lab
    for lab in made:
        lab.forget(engine)


def as_nobody(folder, *arguments, code=0):
    """Only the right to read is kept, since the tests' Python may lie in a closed folder."""
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    env = os.environ | {"HOME": str(folder), "KNOWNGOOD_HOME": str(folder / ".knowngood/home")}
    env |= {"DOCKER_HOST": f"unix://{folder}/no-engine", "PYTHONDONTWRITEBYTECODE": "1"}
    env["PATH"] = os.pathsep.join([str(folder.parent / "apptainer/bin"), "/usr/bin", "/bin"])
    env.pop("DOCKER_CONFIG")
    command = ["setpriv", *user, *reading, sys.executable, "-m", "knowngood", *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)["cells"][0]


@pytest.fixture
def open_folder():
    folder = engines.scratch_folder()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


def test_an_ordinary_user_with_no_engine_tests_and_publishes(labs, registry, open_folder):
    tools.conda_at(open_folder / "apptainer", "apptainer=1.4")
    code = "import os; assert os.getuid(); open('corpus/vocabulary', 'w')\n" + FETCHED + HEALTHY
    data = [{"source": "corpus", "target": "corpus", "writable": True}]
    workload = WORKLOAD | FETCH | {"data": data}
    runners = {"box": {"type": "sandbox"}}
    lab = labs(
        Lab(open_folder / "lab", code, registry=registry, workload=workload, runners=runners)
    )
    lab.write("corpus/text", "words")
    lab.run("build")
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", lab.folder], check=True)

    assert as_nobody(lab.folder, "test")["attempt"]["runner"] == "box"
    cell = as_nobody(lab.folder, "publish")
    assert Repository(lab.repository).digest("cpu") == cell["digest"]
    assert os.listdir(lab.folder / "corpus") == ["text"]


def test_a_report_carried_by_hand_counts_once_and_only_for_its_request(labs, registry, tmp_path):
    runners = {"cloud": {"type": "manual", "gpu": "cpu"}}
    gate = {"grace": "1s", "repeat": 2}
    lab = labs(Lab(tmp_path, registry=registry, runners=runners, gate=gate))

    def answer(name, edit=lambda arguments: arguments):
        said = dict(
            line.split(None, 1) for line in lab.run("run").stderr.splitlines() if " " in line
        )
        start = ["docker", "run", "--rm", "--network=none", said["image:"]]
        output = subprocess.run([*start, *edit(said["arguments:"].split())], capture_output=True)
        stamped = (b"2026-01-01T00:00:00Z " + line for line in output.stdout.splitlines())
        (tmp_path / name).write_bytes(b"\r\n".join(stamped))
        return name

    other = answer("other.log", lambda arguments: ["--gate", arguments[1] + "="])
    assert "answers no request" in lab.run("merge", other, code=2).stderr
    first = answer("first.log")
    (tmp_path / "cut.log").write_bytes((tmp_path / first).read_bytes()[:-20])
    assert "no whole report" in lab.run("merge", "cut.log", code=2).stderr
    assert [lab.run("merge", first).document["received"] for _ in range(2)] == [1, 0]
    assert lab.run("publish").cell["tags"] == []

    lab.run("merge", answer("second.log"))
    cell = lab.run("publish").cell
    assert Repository(lab.repository).digest("cpu") == cell["digest"]
    assert any("carried in by" in caveat for caveat in cell["caveats"])


@pytest.fixture
def cdi(tmp_path):
    """A CDI file that hands over the stand-in driver. As under WSL, its one name is `all`."""
    env = nvml.install(tmp_path / "driver", nvml.Card(), driver="580.65.06")
    mount = {"hostPath": env["LD_LIBRARY_PATH"], "containerPath": gpu_hook.DRIVER}
    edits = {
        "mounts": [mount | {"options": ["rbind"]}],
        "env": [f"LD_LIBRARY_PATH={gpu_hook.DRIVER}"],
    }
    devices = [{"name": "all", "containerEdits": edits}]
    file = tmp_path / "cdi/stand-in.json"
    file.parent.mkdir()
    file.write_text(
        json.dumps({"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": devices})
    )
    return file, env


def test_podman_gets_its_gpu_by_cdi_and_is_checked_before_the_build(labs, registry, cdi, tmp_path):
    file, env = cdi
    text = file.read_text()
    file.unlink()
    lab = labs(PlannedLab(tmp_path / "lab")).plan(
        WORK, registry=registry, matrix=GPU_CELL, workload={"rehearse": False}
    )
    with engines.podman(cdi=file.parent) as host:
        lab.env = env | {"DOCKER_HOST": host}
        refused = lab.run("run", code=3)
        assert "nvidia-ctk cdi generate" in refused.stderr, refused.stderr
        assert not lab.evidence("build")

        file.write_text(text)
        lab.env = {}
        lab.run("build")
        lab.env = env | {"DOCKER_HOST": host}
        cell = lab.run("run").cell
        assert not connect(host).api.containers(all=True)
    assert cell["attempt"]["gpus"][0]["proof"] == "process-utilisation"
    assert Repository(lab.repository).digest("cuda11.8-sm86") == cell["digest"]
