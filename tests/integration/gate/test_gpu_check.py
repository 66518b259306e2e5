"""`./dev gpu-check` as far as it goes without a GPU: the real NVRTC, and a stand-in driver.

Every archive under `tests/recorded` came from a real GPU, and is judged again by today's code.
"""

import json
import math
import os
import shutil
import subprocess
import sys

import pynvml
import pytest

from knowngood.cuda.explain import explain_lines
from knowngood.cuda.host import smi
from scripts.gpu_checks import archive, kit, table
from scripts.gpu_checks.judging import judge
from tests.support import ROOT, nvml, ptx, tools

SCRIPT = ROOT / "scripts/gpu_check.py"
BARE_PYTHON = os.path.realpath(sys.executable)  # with none of our packages, as on a GPU machine
RECORDED = sorted((ROOT / "tests/recorded").rglob("*.zip"))
H100 = nvml.Card("NVIDIA H100 80GB HBM3", 90)
MACHINE = {"gpu": "sm90", "driver": "580.65.06"}
BESIDE = "Trace of a context beside a neighbour, in a PID namespace"


@pytest.fixture(scope="module")
def toolkit():
    return {"CUDA_HOME": str(tools.conda("nvrtc", "cuda-nvrtc=12.1").parent)}


def gpu_check(folder, env, *arguments, python=sys.executable):
    """With a kit that holds only pynvml, unless `arguments` name another."""
    (folder / "kit" / kit.KERNELS).mkdir(parents=True, exist_ok=True)
    shutil.copy(pynvml.__file__, folder / "kit")
    manifest = {"gpu": "sm35", "cuda": "11.1", "python": "3.8", "image": "none"}
    (folder / "kit" / kit.MANIFEST).write_text(json.dumps(manifest))
    usual = ["--python=false", f"--kit={folder / 'kit'}", f"--output={folder / 'visit.zip'}"]
    command = [python, SCRIPT, *usual, *arguments]
    done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)
    rows = [line.split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")][1:]
    return done, {row[0][2:]: row[2] for row in rows}


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory, toolkit):
    folder = tmp_path_factory.mktemp("rehearsal")
    env = nvml.install(folder, nvml.Card(), driver="580.65.06", cuda=13000) | toolkit
    only = [f"--only={text}" for text in ("trainer", "kernel", "_86 by", "_90 by", BESIDE)]
    return folder / "visit.zip", *gpu_check(folder, env, *only, python=BARE_PYTHON)


def test_without_a_gpu_it_reports_nothing(tmp_path):
    done, _ = gpu_check(tmp_path, nvml.install(tmp_path, init_error=nvml.DRIVER_NOT_LOADED))
    assert (done.returncode, done.stdout) == (3, "")
    assert "nothing was checked" in done.stderr
    assert not (tmp_path / "visit.zip").exists()


def test_kernels_are_judged_and_a_missing_trainer_is_no_success(rehearsal):
    _, done, results = rehearsal
    assert results[BESIDE] in ("cpu-fallback", "gpu-unproven"), done
    assert results == {
        "PyTorch trainer": "**not run**",
        "PyTorch trainer forced onto the CPU": "**not run**",
        "Kernel compiled for sm86": "passed",
        "Kernel compiled for sm75": "no-kernel-image",
        "Kernel compiled for sm90": "no-kernel-image",
        "DyNet trainer": "**not run**",
        "Code for compute_86 by CUDA 12.1": "runs",
        "Code for compute_90 by CUDA 12.1": "no-kernel-image",
        "Code for sm_86 by CUDA 12.1": "runs",
        "Code for sm_90 by CUDA 12.1": "no-kernel-image",
        BESIDE: results[BESIDE],
    }, done
    assert done.returncode == 3
    assert done.stdout.startswith(table.REHEARSAL)
    assert explain_lines(done.stdout.splitlines()).cause == "no-kernel-image"


def test_a_wrong_verdict_fails_the_check(tmp_path, toolkit):
    blind = nvml.Card("NVIDIA H100 PCIe", 90, lists=False, attributes=False, measures=False)
    env = nvml.install(tmp_path, blind) | toolkit
    done, results = gpu_check(tmp_path, env, "--only=Kernel compiled for sm90")
    assert results == {"Kernel compiled for sm90": "**gpu-unproven**"}, done
    assert done.returncode == 1


def test_out_of_time_it_stops_and_leaves_a_whole_archive(tmp_path, toolkit):
    env = nvml.install(tmp_path, H100) | toolkit
    done, results = gpu_check(tmp_path, env, "--seconds=0", "--only=a context only")
    assert (done.returncode, set(results.values())) == (3, {"**not run**"}), done
    assert "no time was left" in done.stdout
    assert len(list(archive.read(tmp_path / "visit.zip"))) == 1 + len(results)


def test_a_replay_needs_no_driver_and_says_the_same(rehearsal, tmp_path):
    path, done, _ = rehearsal
    again, _ = gpu_check(tmp_path, {}, f"--replay={path}")
    assert (again.returncode, again.stdout) == (done.returncode, done.stdout)
    assert gpu_check(tmp_path, {}, f"--replay={SCRIPT}")[0].returncode == 2


