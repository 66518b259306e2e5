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
        ("--gpu RTX5070 --framework jax==0.4.30 --cuda 12.9", "fails", "no-kernel-image"),
        ("--gpu B200 --framework jax==0.4.26", "fails", "no-framework-build"),
        ("--gpu RTX5070 --framework jax==0.4.20", "fails", "no-kernel-image"),
        ("--gpu RTX5070 --framework jax==0.5.3", "depends", "no-kernel-image"),
        ("--gpu RTX5070 --framework jax==0.6.2", "works", None),
        ("--gpu H100 --framework jax==0.4.30", "works", None),
        ("--gpu H100 --framework jax==0.4.20", "depends", "no-kernel-image"),
        ("--gpu sm87 --framework jax==0.6.2", "depends", "no-kernel-image"),
        ("--gpu RTX4090 --framework jax==0.4.14", "works", None),
        ("--gpu RTX3080 --framework jax==0.1.74", "depends", "no-kernel-image"),
        ("--gpu RTX3090 --framework tensorflow==1.15.5 --cuda 10.0", "fails", "no-kernel-image"),
        ("--gpu RTX3090 --framework tensorflow==1.15.5", "fails", "no-framework-build"),
        ("--gpu B200 --framework tensorflow==2.19.0", "depends", "no-kernel-image"),
        ("--gpu RTX5090 --framework tensorflow==2.19.0 --cuda 12.5", "fails", "no-kernel-image"),
        ("--gpu RTX5090 --framework tensorflow==2.19.0 --cuda 12.8 --archs 12.0", "works", None),
        ("--gpu H100 --framework tensorflow==2.14.0", "depends", "no-kernel-image"),
        ("--gpu V100 --framework tensorflow==1.14.0", "works", None),
        ("--gpu RTX2080 --framework tensorflow==1.12.0", "depends", "no-kernel-image"),
        ("--gpu V100 --framework tensorflow==1.4.0", "depends", "no-kernel-image"),
        ("--gpu RTX3090 --framework torch==1.4.0 --cuda 10.1", "fails", "no-kernel-image"),
        ("--gpu K40m --framework torch==1.2.0", "works", None),
        ("--gpu K40m --framework torch==1.3", "fails", "no-kernel-image"),
        ("--gpu K40m --framework torch==1.3.1", "fails", "no-kernel-image"),
        ("--gpu RTX2080 --framework torch==1.3.1", "works", None),
        ("--gpu GTX1080 --framework torch==1.2.0 --cuda 10.0", "works", None),
        ("--gpu GTX1080 --framework torch==1.2.0 --cuda 10.1", "depends", "no-kernel-image"),
        ("--gpu GTX1080 --framework torch==0.4.1", "depends", "no-kernel-image"),
        ("--gpu RTX3090 --framework torch==1.2.0", "fails", "no-framework-build"),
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
        "matrix:\n  framework: [torch, torch==2.1.2, tensorflow, jax, jax==0.4.30, marian, dynet,\n"
        "    torch==1.4.0, tensorflow==2.15.0, tensorflow==2.19.1]\n"
        "  cuda: [10.1, 11.1, 11.8, 12.1, 12.5, 12.8, 13.0]\n  gpu: [sm35, sm61, sm89, sm120]\n"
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


def test_a_build_for_windows_that_has_the_code_is_mentioned(check):
    answer = check("--gpu V100 --framework torch==2.7.0 --cuda 12.8")
    assert answer["verdict"] == "fails"
    assert "Windows" in answer["warnings"][0]
    assert check("--gpu P100 --framework torch==2.9.0 --cuda 12.8")["warnings"] == []


@pytest.mark.parametrize("cuda", ["", "--cuda 12.2"])
def test_a_release_that_pip_cannot_install_with_cuda_says_why(check, cuda):
    found = check(f"--gpu T4 --framework tensorflow==2.15.0 {cuda}")
    assert "tensorrt-libs" in found["reason"]
    assert found["nearest"]["release"] == "2.15.1"


