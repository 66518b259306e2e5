"""`bisect` on a real break: packaging 22 dropped LegacyVersion."""

from tests.support.labs import HEALTHY, WORKLOAD, Lab

OLD = ["idna==3.3", "packaging==21.3", "pyparsing==3.0.9", "six==1.15.0"]
NEW = ["idna==3.4", "packaging==23.1", "pyparsing==3.1.1", "six==1.16.0"]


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