def test_a_replay_judges_the_trace_and_not_the_old_verdict(rehearsal):
    machine, *records = archive.read(rehearsal[0])
    traced = [each for each in records if each["name"] in (BESIDE, "Kernel compiled for sm86")]
    for record in traced:
        assert judge(record, machine).evidence.startswith(record["report"]["reason"])
        assert any("Utilization" in call["call"] and "answer" in call for call in record["nvml"])
    for reading in traced[0]["traces"][0]["trace"]["readings"]:
        reading |= {"listed": {}, "samples": []}
    assert judge(traced[0], machine).got == "cpu-fallback"


def faults_in(path):
    machine, *records = archive.read(path)
    rows = {record["name"]: judge(record, machine) for record in records}
    faults = {name: row for name, row in rows.items() if row.is_wrong}
    for options, text in machine["smi"].items():
        if text and machine["gpu"] not in [gpu.sm for gpu in smi.parse(text).gpus]:
            faults[f"nvidia-smi {options}"] = text
    return faults


@pytest.mark.parametrize("path", [None, *RECORDED], ids=lambda path: path and path.name)
def test_every_archive_is_judged_rightly(rehearsal, path):
    assert next(archive.read(path or rehearsal[0]))["rehearsal"] is (path is None)
    assert faults_in(path or rehearsal[0]) == {}


@pytest.mark.parametrize(
    ("cuda", "target", "error", "is_wrong"),
    [
        ("11.8", "compute_35", 0, False),
        ("13.2", "sm_90", 0, False),
        ("13.2", "compute_90", 222, False),
        ("13.2", "compute_90", 0, True),
        ("13.0", "sm_89", 200, False),
        ("13.0", "sm_89", 0, True),
        ("13.0", "sm_90a", 209, True),
        ("13.0", "sm_89", 999, True),
    ],
)
def test_the_driver_must_agree_with_the_model(cuda, target, error, is_wrong):
    log = f"cuModuleLoadData: CUDA error {error}: words" if error else ""
    record = {"kind": "code", "cuda": cuda, "target": target, "exit": int(bool(error)), "log": log}
    assert judge(record, MACHINE).is_wrong is is_wrong


@pytest.mark.parametrize(
    ("pair", "gpu", "got"),
    [
        ((1.001, 1), {}, "agree"),
        ((1.01, 1), {}, "differ"),
        ((math.nan, 1), {}, "differ"),
        ((1, 1), {"exit": -11}, "error"),
        ((1, 1), {"log": []}, "cpu-fallback"),
    ],
)
def test_operations_must_agree_and_have_run_on_the_gpu(pair, gpu, got):
    run = {"exit": 0, "log": ["[dynet] Device(s) selected: 0"]}
    record = {"kind": "operations", "furthest": {"tanh (3, 2, 1)": {"value": pair}}, "missing": []}
    assert judge(record | {"runs": {"cpu": run, "gpu": run | gpu}}, MACHINE).got == got


def test_a_log_is_explained():
    record = {"kind": "log", "expected": ["no-gpu-visible"]}
    assert not judge(record | {"log": "RuntimeError: No CUDA GPUs are available"}, MACHINE).is_wrong
    assert judge(record | {"log": "KeyError: 'cuda'"}, MACHINE).is_wrong


# DyNet's operations run on the CPU from their PTX. A whole epoch would take too long that way, so
# the trainer uses the build's host code, while it shows up on the stand-in's GPU.
PYTHON = """\
#!/bin/sh
case "$*" in
*ocrfix*)
    shift 2
    export KNOWNGOOD_DEVICE=cpu PYTHONPATH="$PYTHONPATH:{folder}"
    exec {python} -c 'import pretend; pretend.use_gpu(); import runpy
runpy.run_module("ocrfix", run_name="__main__")' "$@" ;;
*--dynet-gpu*|*requested_gpus*) export LD_PRELOAD={library} ;;
esac
exec {python} "$@"
"""


@pytest.mark.heavy
def test_a_whole_visit_with_a_real_kit(engine, tmp_path):
    carried = tmp_path / "carried"
    make = [sys.executable, "-m", "scripts.gpu_kit", f"--output={carried}"]
    subprocess.run(make, cwd=ROOT, check=True)
    rehearse(carried, tmp_path)


def rehearse(carried, folder):
    """With the real CUDA libraries, and a Python that has no package of ours."""
    wanted = ("python=3.12", "cuda-version=13.0", "cuda-cudart", "cuda-nvrtc")
    python = tools.conda("gpu-machine", *wanted, "libcublas", "libcurand") / "python"
    subprocess.run(["tar", "-xf", carried / kit.DYNET, "-C", folder, "libdynet.so"], check=True)
    library = ptx.build(folder / "libdynet.so", folder / "ptx")
    (folder / "libdynet.so").unlink()
    (folder / "python3.12").write_text(PYTHON.format(python=python, library=library, folder=folder))
    (folder / "python3.12").chmod(0o755)
    env = nvml.install(folder, H100, driver="580.65.06", cuda=13000)
    env |= {"CUDA_HOME": str(python.parent.parent), "PATH": f"{folder}:/usr/bin:/bin"}
    done, results = gpu_check(folder, env, f"--kit={carried}", python=BARE_PYTHON)
    print(done.stdout)
    assert faults_in(folder / "visit.zip") == {}
    assert [name for name in results if "not run" in results[name]] == [
        "PyTorch trainer",
        "PyTorch trainer forced onto the CPU",
    ]
    assert (results["DyNet trainer"], results["DyNet operations"]) == ("passed", "agree")
    assert (folder / "visit.zip").stat().st_size < 16 << 20
