import pytest
import yaml

from tests.support.results import SMALL, Checkout, knowngood

ANY, R535, R550 = "torch-cuda11.8-sm86", "torch-cuda11.8-sm86-r535", "torch-cuda11.8-sm86-r550"
PROVEN = "a1: NVIDIA A40, 535.54.03\na2: NVIDIA A40, 535.54.03\nlogin: No devices were found\n"
OTHERS = "b: NVIDIA A10, 550.54.14\nc: NVIDIA A40, 570.26\nd: NVIDIA GeForce RTX 5090, 580.65.06\n"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Checkout(tmp_path_factory.mktemp("lab"))
    lab.release(R535)
    lab.reference = lab.project.known_good().images[0].reference
    return lab


@pytest.fixture
def fleet(lab, tmp_path):
    def run(text, *arguments):
        (tmp_path / "nodes").write_text(text)
        return lab.run("fleet", tmp_path / "nodes", *arguments)

    return run


def test_only_a_pass_on_that_generation_and_driver_is_proof(lab, fleet):
    said = fleet(PROVEN + OTHERS, "--json")
    assert [(n["name"], n["gpu"], n["driver"], n["image"]) for n in said.json["nodes"]] == [
        ("a1", "sm86", "535.54.03", lab.reference),
        ("a2", "sm86", "535.54.03", lab.reference),
        ("login", "cpu", None, None),
        ("b", "sm86", "550.54.14", None),
        ("c", "sm86", "570.26", None),
        ("d", "sm120", "580.65.06", None),
    ]
    assert said.json["nodes"][3]["extrapolated"] == lab.reference
    assert (said.code, fleet(PROVEN).code) == (1, 0)
    assert "a[1-2]  NVIDIA A40 (sm86)  535.54.03  torch-cuda11.8-sm86\n" in fleet(PROVEN).out


def test_the_lines_that_it_prints_cover_the_rest(fleet, tmp_path):
    said = fleet(PROVEN + OTHERS)
    assert f"not proven: {R550}." in said.out
    blocks = yaml.safe_load(said.out.partition("those nodes:")[2])
    assert blocks[0] == {"framework": "torch", "cuda": 11.8, "gpu": "sm86", "driver": 570}
    grown = Checkout(tmp_path / "grown", [SMALL, *blocks])
    for name in (R535, R550, f"{ANY}-r570", list(grown.cells)[-1]):
        grown.release(name)
    assert grown.run("fleet", tmp_path / "nodes").code == 0


def test_an_upgrade_names_what_stops_being_proven(fleet):
    said = fleet(PROVEN, "--driver", "r570")
    assert said.code == 1
    assert "No longer proven with driver 570: a[1-2]." in said.out
    assert fleet(PROVEN, "--driver", "535.183.01").code == 0
    assert fleet(PROVEN, "--driver", "twelve").code == 2


def test_what_cannot_be_built_gets_no_line(fleet):
    said = fleet("a: NVIDIA H100, 470.82.01\nb: NVIDIA GH200 480GB, 550.54.14")
    assert "works on sm90 with driver 470.82.01" in said.out
    assert "Arm processor" in said.out
    assert "framework:" not in said.out


def test_it_needs_no_project(lab, fleet, tmp_path, monkeypatch):
    wanted = fleet(PROVEN + OTHERS, "--json").json
    monkeypatch.chdir(tmp_path)
    found = knowngood("fleet", "nodes", "--from", lab.report(), "--json").json
    assert found["nodes"] == wanted["nodes"]
    assert found["matrix"][0]["driver"] == [550, 570]
    assert "No images are known" in knowngood("fleet", "nodes").out


def test_with_no_cluster_it_asks_for_a_file(lab, tmp_path, monkeypatch):
    monkeypatch.delenv("KUBECONFIG", raising=False)
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    said = knowngood("fleet")
    assert (said.code, "pdsh" in said.err) == (2, True)


def test_pick_does_not_take_several_hosts_for_one(lab, tmp_path):
    (tmp_path / "rows").write_text("NVIDIA A40, 535.54.03\nNVIDIA A40, 470.82.01\n")
    said = lab.run("pick", "--smi", tmp_path / "rows")
    assert (said.code, said.out) == (1, "")
    assert "several hosts, with drivers 535.54.03, 470.82.01" in said.err
