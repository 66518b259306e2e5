"""Runs that are cut short, or set in awkward surroundings, end cleanly and blame no image."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.labs import HEALTHY, WORKLOAD, Lab, read_until
from tests.support.waiting import wait_until

KNOWNGOOD = f"{sys.executable} -m knowngood"


@pytest.fixture(scope="module")
def lab(engine, base_image, tmp_path_factory):
    """Its code lies beside the matrix, and it has passed."""
    lab = Lab(tmp_path_factory.mktemp("endings"), workload=WORKLOAD | {"path": "."})
    lab.write("train.py", HEALTHY)
    lab.run("run")
    yield lab
    lab.forget(engine)


def shell(lab, line, **env):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=lab.folder,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )


def test_our_own_output_and_a_second_matrix_change_nothing(lab):
    before = lab.run("status").cell
    lines = [
        f"{KNOWNGOOD} status --json > status.json",
        f"nohup {KNOWNGOOD} run >> nohup.out 2>&1",
        f"cp matrix.yaml other.yaml && {KNOWNGOOD} lock -f other.yaml",
    ]
    assert shell(lab, " && ".join(lines)).returncode == 0
    after = lab.run("status").cell
    assert (after["status"], after["inputs"]) == ("passed", before["inputs"])


def test_a_reader_that_leaves_does_not_stop_the_run(lab):
    before = len(lab.evidence("training"))
    assert shell(lab, f"{KNOWNGOOD} run --retest 2>&1 | head -1").returncode == 0
    assert len(lab.evidence("training")) == before + 1


def test_a_retest_with_a_dead_engine_is_no_success(lab):
    done = shell(lab, f"{KNOWNGOOD} test --retest --strict", DOCKER_HOST=f"unix://{lab.folder}/no")
    assert (done.returncode, "Cannot reach the container engine" in done.stderr) == (3, True)
    assert lab.run("status").cell["status"] == "passed"


def test_a_changed_supervisor_rebuilds_and_retests_nothing(lab, tmp_path):
    root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    copy = f"cp -r {root}/{{src,images,entrypoints,matrix.lock}} {tmp_path}"
    comment = f"echo '# a release' >> {tmp_path}/entrypoints/supervisor/gate.py"
    before = lab.evidence()
    done = shell(lab, f"{copy} && {comment} && {KNOWNGOOD} run", PYTHONPATH=f"{tmp_path}/src")
    assert (done.returncode, lab.evidence()) == (0, before), done.stderr


def test_a_terminal_that_closes_leaves_no_container(engine, base_image, tmp_path):
    lab = Lab(tmp_path, "import time\nwhile True: print('é'); time.sleep(0.2)\n")
    ours = {"label": "dev.knowngood.cell"}
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the suite may run under nohup
    try:
        with lab.start("run") as process:
            read_until(process, "training one epoch")
            ours["ancestor"] = lab.run("status").cell["digest"]
            wait_until(lambda: engine.api.containers(filters=ours))
            process.send_signal(signal.SIGHUP)
            assert process.wait(120) == 130
        assert not engine.api.containers(all=True, filters=ours)
        assert lab.run("status").cell["status"] == "pending"
    finally:
        signal.signal(signal.SIGHUP, inherited)
        lab.forget(engine)


def test_a_terminal_of_ascii_alone_still_shows_a_failure(engine, base_image, tmp_path):
    lab = Lab(tmp_path, "raise SystemExit('época')\n")
    try:
        done = shell(lab, f"{KNOWNGOOD} run", PYTHONIOENCODING="ascii")
    finally:
        lab.forget(engine)
    assert (done.returncode, "\\xe9poca" in done.stdout) == (1, True), done.stderr
