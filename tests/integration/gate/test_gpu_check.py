"""`./dev gpu-check` as far as it goes without a GPU: the real NVRTC, and a stand-in driver."""

import os
import subprocess
import sys

import pytest

from knowngood.cuda.explain import explain_lines
from tests.support import ROOT, nvml, tools

SCRIPT = ROOT / "scripts/gpu_check.py"


@pytest.fixture(scope="module")
def toolkit():
    return tools.conda("nvrtc", "cuda-nvrtc=12.1").parent


def gpu_check(**env):
    command = [sys.executable, SCRIPT, "--python", "false"]
    done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)
    rows = [line.split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")][1:]
    return done, {row[0][2:]: row[2] for row in rows}


def test_without_a_gpu_it_reports_nothing(tmp_path):
    done, _ = gpu_check(**nvml.install(tmp_path, init_error=nvml.DRIVER_NOT_LOADED))
    assert (done.returncode, done.stdout) == (3, "")
    assert "nothing was checked" in done.stderr


def test_kernels_are_judged_and_a_missing_trainer_is_no_success(tmp_path, toolkit):
    env = nvml.install(tmp_path, nvml.Card())
    done, results = gpu_check(**env, CUDA_HOME=str(toolkit))
    assert results == {
        "PyTorch trainer": "**not run**",
        "PyTorch trainer forced onto the CPU": "**not run**",
        "Kernel compiled for sm86": "passed",
        "Kernel compiled for sm75": "no-kernel-image",
        "Kernel compiled for sm90": "no-kernel-image",
    }, done
    assert done.returncode == 3
    assert explain_lines(done.stdout.splitlines()).cause == "no-kernel-image"


def test_a_wrong_verdict_fails_the_check(tmp_path, toolkit):
    blind = nvml.Card("NVIDIA H100 PCIe", 90, lists=False, attributes=False, measures=False)
    env = nvml.install(tmp_path, blind)
    done, results = gpu_check(**env, CUDA_HOME=str(toolkit))
    assert results["Kernel compiled for sm90"] == "**gpu-unproven**", done
    assert done.returncode == 1
