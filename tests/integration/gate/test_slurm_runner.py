"""Through real Slurm and Apptainer, from a registry with a password. One image serves them all."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import pytest

from knowngood.gate.job import Data, Job
from knowngood.gate.runners.slurm import SlurmRunner
from knowngood.gate.transcript import Transcript
from knowngood.matrix.model import Gate
from knowngood.matrix.runners import RunnerSettings
from knowngood.matrix.workload import Workload
from knowngood.system.errors import HostError
from knowngood.system.registry.repository import Repository
from tests.support import engines, nvml, slurm
from tests.support import registry as registries
from tests.support.labs import PlannedLab, finish
from tests.support.nvml import pretend
from tests.support.results import Checkout
from tests.support.waiting import wait_until

AWKWARD = """it's 100%j, $(touch pwned) `x` "a:b" é"""
CONTAINED = """
import os, socket
assert "LEAK" not in os.environ and not os.path.exists("/leak")
assert not os.path.exists({home!r}) and not os.path.exists({project!r})
assert [name for _, name in socket.if_nameindex()] == ["lo"]
assert len([name for name in os.listdir("/proc") if name.isdigit()]) < 5
assert not os.access("/plan", os.W_OK) and os.access("/workload", os.W_OK)
open("/tmp/fresh", "x").write("x" * 80_000_000)
"""
LINGER = """
import os, time
while not os.path.exists("/plan/done"):
    print("working")
    time.sleep(0.2)
"""
DRIVER = "/usr/lib/x86_64-linux-gnu/glibc-hwcaps/x86-64-v2"  # unused, and searched by the loader
ON_GPU = f"""
import os
assert os.environ["CUDA_VISIBLE_DEVICES"] == "0"
device = open("{DRIVER}/nvidiactl")
{LINGER}
"""


@pytest.fixture(scope="module")
def cluster():
    with slurm.cluster() as running:
        yield running


@pytest.fixture(scope="module")
def registry():
    with registries.serve(password=True) as running:
        yield running


@pytest.fixture(scope="module")
def lab(engine, base_image, cluster, registry, tmp_path_factory):
    """A project whose one cell has gone from build to publish."""
    folder = tmp_path_factory.mktemp("slurm")
    env = {
        **cluster.env,
        "DOCKER_CONFIG": str(registry.login(engines.client_folder(folder / "docker"))),
        "APPTAINERENV_LEAK": "1",
        "APPTAINER_BINDPATH": f"{folder}:/leak",
        "LEAK": "1",
    }
    lab = PlannedLab(folder / "project", env=env)
    plan = CONTAINED.format(home=str(next(Path.home().iterdir())), project=str(lab.folder))
    runner = {"type": "slurm", "gpu": "cpu", "partition": "open", "cache": f"../{AWKWARD}"}
    lab.plan(plan, registry=registry.address, runners={"cluster": runner})
    lab.first = lab.run("run")
    lab.cache = folder / AWKWARD
    yield lab
    lab.forget(engine)


@dataclass(frozen=True)
class Quick(Job):
    """A job whose runner's deadline can come before the supervisor's."""

    deadline: float = 120


@pytest.fixture
def submit(lab, cluster, registry, tmp_path, monkeypatch):
    """Runs the lab's image with another plan, leaving no evidence. Gives a future and its log."""
    for name, value in lab.env.items():
        monkeypatch.setenv(name, value)
    folder, stop = tmp_path / AWKWARD, Event()
    folder.mkdir()

    def start(plan, *, runner=(), data=(), **changes):
        (folder / "run.py").write_text(plan)
        reference = f"{registry.address}/{lab.image}-candidate@{lab.first.cell['digest']}"
        workload = Workload(command="python train.py", epoch_done="epoch 1 done")
        mounts = (Data(folder, "/plan", True), *data)
        job = Quick("cell", reference, "cpu", None, workload, Gate(grace=1), mounts)
        settings = RunnerSettings(type="slurm", gpu="cpu", cache=str(lab.cache), **dict(runner))
        transcript = Transcript()
        run = SlurmRunner("cluster", [], settings, tmp_path).run
        return threads.submit(run, replace(job, **changes), [], transcript, stop), transcript

    start.release = (folder / "done").touch
    with ThreadPoolExecutor() as threads:
        yield start
        stop.set()
    wait_until(lambda: not cluster.jobs())
    assert not list(lab.cache.glob("knowngood-jobs/knowngood-*"))


def working(future, transcript):
    wait_until(lambda: "working" in transcript.lines or future.done())
    assert not future.done(), (future.result(), transcript.lines)


def trainer():
    """The host's number for the one trainer that runs under Apptainer."""
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_trainer = (path / "cmdline").read_bytes() == b"python\0train.py\0"
            if is_trainer and b"APPTAINER_CONTAINER" in (path / "environ").read_bytes():
                return int(path.name)
    return None


