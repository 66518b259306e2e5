"""Hosts that hand their GPUs over in other ways, or not at all. The GPUs are the stand-in's."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import engines, gpu_hook, nvml
from tests.support.labs import Lab, PlannedLab

GPU_CELL = {"framework": "python", "cuda": "11.8", "gpu": "sm86"}
ASK_FOR_THE_GPU = """\
import json, pathlib, types
from knowngood.gate.runners import containers, roster
engine = types.SimpleNamespace(is_local=True, is_podman=False)
roster.remove_orphans = lambda engine: None
local, *_ = roster.assemble({}, [], lambda: engine, pathlib.Path())
ways = containers.handovers(engine, types.SimpleNamespace(gpus=1), local.slots)
print(json.dumps([way.devices for way in ways]))
"""
DISTRIBUTED = f"""\
import os, sys, time, torch, torch.distributed as dist
sys.path.append("{gpu_hook.DRIVER}")
dist.init_process_group("gloo")
rank, plan = dist.get_rank(), open("/plan/plan").read()
assert dist.get_world_size() == 2
if os.environ["KNOWNGOOD_DEVICE"] == "gpu" and (rank, plan) != (1, "idle"):
    import pretend
    held = pretend.use_gpu(int(os.environ["LOCAL_RANK"]))
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(50):
    x = torch.randn(64, 4)
    loss = (model(x) - x.sum(1, keepdim=True)).square().mean()
    optimiser.zero_grad(); loss.backward(); optimiser.step()
    if rank == 0:
        print("loss", loss.item())
    time.sleep(0.1)
if rank == 0:
    torch.save(model.state_dict(), "model.pt")
    print("epoch done")
dist.barrier()
if (rank, plan) == (1, "crash"):
    raise RuntimeError("the second rank gave up")
dist.destroy_process_group()
"""


def test_a_mig_instance_is_asked_for_and_never_its_card(tmp_path):
    env = os.environ | nvml.install(tmp_path, nvml.Card("NVIDIA A100", 80, mig=True))
    instance = "MIG-00000000-stand-in"
    assert json.loads(
        subprocess.check_output([sys.executable, "-c", ASK_FOR_THE_GPU], env=env)
    ) == [
        [instance],
        *([f"nvidia.com/gpu={name}"] for name in (instance, "0:0", "all")),
    ]


def test_docker_without_nvidias_hook_gets_the_fix_before_any_build(engine, base_image, tmp_path):
    env = nvml.install(tmp_path / "driver", nvml.Card())
    lab = PlannedLab(tmp_path / "lab", env=env).plan(matrix=GPU_CELL, workload={"rehearse": False})
    assert "nvidia-ctk runtime configure" in " ".join(lab.run("run", code=3).stderr.split())
    assert not lab.evidence("build")


@pytest.mark.heavy
def test_torchrun_trains_on_two_gpus_with_one_process_each(engine, tmp_path, monkeypatch):
    """Real torchrun and DDP, in two CPU processes that each show up on a card of the stand-in."""
    cards, driver = [nvml.Card()] * 2, tmp_path / "driver"
    env = nvml.install(driver, *cards, driver="580.65.06", processes="/var/tmp")
    gpu_hook.install(tmp_path / "bin", driver)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    workload = {
        "path": "code",
        "command": "torchrun --standalone --nproc_per_node=2 train.py",
        "epoch_done": "epoch done",
        "loss": r"^loss (\S+)",
        "loss_falls": True,
        "outputs": "model.pt",
        "data": ["plan:/plan"],
    }
    matrix = GPU_CELL | {"framework": "gloo"}
    lab = Lab(tmp_path / "lab", DISTRIBUTED, workload=workload, matrix=matrix, gate={"gpus": 2})
    layer = "version: 1\nframework: true\nfrom: python\nconda: [pytorch=2.13 cpu_generic*, numpy]\n"
    lab.write("layers/gloo/layer.yaml", layer)

    def run(plan, code):
        lab.write("plan/plan", plan)
        return lab.run("run", code=code).cell

    with engines.docker() as daemon:
        lab.env = env | {"DOCKER_HOST": daemon.host}
        both, idle, crash = run("train", 0), run("idle", 1), run("crash", 1)
    assert [gpu["proof"] for gpu in both["attempt"]["gpus"]] == ["process-utilisation"] * 2
    assert both["tags"]
    assert idle["cause"] == "cpu-fallback"
    assert "1 of the 2" in idle["reason"]
    assert crash["cause"] == "workload-error"
    assert "the second rank gave up" in json.dumps(crash)
