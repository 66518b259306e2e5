"""Pins against the programs that will read them, and a real registry."""

import json
import os
import shutil
import subprocess
import threading
import uuid
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from knowngood.publish.tag_stores import RegistryTags
from knowngood.system.registry.repository import Repository
from tests.support import kubernetes, slurm, tools
from tests.support import registry as registries
from tests.support.results import Checkout, knowngood
from tests.support.waiting import wait_until

NAME = "a_name.that-is-as-long-as-a-name-may-ever-be"
CPU, GPU = f"{NAME}-cpu", f"{NAME}-cuda11.8-sm86"
MATRIX = {"name": NAME, "framework": "torch", "cuda": "11.8", "gpu": ["cpu", "sm86"]}
DATA = 'my "data", $HOME\'s #1'
ENTRY = b'#!/bin/sh\necho "$0 $CUDA_VISIBLE_DEVICES $1" >/tmp/said; read x </data/x; echo "read $x"'
SMI = """\
#!/bin/sh
case $2 in
  *driver_version) echo {driver} ;;
  *name) echo '{name}' ;;
  *compute_cap) echo {capability}; [ {capability} != none ] ;;
esac
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory, registry):
    folder = tmp_path_factory.mktemp("lab")
    (folder / DATA).mkdir()
    (folder / DATA / "x").write_text("the data\n")
    workload = {"command": "true", "epoch_done": "done", "data": [f"{DATA}:/data"], "outputs": "x"}
    where = f"{registry}/{uuid.uuid4().hex}"
    lab = Checkout(folder, MATRIX, serve=True, registry=where, workload=workload)
    shell = next(tools.unpacked("busybox", "busybox-static").rglob("bin/busybox")).read_bytes()
    lab.references = [
        f"{where}/lab@{lab.release(cell, {'bin/sh': shell, 'entry': ENTRY})}" for cell in (CPU, GPU)
    ]
    for cell in (CPU, GPU):
        lab.train(cell, peak_memory=400_000_000)
    return lab


def pin(lab, *arguments):
    said = lab.run("pin", *arguments)
    assert said.code == 0, said.err
    return said.out


def test_an_api_server_accepts_the_jobs(lab, tmp_path):
    manifest = pin(lab, "--format", "kubernetes", "--volume=/outputs=lab-data/out")
    create = ("create", "--validate=strict", "--warnings-as-errors", "--filename=-")
    with kubernetes.api_server(tmp_path) as kubectl:
        wrong = kubectl(*create, "--dry-run=server", stdin=manifest.replace(": In,", ": Near,"))
        assert "not a valid selector operator" in wrong.stderr
        created = kubectl(*create, stdin=manifest)
        assert created.returncode == 0, created.stderr
        stored = kubectl("get", "jobs", "--output=json").stdout
    pods = [job["spec"]["template"]["spec"] for job in json.loads(stored)["items"]]
    assert {pod["containers"][0]["image"] for pod in pods} == set(lab.references)
    assert {pod["volumes"][-1]["persistentVolumeClaim"]["claimName"] for pod in pods} == {
        "lab-data"
    }


def test_compose_accepts_the_services(lab, tmp_path):
    (tmp_path / "compose.yaml").write_text(pin(lab, "--format=compose", "--volume=/outputs=kept"))
    programs = tools.conda("docker-compose").parent
    compose = next(path for path in programs.rglob("docker-compose") if path.is_file())
    command = [compose, "--project-name=lab", "config", "--format=json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    assert [services[cell]["image"] for cell in (CPU, GPU)] == lab.references
    assert services[CPU]["volumes"][0]["source"].replace("$$", "$") == str(lab.folder / DATA)
    assert services[CPU]["deploy"]["resources"]["reservations"] == {"memory": str(768 << 20)}
    assert services[CPU]["volumes"][1]["source"] == "kept"
    (device,) = services[GPU]["deploy"]["resources"]["reservations"]["devices"]
    assert device == {"driver": "nvidia", "count": 1, "capabilities": ["gpu"]}


def stand_in(folder, name, text):
    (folder / name).write_text(text)
    (folder / name).chmod(0o755)


def test_slurm_runs_the_script_in_apptainer(lab, tmp_path):
    (tmp_path / "train.sh").write_text(pin(lab, "--format", "slurm"))
    stand_in(tmp_path, "nvidia-smi", SMI.format(driver="535.54", name="A40", capability="8.6"))
    with slurm.cluster() as cluster:
        env = {**os.environ, **cluster.env, "APPTAINER_CACHEDIR": str(tmp_path / "cache")}
        env["PATH"] = f"{tmp_path}:{env['PATH']}"
        command = ["sbatch", "--output=log", "train.sh", "$(an argument)"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        wait_until(lambda: not cluster.jobs(), 300)
    assert "read the data" in (tmp_path / "log").read_text()
    (said,) = tmp_path.glob("knowngood-*/tmp/said")
    assert said.read_text() == "/entry 0 $(an argument)\n"


@pytest.mark.parametrize(
    ("driver", "name", "capability", "runs"),
    [
        ("535.54", "A40", "8.6", True),
        ("535.54", "Stand-in GPU", "none", True),
        ("535.54", "A100", "none", False),
        ("535.54", "A100", "8.0", False),
        ("550.54", "A40", "8.6", False),
    ],
)
def test_the_script_runs_only_where_it_is_proven(lab, tmp_path, driver, name, capability, runs):
    stand_in(tmp_path, "train.sh", pin(lab, "--format", "slurm"))
    stand_in(tmp_path, "nvidia-smi", SMI.format(driver=driver, name=name, capability=capability))
    stand_in(tmp_path, "apptainer", '#!/bin/sh\necho "$@"')
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(["./train.sh"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == (0 if runs else 1)
    assert (f"docker://{lab.references[1]}" in done.stdout) == runs


def states(said):
    return said.code, [each["state"] for each in said.json["pins"]]


def test_pins_follow_a_mirror_and_move_only_to_what_it_has(tmp_path, registry):
    home, copy = (f"{registry}/{uuid.uuid4().hex}" for _ in range(2))
    lab, pinned = Checkout(tmp_path / "lab", MATRIX, serve=True, registry=home), tmp_path / "pinned"
    mirror = RegistryTags(Repository(f"{copy}/lab"), lab.published)
    first = lab.release(CPU)
    assert "skopeo copy" in lab.run("pin", "--mirror", copy).err
    mirror.put(lab.standing(CPU).image, "first", None)
    pinned.write_text(pin(lab, "--mirror", copy))
    lab.edit()
    second = lab.release(CPU)
    assert f"{copy}/lab does not have it" in pin(lab, "--update", pinned)
    assert pinned.read_text().split()[0] == f"{copy}/lab@{first}"
    mirror.put(lab.standing(CPU).image, "second", None)
    pin(lab, "--update", pinned)
    assert pinned.read_text().split()[0] == f"{copy}/lab@{second}"


def test_a_check_from_an_empty_folder_sees_the_registry(tmp_path):
    pinned = tmp_path / "pinned"
    check = ("pin", "--check", pinned, "--json")
    with registries.serve() as registry:
        lab = Checkout(tmp_path / "lab", MATRIX, serve=True, registry=registry.address)
        digests = [lab.release(cell) for cell in (CPU, GPU)]
        pinned.write_text(pin(lab))
        lab.project.push_evidence()
        other = Checkout(tmp_path / "other", MATRIX, registry=registry.address)
        assert states(other.run(*check)) == (0, ["good", "good"])
        lab.train(GPU, "failed")
        lab.project.push_evidence()
        assert states(other.run(*check)) == (1, ["good", "failed"])
        shutil.rmtree(other.project.state)
        assert other.run("report", "-o", tmp_path / "out", "--json").json["broke"] == [GPU]
        assert lab.published.delete(digests[0])
        assert states(other.run(*check)) == (1, ["gone", "failed"])

        handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "out")
        with HTTPServer(("127.0.0.1", 0), handler) as site:
            threading.Thread(target=site.handle_request, daemon=True).start()
            url = f"http://127.0.0.1:{site.server_port}/known-good.json"
            assert states(knowngood(*check, "--from", url)) == (1, ["gone", "failed"])

    # With the registry down, nothing is called good and nothing is pinned, but a report is written.
    pinned.write_text(pinned.read_text().splitlines()[0])
    assert states(other.run(*check)) == (3, ["unchecked"])
    assert other.run("pin").code == 3
    assert other.run("report", "-o", tmp_path / "out").code == 0
    assert "lacks any newer evidence" in (tmp_path / "out/index.html").read_text()
