"""What a pinned job asks for, and mounts."""

from types import SimpleNamespace

import pytest
import yaml

from tests.support.results import Checkout, knowngood

CELL = "torch-cuda11.8-sm86"
WORKLOAD = {"command": "true", "epoch_done": "done", "data": ["corpus"], "outputs": ["*.pt"]}


def released(folder, workload=WORKLOAD, **settings):
    (folder / "corpus").mkdir()
    lab = Checkout(folder, workload=workload, **{"registry": "registry.example.org"} | settings)
    lab.build(CELL)
    for peak in (3 << 30, 2 << 30):
        lab.train(CELL, peak_memory=peak)
    lab.publish()
    return lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return released(tmp_path_factory.mktemp("lab"))


def pin(lab, name, *arguments):
    return lab.run("pin", "--offline", "--format", name, *arguments)


def pod(said):
    spec = yaml.safe_load(said.out)["spec"]["template"]["spec"]
    return spec["containers"][0], spec["volumes"][2:]


def test_memory_is_asked_for_by_the_largest_peak(lab):
    assert pod(pin(lab, "kubernetes"))[0]["resources"]["requests"] == {"cpu": 1, "memory": "4608Mi"}
    assert "#SBATCH --mem=4608M\n" in pin(lab, "slurm").out
    service = yaml.safe_load(pin(lab, "compose").out)["services"][CELL]
    assert service["deploy"]["resources"]["reservations"]["memory"] == "4608m"


def test_kubernetes_gets_claims_and_never_this_machines_paths(lab):
    said = pin(lab, "kubernetes")
    assert str(lab.folder) not in said.out
    assert pod(said)[1][0]["persistentVolumeClaim"] == {"claimName": "lab-corpus"}
    assert ('"lab-corpus"' in said.err, "--volume /outputs=" in said.err) == (True, True)
    assert knowngood("pin", "--format", "kubernetes", "--from", lab.report()).out == said.out

    container, volumes = pod(pin(lab, "kubernetes", "--volume=corpus=a/b", "--volume=/outputs=a/c"))
    assert [each["persistentVolumeClaim"]["claimName"] for each in volumes] == ["a"]
    assert [
        (m["mountPath"], m["subPath"], m["readOnly"]) for m in container["volumeMounts"][2:]
    ] == [
        ("/workload/corpus", "b", True),
        ("/outputs", "c", False),
    ]
    assert container["env"] == [{"name": "KNOWNGOOD_OUTPUTS", "value": "*.pt"}]


def test_a_runners_claim_is_used_and_writable_data_is_copied_from_it(tmp_path):
    data = [{"source": "corpus", "target": "corpus", "writable": True}]
    runner = {"type": "kubernetes", "gpu": "sm86", "cpus": 4, "volumes": {"corpus": "ours"}}
    lab = released(tmp_path, WORKLOAD | {"data": data}, runners={"k8s": runner})
    container, volumes = pod(pin(lab, "kubernetes"))
    assert volumes[0]["persistentVolumeClaim"] == {"claimName": "ours"}
    assert container["resources"]["requests"]["cpu"] == 4
    (mount,) = container["volumeMounts"][2:]
    assert (mount["mountPath"], mount["readOnly"]) == (lab.project.data[0].staged.target, True)
    assert f"cp -RT {tmp_path}/corpus " in pin(lab, "slurm").out


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("text", "corpus=a"),
        ("slurm", "corpus=a"),
        ("compose", "corpse=a"),
        ("kubernetes", "corpus"),
    ],
)
def test_a_volume_that_makes_no_sense_is_refused(lab, name, option):
    said = pin(lab, name, "--volume", option)
    assert (said.code, said.out, "--volume" in said.err) == (2, "", True)


def test_an_image_that_has_left_the_engine_is_gone(tmp_path, monkeypatch):
    lab, images = Checkout(tmp_path / "lab"), {}
    monkeypatch.setattr(type(lab.project), "engine", SimpleNamespace(image=images.get))
    images[lab.release(CELL)] = "here"
    (tmp_path / "pinned").write_text(lab.run("pin").out)
    assert lab.run("pin", "--check", tmp_path / "pinned").code == 0
    images.clear()
    said = lab.run("pin", "--check", tmp_path / "pinned")
    assert (said.code, said.out.split()[0]) == (1, "gone")
