"""Finding the driver's libraries, which are the stand-in's. No GPU is involved."""

import subprocess
import sys

from tests.support import ROOT, nvml
from tests.support.supervised import SUPERVISOR, image

LOAD = "ctypes.CDLL('libcuda.so').cuInit(0), ctypes.CDLL('libcuda.so.1').cuInit(0)"
# As GKE mounts it: in a folder that the loader is not told of.
UNANNOUNCED = """\
import sys
from knowngood.cuda.host import nvml
from supervisor import cli
assert "/usr/local/nvidia/lib64" in nvml.DRIVER_FOLDERS
nvml.DRIVER_FOLDERS = (sys.argv[1],)
sys.exit(cli.main([]))
"""


def test_a_workload_finds_the_driver_under_its_unversioned_name_too(tmp_path):
    env = image(tmp_path, f"print({LOAD})") | nvml.install(tmp_path / "driver", nvml.Card())
    assert subprocess.check_output(SUPERVISOR, env=env | {"KNOWNGOOD_GPU": "sm86"}) == b"0 0\n"


def test_a_driver_that_the_loader_misses_is_found_and_passed_on(tmp_path):
    nvml.install(tmp_path / "driver", nvml.Card())
    env = image(tmp_path, f"print({LOAD})") | {"KNOWNGOOD_GPU": "sm86"}
    command = [sys.executable, "-c", UNANNOUNCED, tmp_path / "driver"]
    assert subprocess.check_output(command, env=env, cwd=ROOT / "entrypoints") == b"0 0\n"
