"""Images that the lab already has, or builds from its own Dockerfile."""

import subprocess

import pytest

from knowngood.system.registry.repository import Repository
from tests.support.labs import Lab

TRAIN = 'echo "loss 2.0"; echo "$GPU" >model; echo "epoch done"\n'
WORKLOAD = {
    "path": "code",
    "command": "sh train.sh",
    "epoch_done": "epoch done",
    "outputs": "model",
}
DOCKERFILE = """\
FROM {}
ARG GPU=none
ENV GPU=$GPU
WORKDIR /srv/lab
COPY . .
ENTRYPOINT ["false"]
"""


@pytest.fixture
def lab(engine, base_image, tmp_path):
    lab = Lab(tmp_path, workload=WORKLOAD)
    lab.write("code/train.sh", TRAIN)
    lab.write("code/docker/Dockerfile", DOCKERFILE.format(base_image))
    yield lab
    lab.forget(engine)


def docker_build(lab, name):
    command = [
        "docker",
        "buildx",
        "build",
        "--network=none",
        "-qt",
        name,
        "-f",
        "docker/Dockerfile",
        ".",
    ]
    subprocess.run(command, cwd=lab.folder / "code", check=True, capture_output=True)


def test_an_existing_image_is_published_with_no_byte_added(lab, engine, registry):
    theirs = f"{registry}/{lab.image}-theirs"
    docker_build(lab, f"{theirs}:v7")
    engine.push(theirs, "v7")
    engine.untag(f"{theirs}:v7")
    wanted = Repository(theirs).image_config("v7")[0]
    block = {"name": "ours", "existing": f"{theirs}:v7", "gpu": "cpu"}
    lab.configure(registry=registry, matrix=block)

    assert lab.run("run").cell["digest"] == wanted.digest
    assert Repository(lab.repository).manifest("cpu").content == wanted.content

    lab.write("code/train.sh", "exit 1")
    docker_build(lab, f"{theirs}:v7")
    engine.push(theirs, "v7")
    assert lab.run("run").cell["status"] == "passed"  # the lock holds the digest
    lab.run("lock", "--upgrade")
    assert lab.run("run", code=1).cell["status"] == "failed"
    assert Repository(lab.repository).digest("cpu") == wanted.digest


def test_an_image_that_only_the_engine_has_must_hold_its_cells_cuda(lab, engine):
    lab.write("code/libcudart.so.11.8.89", "")
    elf = "RUN cp /bin/true libcudart.so.11.8.89\n"
    lab.write("code/docker/Dockerfile", (lab.folder / "code/docker/Dockerfile").read_text() + elf)
    docker_build(lab, name := f"{lab.image}-theirs:v7")
    lab.configure(matrix={"name": "ours", "existing": name, "cuda": "12.4", "gpu": ["cpu", "sm86"]})
    on_cpu, on_gpu = lab.run("run", code=1).cells.values()
    assert engine.image(f"{lab.image}:cpu").id == engine.image(name).id == on_cpu["digest"]
    assert "is for CUDA 12.4, but the image holds 11.8" in on_gpu["reason"]


def test_a_dockerfile_gets_the_cells_values_and_the_printed_line_works(lab):
    lab.configure(matrix={"name": "theirs", "dockerfile": "docker/Dockerfile", "gpu": "cpu"})
    line = lab.run("run").stderr.strip().splitlines()[-1]
    subprocess.run(line, shell=True, check=True)
    assert (lab.folder / ".knowngood/outputs/theirs-cpu/model").read_text() == "cpu\n"

    lab.write("code/docker/Dockerfile", (lab.folder / "code/docker/Dockerfile").read_text() + "#")
    assert lab.run("status").cell["status"] == "pending"
