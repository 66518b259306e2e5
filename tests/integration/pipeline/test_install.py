"""Installed outside the checkout, `knowngood init && knowngood run` publishes an image."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def image(engine):
    """A name in place of the starter's, whose tags may be in use on a developer's engine."""
    name = f"install-test-{secrets.token_hex(4)}"
    yield name
    for repository in (name, f"{name}-candidate"):
        for tag in engine.tags(repository):
            engine.untag(f"{repository}:{tag}")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it would be committed."""
    copy = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Test"]):
        run("git", *identity, *command, cwd=copy)
    return copy


def install(requirement, folder):
    """A new environment with only what the package declares; returns its `knowngood`."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", "--no-compile", requirement)
    return folder / "bin/knowngood"


def test_from_a_wheel_and_from_a_git_url(repository, engine, image, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{repository.as_uri()}"}
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    digests = set()
    for name, requirement in sources.items():
        knowngood = install(requirement, tmp_path / name)
        project = tmp_path / f"{name} project"
        project.mkdir()
        options = {"cwd": project, "env": env}
        run(knowngood, "init", **options)
        matrix = project / "matrix.yaml"
        matrix.write_text(re.sub(r"(?m)^image: \S+", f"image: {image}", matrix.read_text()))
        cells = json.loads(run(knowngood, "run", "--json", **options))["cells"]
        passed = next(cell for cell in cells if cell["status"] == "passed")
        assert {engine.image(tag).id for tag in passed["tags"]} == {passed["digest"]}
        digests.add(passed["digest"])
    assert len(digests) == 1
