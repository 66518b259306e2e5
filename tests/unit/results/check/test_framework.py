import json

import pytest

from knowngood.cli import invoke
from knowngood.results import known_good
from knowngood.results.check.framework import Builds, Question
from knowngood.results.known_good import Failure, Image, KnownGood, Pass, Revoked
from tests.support.evidence import open_project


@pytest.fixture
def check(capsys):
    def run(arguments):
        code = invoke(["check", *arguments.split(), "--json"])
        document = json.loads(capsys.readouterr().out)
        assert code == document.get("exit_code", document.get("verdict") == "fails")
        return document

    return run


@pytest.mark.parametrize(
    ("arguments", "verdict", "cause"),
    [
        ("--gpu GTX1080 --cuda 12.8 --framework torch", "fails", "no-kernel-image"),
        ("--gpu T4 --cuda 12.4 --framework marian", "fails", "no-framework-build"),
        ("--gpu T4 --framework marian", "works", None),
        ("--gpu RTX5090 --framework torch==2.5.1", "fails", "no-framework-build"),
        ("--gpu RTX5090 --framework torch==2.8.0", "works", None),
        ("--gpu RTX5090 --framework torch==2.9.0.dev20250101+cu128", "works", None),
        ("--gpu RTX5090 --cuda 2.5.1+cu121", "fails", "no-kernel-image"),
        ("--gpu A100 --framework pytorch==2.5.1+cu121 --driver 13.0", "works", None),
        (
            "--gpu RTX3090 --framework torch==2.8.0 --cuda 12.8 --driver 11.4",
            "fails",
            "driver-too-old",
        ),
        ("--gpu GTX1080 --cuda 12.8 --framework torch --archs 6.1", "works", None),
    ],
)
def test_verdicts(check, arguments, verdict, cause):
    found = check(arguments)
    assert (found["verdict"], found["cause"]) == (verdict, cause)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Give --cuda"),
        ("--framework torch>=2", "like torch or torch==2.5.1"),
        ("--cuda 2.5.1", "a framework's release"),
        ("--cuda 535.104.05", "is a driver version"),
    ],
)
def test_a_mix_up_is_named(check, arguments, words):
    assert words in check(f"--gpu T4 {arguments}")["error"]


def test_it_agrees_with_plan(tmp_path):
    matrix = (
        "version: 1\nimage: x\nworkload: {command: python t.py, epoch_done: x, outputs: m}\n"
        "matrix:\n  framework: [torch, torch==2.1.2, tensorflow, jax, marian, dynet]\n"
        "  cuda: [11.1, 11.8, 12.1, 12.8, 13.0]\n  gpu: [sm35, sm61, sm89, sm120]\n"
        "  driver: [any, 470]\n"
    )
    cells = open_project(tmp_path, matrix).plan.cells
    askers = {}
    for cell in cells:
        target, driver = cell.target, cell.driver and str(cell.driver)
        key = (target.framework, Question(target.gpu, driver))
        askers[key] = askers.get(key) or Builds(*key, None, None)
        answer = askers[key].judge(target.cuda, target.version).answer
        assert (answer.cause if answer.verdict == "fails" else None) == cell.cause, cell.id
    assert 0 < sum(bool(cell.recipe) for cell in cells) < len(cells)


def test_builds_are_listed_best_first_with_their_commands(check):
    builds = check("--gpu GTX1080 --driver 535 --framework torch==2.7.1")["builds"]
    assert [(each["release"], each["cuda"]) for each in builds[:2]] == [
        ("2.7.1", "11.8"),
        ("2.7.1", "12.6"),
    ]
    assert builds[1]["install"] == "pip install torch==2.7.1"


def test_a_failure_names_the_nearest_build(check):
    nearest = check("--gpu GTX1080 --framework torch==2.8.0+cu128")["nearest"]
    assert "torch==2.8.0+cu126" in nearest["install"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--gpu RTX4090 --cuda 11.7", "use 11.8"),
        ("--gpu RTX4090 --framework torch==1.10.0+cu113", "NVRTC"),
        ("--gpu H20 --cuda 12.1", "cuBLAS"),
    ],
)
def test_a_librarys_fault_warns_and_excludes_nothing(check, arguments, words):
    found = check(arguments)
    assert (found["verdict"] != "fails", found["repeat"]) == (True, 1)
    assert words in " ".join(found["warnings"])
    assert check("--gpu H100 --cuda 12.1")["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "revoked", "verdict", "observed"),
    [
        ("--gpu sm61 --cuda 12.8 --driver 570", False, "works", True),
        ("--gpu sm61 --driver 570", False, "works", True),
        ("--gpu sm61 --cuda 12.8 --driver 570", True, "fails", False),
        ("--gpu sm61 --cuda 12.8 --driver 575", False, "fails", False),
        ("--gpu sm61 --cuda 12.8 --driver 570 --framework torch==2.8.0", False, "fails", False),
        ("--gpu sm86 --cuda 12.8 --driver 570", False, "fails", True),
        ("--gpu sm86 --cuda 12.8 --driver 580", False, "works", False),
    ],
)
def test_evidence_outranks_prediction(check, tmp_path, arguments, revoked, verdict, observed):
    day = "2031-01-02T00:00:00Z"
    passed = (Pass("sm61", None, "570.86", day), Pass("sm86", None, "570.86", day))
    failed = (Failure("sm86", "570.86", "hang", day), Failure("sm86", "580.65", "nan-loss", day))
    image = Image("torch-cuda12.8-sm61", "torch", "12.8", "sm61", (), "d", "r", (), passed, failed)
    listed = KnownGood(day, "x", (image,), (Revoked(digest="d", reason="bad"),) * revoked)
    (tmp_path / "known-good.json").write_text(known_good.dumps(listed))
    found = check(f"--framework torch {arguments} --from {tmp_path}")
    assert (found["verdict"], found["observed"]) == (verdict, observed)
