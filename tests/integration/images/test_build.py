"""Builds on Docker 26: reproducibility, interruption, progress, and an engine that goes away."""

import os
import pickle
import pty
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from knowngood.images import bootstrap
from knowngood.images.build import frontend
from knowngood.system import folders
from knowngood.system.engine import connect, daemon
from knowngood.system.errors import HostError
from tests.support import engines, registry
from tests.support.builds import Workshop
from tests.support.waiting import wait_until

BUILD_PICKLED = """
import pickle, sys
from knowngood.images.build import batch as build
from knowngood.system import engine
build.build_all(engine.connect(), pickle.load(open(sys.argv[1], "rb")))
"""


@pytest.fixture(scope="module")
def private(engine):
    with engines.docker() as running:
        yield running


@pytest.fixture
def shop(private, tmp_path):
    private.start()
    return Workshop(connect(private.host), tmp_path)


def start_building(shop, job, **options):
    (shop.folder / "jobs").write_bytes(pickle.dumps([job]))
    env = {**os.environ, "DOCKER_HOST": shop.engine.host, **options.pop("env", {})}
    command = [sys.executable, "-c", BUILD_PICKLED, shop.folder / "jobs"]
    return subprocess.Popen(command, env=env, **options)


def running(marker):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.read_bytes() == f"sleep\0{marker}\0".encode():
                return True
    return False


def when_running(marker, action):
    thread = threading.Thread(target=lambda: (wait_until(lambda: running(marker)), action()))
    thread.start()
    return thread


def test_cold_builds_on_two_engines_give_one_digest(shop):
    body = "COPY note /\nRUN mkdir d; cp note copy; ln copy d/hard; ln -s d soft; rm etc/issue"
    job = shop.job("a", body, files={"note": "text"})
    first = shop.build(job)["a"]
    time.sleep(1)
    os.utime(job.folder / "note")
    with engines.docker() as other:
        second = Workshop(connect(other.host), shop.folder).build(job)["a"]
    assert first.error is None
    assert (second.image_id, second.config_digest) == (first.image_id, first.config_digest)
    check = "test ! -e /etc/issue && cat /soft/hard && stat -c ' %h' /copy"
    command = ["docker", "-H", shop.engine.host, "run", "--rm", "--network=none", "--pull=never"]
    assert subprocess.check_output([*command, job.tag, "sh", "-c", check]) == b"text 2\n"


def test_reused_layers_survive_the_removal_of_the_image_that_brought_them(shop):
    body = "RUN head -c 1M /dev/urandom > /big\nCOPY code /"
    old = shop.build(shop.job("old", body, files={"code": "1"}))["old"]
    new = shop.build(shop.job("new", body, files={"code": "2"}))["new"]
    layers = [shop.engine.image(built.image_id).layers for built in (old, new)]
    assert layers[0][:2] == layers[1][:2]
    assert layers[0][0] == shop.engine.image(shop.base).layers[0]
    shop.engine.untag(old.job.tag)
    with registry.serve() as target, engines.docker(old=True) as older:
        shop.engine.tag(new.image_id, f"{target.address}/x", "1")
        shop.engine.push(f"{target.address}/x", "1")
        puller = connect(older.host)
        puller.pull(f"{target.address}/x:1")
        assert puller.image(f"{target.address}/x:1").id == new.config_digest
    shop.engine.untag(f"{target.address}/x:1")
    shop.clear()
    assert shop.build(new.job)["new"].image_id == new.image_id


def test_an_image_removed_in_the_middle_of_a_build_costs_only_a_second_export(shop):
    shared = "RUN head -c 1M /dev/urandom > /big"
    old = shop.build(shop.job("old", shared))["old"]
    marker = f"2.{os.getpid()}"
    remover = when_running(marker, lambda: shop.engine.untag(old.job.tag))
    new = shop.build(shop.job("new", f"{shared}\nRUN sleep {marker}"))["new"]
    remover.join()
    assert (new.error, list(shop.tags())) == (None, ["new"])
    with registry.serve() as target:
        shop.engine.tag(new.image_id, f"{target.address}/x", "1")
        shop.engine.push(f"{target.address}/x", "1")


def test_independent_builds_overlap(shop):
    """Each waits for a file that the other leaves in a shared mount."""
    step = "RUN --mount=type=cache,target=/m touch /m/{} && timeout 60 sh -c 'until ls /m/{}; do sleep .1; done'"  # noqa: E501
    jobs = shop.job("a", step.format("a", "b")), shop.job("b", step.format("b", "a"))
    assert [built.error for built in shop.build(*jobs, parallel=2).values()] == [None, None]


def test_a_job_too_big_for_the_disk_is_refused_alone(shop):
    built = shop.build(shop.job("huge", "RUN true", size=10**16), shop.job("small", "ENV A=1"))
    assert "Not enough disk space" in built["huge"].error
    assert built["huge"].host_fault
    assert list(shop.tags()) == ["small"]


