import json
import subprocess
import sys
from pathlib import Path

import pytest

from knowngood.cli import SECTIONS, invoke
from tests.support import ROOT

COMMANDS = [name for section in SECTIONS.values() for name in section]


@pytest.fixture
def knowngood(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")

    def run(*arguments):
        code = invoke([*arguments, "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_json_and_is_documented(name, capsys):
    assert invoke([name, "--help"]) == 0
    assert "--json" in capsys.readouterr().out
    assert f"| `{name}" in (ROOT / "docs/commands.md").read_text()


def test_help_imports_nothing_heavy():
    script = "import sys, knowngood.cli as c; c.invoke(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"docker", "pydantic", "requests"} & set(loaded)


def test_what_needs_no_engine_works_without_one(knowngood):
    code, document = knowngood("init")
    assert (code, document["written"]) == (0, ["matrix.yaml"])
    for command in ("plan", "status"):
        code, document = knowngood(command)
        (cell,) = document["cells"]
        assert (code, cell["id"], cell["status"]) == (0, "dynet-cpu", "pending")
    assert (cell["digest"], cell["tags"]) == (None, [])
    assert knowngood("render")[0] == 0
    assert "FROM" in Path("images/cells/dynet-cpu/Dockerfile").read_text()


def test_exit_codes(knowngood):
    assert knowngood("plan")[0] == 2
    knowngood("init")
    assert knowngood("status", "--strict")[0] == 1
    assert knowngood("status", "nothing")[0] == 2
    assert knowngood("run", "--bogus")[0] == 2
    assert knowngood("test")[0] == 2
    assert knowngood("dismiss", "abcdef", "--reason", "x")[0] == 2
    assert knowngood("lock", "--locked", "--bootstrap-base")[0] == 2
    code, document = knowngood("run")
    assert code == 3
    assert "no-engine" in document["errors"][0]


def test_init_overwrites_nothing(knowngood):
    Path("matrix.yaml").write_text("mine")
    assert knowngood("init")[0] == 2
    assert Path("matrix.yaml").read_text() == "mine"