def test_a_cell_goes_from_build_to_publish_contained(lab, cluster, registry, monkeypatch):
    cell = lab.first.cell
    assert (cell["status"], cell["attempt"]["runner"]) == ("passed", "cluster")
    monkeypatch.setenv("DOCKER_CONFIG", lab.env["DOCKER_CONFIG"])
    assert Repository(f"{registry.address}/{lab.image}").digest("cpu") == cell["digest"]
    assert [path.stem for path in lab.cache.glob("knowngood-images/*.sif")] == [cell["digest"][7:]]
    stored = [*lab.folder.rglob("*"), *cluster.folder.rglob("*")]
    texts = [lab.first.stderr.encode(), *(path.read_bytes() for path in stored if path.is_file())]
    assert not any(registries.PASSWORD.encode() in text or b"LEAK=" in text for text in texts)


def test_a_second_run_has_fresh_scratch_and_converts_nothing(lab):
    again = lab.run("test", "--retest")
    assert again.cell["attempt"]["id"] != lab.first.cell["attempt"]["id"]
    assert "converting" in lab.first.stderr
    assert "converting" not in again.stderr


def test_a_missed_deadline_is_the_images_fault(submit):
    future, transcript = submit(LINGER, deadline=2)
    assert future.result().missed_deadline, transcript.lines
    wait_until(lambda: not trainer())


def test_a_node_that_dies_mid_epoch_is_not(submit, cluster):
    future, transcript = submit(LINGER)
    working(future, transcript)
    cluster.call("scontrol", "update", f"nodename={cluster.node}", "state=down", "reason=test")
    ending = future.result()
    cluster.call("scontrol", "update", f"nodename={cluster.node}", "state=resume")
    assert "lost its node" in ending.fault
    assert not any(report.verdict == "failed" for report in transcript.reports)
    wait_until(lambda: cluster.is_idle() and not trainer())


def test_nor_is_a_job_that_someone_cancels(submit, cluster):
    future, transcript = submit(LINGER)
    working(future, transcript)
    cluster.call("scancel", *cluster.jobs())
    assert "cancelled" in future.result().fault
    assert not transcript.reports


@pytest.mark.parametrize(
    ("runner", "complaint"),
    [
        ({"partition": "closed", "queue_timeout": 1}, r"still queued after 1s \(PartitionDown\)"),
        ({"constraint": "h100; touch pwned"}, "sbatch failed.*Invalid feature"),
    ],
)
def test_a_job_that_cannot_start_is_the_hosts_fault(submit, runner, complaint):
    with pytest.raises(HostError, match=complaint):
        submit("", runner=runner)[0].result()


def test_the_gpu_is_proven_by_the_hosts_process_numbers(submit, cluster, tmp_path):
    """The driver is the stand-in, so `--nv` has nothing to bring in."""
    nvml.install(driver := tmp_path / "driver", nvml.Card("NVIDIA A100", 80))
    future, transcript = submit(
        ON_GPU,
        runner={"gres": "gpu:a100", "constraint": "a100"},
        data=[Data(driver, DRIVER, False)],
        gpu="sm80",
    )
    working(future, transcript)
    assert "gpu:a100:1" in cluster.call("squeue", "--noheader", "--format=%b")
    held = pretend.use_gpu(0, 90, trainer(), trainer(), folder=driver)
    time.sleep(3)
    submit.release()
    assert future.result().exit_code == 0, transcript.lines
    list(map(os.close, held))
    assert transcript.reports[0].gpus[0].proof == "process-utilisation"


@pytest.fixture
def lingering(lab, cluster):
    """`knowngood test` in the middle of an epoch."""
    plan = (lab.folder / "plan/run.py").read_text()
    (lab.folder / "plan/run.py").write_text(LINGER)
    with lab.start("test") as process:
        wait_until(lambda: trainer() or process.poll() is not None)
        (lab.folder / "plan/run.py").write_text(plan)
        yield process
        process.kill()
    wait_until(lambda: not cluster.jobs() and not trainer())
    assert not list(lab.cache.glob("knowngood-jobs/knowngood-*"))
    assert lab.run("status").cell["status"] == "passed"


def test_ctrl_c_cancels_the_job(lingering, cluster):
    lingering.send_signal(signal.SIGINT)
    finish(lingering, 130)
    assert not cluster.jobs("RUNNING")


def test_the_next_run_cancels_what_a_killed_one_left(lingering, lab, cluster):
    lingering.kill()
    lingering.wait()
    assert cluster.jobs("RUNNING")
    assert "cancelling knowngood-python-cpu" in lab.run("test").stderr
    assert not cluster.jobs("RUNNING")


def test_fleet_reads_the_nodes_gres(cluster, tmp_path, monkeypatch):
    for name, value in cluster.env.items():
        monkeypatch.setenv(name, value)
    matrix = {"framework": "torch", "cuda": "11.8", "gpu": "sm80"}
    made_up = Checkout(tmp_path, matrix, runners={"cluster": {"type": "slurm", "gpu": "sm80"}})
    made_up.release("torch-cuda11.8-sm80")
    (node,) = made_up.run("fleet", "--json").json["nodes"]
    assert (node["name"], node["gpu"], node["image"]) == (cluster.node, "sm80", None)
    assert "--driver" in node["reason"]
    assert made_up.run("fleet", "--driver=535").code == 0
    (tmp_path / "nodes").write_text(cluster.call("scontrol", "show", "nodes"))
    assert made_up.run("fleet", tmp_path / "nodes", "--json").json["nodes"] == [node]