def test_a_release_before_the_catalogue_says_that_it_is_not_planned(check):
    assert "`plan` has no image" in check("--gpu V100 --framework torch==1.1.0")["warnings"][-1]


def test_a_release_with_no_build_that_fits_says_why_one_does_not(check):
    assert "INVALID_PTX" in check("--gpu RTX5090 --framework tensorflow==2.19")["reason"]


def test_a_failure_names_the_nearest_build(check):
    nearest = check("--gpu GTX1080 --framework torch==2.8.0+cu128")["nearest"]
    assert "torch==2.8.0+cu126" in nearest["install"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--gpu RTX4090 --cuda 11.7", "use 11.8"),
        ("--gpu RTX4090 --framework torch==1.10.0+cu113", "NVRTC"),
        ("--gpu H20 --cuda 12.1", "cuBLAS"),
        ("--gpu K80 --framework torch==2.7.1+cu118", "cuDNN 9"),
        ("--gpu RTX5070 --framework tensorflow==2.20.0", "INVALID_PTX"),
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


@pytest.mark.parametrize(
    ("arguments", "warns"),
    [
        ("--framework paddle==3.2.0 --cuda 12.8", True),
        ("--framework paddle", True),
        ("--framework torch==2.5.1", False),
    ],
)
def test_a_build_that_only_the_layers_lack_is_not_said_not_to_exist(check, arguments, warns):
    answer = check(f"--gpu RTX5070 {arguments}")
    assert answer["cause"] == "no-framework-build"
    assert any("from elsewhere" in each for each in answer["warnings"]) == warns


@pytest.mark.parametrize(
    ("arguments", "verdict", "cuda"),
    [
        ("--gpu T4 --framework paddle==2.3.2", "works", "10.2"),
        ("--gpu GTX1080 --framework paddle==2.5.2 --cuda 11.8", "fails", "11.8"),
        ("--gpu RTX3090 --framework paddlepaddle-gpu==2.5.2.post117", "depends", "11.7"),
        ("--gpu RTX5070 --framework paddle==3.2.0 --cuda 12.9", "depends", "12.9"),
        ("--gpu RTX5070 --framework paddle==3.2.0 --cuda 12.6", "fails", "12.6"),
    ],
)
def test_a_published_paddle_is_judged_though_no_layer_makes_it(check, arguments, verdict, cuda):
    answer = check(arguments)
    assert answer["verdict"] == verdict
    assert f"for CUDA {cuda}" in answer["reason"] or "cannot compile" in answer["reason"]
    assert ("`plan` has no image" in str(answer)) == (verdict != "fails")


@pytest.mark.parametrize(
    "arguments",
    [
        "--framework jax==0.5.1 --cuda 12",
        "--framework jax[cuda12]==0.5.1",
        "--framework jaxlib==0.5.1 --cuda cuda12",
    ],
)
def test_for_jax_a_major_version_means_a_build_of_it(check, arguments):
    answer = check(f"--gpu RTX3090 {arguments}")
    assert answer["verdict"] == "works"
    assert answer["cuda"].startswith("12.")


@pytest.mark.parametrize(
    ("arguments", "cuda"),
    [
        ("--cuda cu92", "9.2"),
        ("--cuda 11", "11.0"),
        ("--cuda 11 --framework dynet", "11.0"),
        ("--cuda 12 --framework torch", "12.0"),
        ("--cuda cu92 --framework torch", "9.2"),
        ("--cuda 12.3 --framework tensorflow[and-cuda]==2.17.0", "12.3"),
    ],
)
def test_short_spellings_of_cuda_keep_their_meaning(check, arguments, cuda):
    assert check(f"--gpu sm61 {arguments}")["cuda"] == cuda


def test_a_jax_that_fails_is_not_said_to_lack_a_build(check):
    answer = check("--gpu RTX5090 --framework jax[cuda12]==0.4.30")
    assert (answer["verdict"], answer["cause"] == "no-framework-build") == ("fails", False)