def test_a_missing_bootstrap_base_is_not_looked_for_elsewhere(shop):
    built = shop.build(shop.job("a", "", parent="localhost/knowngood-base:trixie"))["a"]
    assert (built.host_fault, "--bootstrap-base" in built.error) == (True, True)
    assert "load metadata" not in built.job.log.read_text()


def test_ctrl_c_ends_the_step_and_leaves_nothing(shop):
    marker = f"600.{os.getpid()}1"
    process = start_building(shop, shop.job("a", f"RUN sleep {marker}"), stderr=subprocess.DEVNULL)
    wait_until(lambda: running(marker))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    wait_until(lambda: not running(marker))
    assert shop.tags() == {}
    assert list(folders.cache().glob(f"work/*/{process.pid}-*")) == []


def test_after_kill_9_the_step_ends_and_the_next_run_cleans_up(shop):
    marker = f"600.{os.getpid()}2"
    process = start_building(shop, shop.job("a", f"RUN sleep {marker}"), stderr=subprocess.DEVNULL)
    wait_until(lambda: running(marker))
    process.kill()
    process.wait()
    wait_until(lambda: not running(marker))
    assert shop.build(shop.job("a", "ENV A=1"))["a"].error is None
    assert list(folders.cache().glob(f"work/*/{process.pid}-*")) == []


def test_an_engine_that_stops_is_a_host_fault_and_keeps_its_images(shop, private):
    marker = f"600.{os.getpid()}3"
    stopper = when_running(marker, private.stop)
    built = shop.build(shop.job("a", f"RUN sleep {marker}"))["a"]
    stopper.join()
    assert (built.image_id, built.host_fault) == (None, True)
    with pytest.raises(HostError, match="Cannot reach the container engine at"):
        connect(private.host)
    private.start()
    assert connect(private.host).image(shop.base) is not None


def test_a_terminal_gets_live_lines_and_a_log_gets_plain_ones(shop):
    ours, theirs = pty.openpty()
    job = shop.job("live", "RUN sleep 1")
    process = start_building(shop, job, stderr=theirs, env={"TERM": "xterm", "CI": ""})
    os.close(theirs)
    screen = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            screen += chunk
    assert process.wait() == 0
    assert all(part in screen for part in (b"\x1b[2K", b"RUN sleep 1", b"live: built in"))
    log = start_building(
        shop, shop.job("plain", "RUN sleep 3"), stderr=subprocess.PIPE
    ).communicate()[1]
    assert (b"RUN sleep 3" in log, b"\x1b" in log) == (True, False)


def test_a_client_without_buildx_is_made_up_for(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "no-plugins"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/docker").write_text("#!/bin/sh\n[ $1 = --version ] && echo version 28.2.2\n")
    (tmp_path / "bin/docker").chmod(0o755)
    (tmp_path / "bin/sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert shop.build(shop.job("a", "RUN true"))["a"].error is None
    monkeypatch.setenv("KNOWNGOOD_HOME", str(tmp_path / "home"))
    with pytest.raises(HostError, match="docker-buildx"):
        frontend.find_frontend(shop.engine)


def test_debian_12s_client_builds_without_buildx(engine, tmp_path, monkeypatch):
    with engines.docker(old=True) as older, monkeypatch.context() as patch:
        shop = Workshop(connect(older.host), tmp_path)
        patch.setenv("PATH", str(older.unpacked / "usr/bin"), prepend=os.pathsep)
        patch.setattr(frontend, "_BUILDX_VERSION", (99, 0))
        assert frontend.find_frontend(shop.engine).command[:2] == ("docker", "build")
        built = shop.build(shop.job("a", "RUN --mount=type=secret,id=ca-bundle ls /run/secrets/*"))
        assert (built["a"].error, shop.tags()) == (None, {"a": built["a"].config_digest})


def test_an_engine_starts_in_a_deep_folder_and_is_deleted_whole(engine):
    top = engines.scratch_folder()
    try:
        with engines.docker(folder=top / ("deep folder " * 12)) as deep:
            assert connect(deep.host).has_containerd_store
        assert (deep.pid(), deep.runtime.exists(), list(top.iterdir())) == (None, False, [])
    finally:
        daemon.remove_mounted(top)


@pytest.mark.heavy
def test_the_base_is_made_the_same_twice(engine, tmp_path, monkeypatch):
    ids = []
    for home in ("first", "second"):
        with engines.docker() as own, monkeypatch.context() as patch:
            patch.setenv("KNOWNGOOD_HOME", str(tmp_path / home))
            fresh = connect(own.host)
            ids.append(fresh.image(bootstrap.ensure(fresh, "bookworm")).id)
    assert ids[0] == ids[1]
