"""`bisect` on real breaks. In the first, packaging 22 dropped LegacyVersion."""

import math

import pytest

from tests.support.labs import HEALTHY, WORKLOAD, Lab

OLD = ["idna==3.3", "packaging==21.3", "pyparsing==3.0.9", "six==1.15.0"]
NEW = ["idna==3.4", "packaging==23.1", "pyparsing==3.1.1", "six==1.16.0"]
BYSTANDERS = {
    "attrs": ("22.2.0", "23.2.0"),
    "click": ("8.1.3", "8.1.7"),
    "filelock": ("3.12.0", "3.15.4"),
    "fsspec": ("2023.6.0", "2024.6.1"),
    "idna": ("3.4", "3.7"),
    "joblib": ("1.2.0", "1.4.2"),
    "networkx": ("3.1", "3.3"),
    "pyyaml": ("6.0", "6.0.1"),
    "six": ("1.15.0", "1.16.0"),
    "tabulate": ("0.8.10", "0.9.0"),
    "tqdm": ("4.65.0", "4.66.4"),
}
BREAKS = {
    "NumPy 2 dropped Inf": ("import numpy; best = numpy.Inf", {"numpy": ("1.26.4", "2.0.0")}),
    # twine 5.1 asks for a field that it lacks, which importlib-metadata 8 made an error.
    "two together": (
        "import twine",
        {"importlib-metadata": ("7.1.0", "8.0.0"), "twine": ("5.0.0", "5.1.0")},
    ),
}


def test_it_names_the_package_and_leaves_no_trace(engine, base_image, tmp_path):
    code = "from packaging.version import LegacyVersion\n" + HEALTHY
    lab = Lab(tmp_path, code, workload=WORKLOAD | {"pip": OLD})
    try:
        lab.run("run")
        assert "no failed training" in lab.run("bisect", "python-cpu", code=2).document["error"]
        lab.configure(workload=WORKLOAD | {"pip": NEW})
        failed = lab.run("run", code=1).cell
        assert any("packaging 21.3 -> 23.1" in change for change in failed["changed"])
        before = lab.evidence(), (tmp_path / "matrix.lock").read_bytes()

        found = lab.run("bisect", "python-cpu").document
        assert found["packages"] == [
            {"kind": "pip", "name": "packaging", "good": "21.3", "bad": "23.1"}
        ]
        assert found["trainings"] <= 4
        assert (lab.evidence(), (tmp_path / "matrix.lock").read_bytes()) == before
    finally:
        lab.forget(engine)


@pytest.mark.heavy
@pytest.mark.parametrize("name", BREAKS)
def test_it_finds_the_few_among_many(engine, base_image, tmp_path, name):
    code, guilty = BREAKS[name]
    changed = BYSTANDERS | guilty
    old, new = ([f"{each}=={pair[n]}" for each, pair in changed.items()] for n in (0, 1))
    lab = Lab(tmp_path, f"{code}\n{HEALTHY}", workload=WORKLOAD | {"pip": old})
    try:
        lab.run("run")
        lab.configure(workload=WORKLOAD | {"pip": new})
        lab.run("run", code=1)
        found = lab.run("bisect", "python-cpu").document
    finally:
        lab.forget(engine)
    print(f"{found['trainings']} trainings for {len(changed)} changed packages")
    assert {each["name"]: (each["good"], each["bad"]) for each in found["packages"]} == guilty
    assert found["trainings"] <= 1 + len(guilty) * (1 + math.ceil(math.log2(len(changed))))
