import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest
import zstandard

from knowngood.cli import invoke

LOG = b"step 1 loss 2.5\nRuntimeError: CUDA error: no kernel image is available\n"
PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstandard.compress]


@pytest.fixture
def explain(tmp_path, capsys):
    def run(content, *flags):
        (tmp_path / "log").write_bytes(content)
        code = invoke(["explain", str(tmp_path / "log"), *flags])
        return code, *capsys.readouterr()

    return run


def test_it_prints_the_cause_the_line_and_the_fix(explain):
    code, out, _ = explain(LOG, "--gpu", "RTX 3090")
    cause, line, fix = out.splitlines()
    assert code == 0
    assert cause.startswith("cause: no-kernel-image (")
    assert line == "line:  RuntimeError: CUDA error: no kernel image is available"
    assert fix.startswith("fix:   This GPU is sm86")


@pytest.mark.parametrize("content", [b"", b"all is well\n", b"\xff\xfe"])
def test_no_cause_is_null(explain, content):
    code, out, _ = explain(content, "--json")
    assert code == 0
    assert json.loads(out) == {"cause": None, "line": None, "fix": None, "notes": [], "rule": None}


@pytest.mark.parametrize("pack", PACKERS)
def test_it_reads_compressed_logs(explain, pack):
    appended = pack(b"an earlier run\n" * 9000) + pack(LOG)
    assert json.loads(explain(appended, "--json")[1])["cause"] == "no-kernel-image"


@pytest.mark.parametrize("pack", PACKERS)
def test_damaged_compression_is_bad_input(explain, pack):
    code, _, err = explain(pack(LOG * 50)[:12] + b"\xff" * 60)
    assert code == 2
    assert "the compressed data is damaged" in err


def test_a_library_is_sent_to_inspect(explain):
    code, _, err = explain(b"\x7fELF\x02\x01 no kernel image is available")
    assert code == 2
    assert "knowngood inspect" in err


@pytest.mark.parametrize("flag", ["--cuda", "--gpu", "--driver"])
def test_a_bad_flag_is_bad_input(explain, flag):
    code, _, err = explain(LOG, flag, "banana")
    assert code == 2
    assert "banana" in err


@pytest.mark.parametrize(("name", "reason"), [("absent", "No such file"), ("", "Is a directory")])
def test_an_unreadable_file_is_bad_input(tmp_path, capsys, name, reason):
    assert invoke(["explain", str(tmp_path / name)]) == 2
    assert reason in capsys.readouterr().err


def test_passwords_and_terminal_escapes_do_not_come_back(explain):
    log = b"fatal: unable to access 'https://me:secret@git.example/x'\x1b]0;title\x07\n"
    answer = json.loads(explain(log, "--json")[1])
    assert answer["line"] == "fatal: unable to access 'https://***@git.example/x'"


def test_it_reads_a_pipe_without_importing_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "knowngood", "explain", "-", "--json"]
    done = subprocess.run(command, input=gzip.compress(LOG), capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert json.loads(done.stdout)["cause"] == "no-kernel-image"
    assert "re2" in imported
    assert not imported & {"docker", "pydantic", "requests", "rich", "jinja2"}
