"""Faults in real components. After each, the next run finishes and nothing false was published."""

import json
import os
import signal
import subprocess

import pytest
from docker import APIClient

from knowngood.cli import invoke
from knowngood.gate.job import Job
from knowngood.system.engine import connect
from knowngood.system.registry.repository import Repository
from tests.support import engines
from tests.support import registry as registries
from tests.support.labs import HEALTHY, WORKLOAD, Lab, finish, read_until
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("engine")

# Trains once `signals/hold` is gone, so that a test decides how long an epoch lasts.
HELD = f"import os, time\nwhile os.path.exists('signals/hold'): time.sleep(0.1)\n{HEALTHY}"


def held_lab(folder, **settings):
    data = {"source": "signals", "target": "signals", "version": "1"}
    lab = Lab(folder, HELD, workload=WORKLOAD | {"data": data}, **settings)
    lab.write("signals/hold", "")
    return lab


def release(lab):
    (lab.folder / "signals/hold").unlink()


def containers(engine, lab, **filters):
    filters["label"] = f"org.opencontainers.image.title={lab.image}"
    return engine.api.containers(all=True, filters=filters)


def in_its_epoch(engine, lab):
    process = lab.start("run")
    read_until(process, "training one epoch")
    wait_until(lambda: containers(engine, lab, status="running"))
    return process


def kill(process):
    process.kill()
    process.communicate()


def assert_only_passes_are_tagged(lab):
    passed = {json.loads(p.read_text())["image"]["digest"] for p in lab.evidence("training-passed")}
    repository = Repository(lab.repository)
    assert {repository.digest(tag) for tag in repository.tags()} <= passed


def assert_finishes(lab):
    result = lab.run("run")
    assert len(result.cells["python-cpu"]["tags"]) == 3, result.stderr
    return result


def test_kill_9_at_every_stage(tmp_path, engine, registry):
    cuda = {"framework": "python", "cuda": "11.8", "gpu": "sm35"}
    lab = held_lab(tmp_path, registry=registry, include=cuda)
    for stage in ("Wrote matrix.lock", "built in", "pushing", "inspecting", "rehearsing"):
        process = lab.start("run")
        read_until(process, stage)
        if stage == "rehearsing":
            wait_until(lambda: containers(engine, lab, status="running"))
        kill(process)
        assert_only_passes_are_tagged(lab)
    release(lab)
    for stage in ("training one epoch", "published"):
        process = lab.start("run")
        read_until(process, stage)
        kill(process)
        assert_only_passes_are_tagged(lab)
    assert assert_finishes(lab).cells["python-cuda11.8-sm35"]["status"] == "untested"
    assert_only_passes_are_tagged(lab)
    assert containers(engine, lab) == []


def test_ctrl_c_leaves_no_container_and_two_runs_take_turns(tmp_path, engine):
    lab = held_lab(tmp_path)
    process = in_its_epoch(engine, lab)
    os.killpg(process.pid, signal.SIGINT)
    finish(process, 130)
    assert (containers(engine, lab), lab.evidence("training")) == ([], [])

    first = in_its_epoch(engine, lab)
    second = lab.start("run")
    read_until(second, "Waiting")
    release(lab)
    assert finish(first).cells == finish(second).cells
    assert (len(lab.evidence("training")), len(engine.tags(lab.repository))) == (1, 3)


def test_a_container_that_is_killed_or_paused_from_outside_blames_no_image(
    tmp_path, engine, monkeypatch
):
    lab = held_lab(tmp_path)
    process = in_its_epoch(engine, lab)
    engine.api.kill(containers(engine, lab)[0])
    assert "ended from outside" in finish(process, 3).cell["reason"]

    def start_paused(api, container, start=APIClient.start):
        start(api, container)
        api.pause(container)

    monkeypatch.setattr(APIClient, "start", start_paused)
    monkeypatch.setattr(Job, "deadline", 1)
    assert invoke(["test", "-f", str(tmp_path / "matrix.yaml")]) == 3
    assert "paused" in lab.run("status", code=3).cell["reason"]
    assert containers(engine, lab) == []
    release(lab)
    assert_finishes(lab)


def test_a_full_disk(tmp_path, engine):
    lab = held_lab(tmp_path)
    state = tmp_path / ".knowngood"
    state.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", state], check=True)
    try:
        process = in_its_epoch(engine, lab)
        with pytest.raises(OSError, match="No space"):
            (state / "filler").write_bytes(bytes(4 << 20))
        release(lab)
        full = finish(process, 3)
        assert engine.tags(lab.repository) == {}
        assert "No space left" in full.stderr
        (state / "filler").unlink()
        assert "damaged" not in assert_finishes(lab).stderr
    finally:
        subprocess.run(["umount", "--lazy", state], check=True)


def test_an_engine_that_restarts_mid_epoch(tmp_path, registry):
    lab = held_lab(tmp_path, registry=registry)
    lab.run("build")
    with engines.docker() as daemon:
        lab.env["DOCKER_HOST"] = daemon.host
        other = connect(daemon.host)
        process = in_its_epoch(other, lab)
        daemon.stop()
        assert finish(process, 3).cell["status"] == "inconclusive"
        daemon.start()
        release(lab)
        assert_finishes(lab)
        assert containers(other, lab) == []


def test_a_registry_that_drops_mid_push_and_then_mends_damaged_evidence(tmp_path):
    storage = tmp_path / "storage"
    with registries.serve(storage=storage) as first:
        lab = Lab(tmp_path / "lab", registry=first.address)
        process = lab.start("run")
        read_until(process, "pushing")
        wait_until(lambda: any(storage.glob("docker/*/*/repositories/*/_uploads/*")))
        first.process.kill()
        assert finish(process, 3).cell["status"] == "inconclusive"
    with registries.serve(storage=storage, port=int(first.address.split(":")[1])):
        assert_finishes(lab)
        assert_only_passes_are_tagged(lab)
        (passed,) = lab.evidence("training-passed")
        intact = passed.read_bytes()
        passed.write_bytes(intact[:100])
        assert lab.run("status").cell["status"] == "pending"
        assert_finishes(lab)
        assert [path.read_bytes() for path in lab.evidence("training")] == [intact]
