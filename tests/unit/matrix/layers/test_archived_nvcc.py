"""CUDA 11.1 and 11.2 take their compiler from Debian 11, and must not need it to be alive."""

import hashlib
import os
import runpy
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from knowngood.images import lock
from knowngood.images.lock import apt
from knowngood.resources import LAYERS
from knowngood.system import mirrors
from tests.support.results import Checkout

OLD = "debian:bullseye-slim"


@pytest.fixture
def project(tmp_path):
    return Checkout(tmp_path, {"framework": "dynet", "cuda": "11.1", "gpu": "sm86"}).project


def test_no_debian_11_is_built_on_or_asked(project):
    (cell,) = project.plan.cells
    assert [base.suite for base in project.renderer.render(cell.recipe).bases] == ["bookworm"]
    step = next(step for step in cell.recipe.stack.steps if step.name == "debian-nvcc")
    pins = apt.solve(step.base, step.needs.apt, (), bootstrap=False)
    assert pins == lock.pins_of(project.lock, cell.recipe.stack, project.source)[step.name].apt
    listed = (step.folder / "archived.txt").read_text()
    assert all(f"/{pin.replace('=', '_')}_amd64.deb" in listed for pin in pins)


def test_a_lock_that_pinned_debian_11_keeps_it_among_the_inputs(project):
    (cell,) = project.plan.cells
    earlier = replace(project.lock, bases={OLD: f"sha256:{'1' * 64}"})
    project.use_lock(lock.without_unused(earlier, [cell.recipe], project.source))
    assert f"{OLD}@sha256:111" in project.subject(cell).settings["base"]


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_packages_come_from_the_archive_that_is_named(site, tmp_path, monkeypatch):
    for place, content in (("mirror", b"other"), ("archive", b"nvcc")):
        (tmp_path / place).mkdir()
        (tmp_path / place / "a_1+b.deb").write_bytes(content)
    (tmp_path / "list").write_text(f"{hashlib.sha256(b'nvcc').hexdigest()} a_1+b.deb\n")
    monkeypatch.syspath_prepend(LAYERS / "installer")
    monkeypatch.setattr("download.CACHE", tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    script = runpy.run_path(LAYERS / "debian-nvcc/archived.py")
    for place, said in (("gone", "it is not there"), ("mirror", "not the file that was locked")):
        monkeypatch.setenv(script["SETTING"], f"{site}/{place}")
        with pytest.raises(SystemExit, match=f"network error.*{said}.*{script['SETTING']}"):
            script["main"]("list")
    monkeypatch.setenv(script["SETTING"], f"{site}/gone {site}/archive/")
    script["main"]("list")
    assert (tmp_path / "a_1+b.deb").read_bytes() == b"nvcc"
    assert script["SETTING"] in mirrors.settings(os.environ, tmp_path)
