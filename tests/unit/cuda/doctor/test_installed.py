"""Environments on disk, with libraries that are built byte by byte."""

import json
import os
import struct
import subprocess
import sys
from types import SimpleNamespace

import pytest

from knowngood.cuda.doctor import installed, machine
from knowngood.system.errors import InputError
from tests.support import fatbins, nvml
from tests.support.environments import A40, OFFERED, Environment

GONE = b"_ZN2at4goneEv"


def extension(targets="sm86", imports=OFFERED, needed=("libc10.so", "libcudart.so.12")):
    sections = {
        ".nv_fatbin": fatbins.container(targets),
        ".dynstr": b"\0" + imports + b"\0",
        ".dynsym": struct.pack("<IBxH16x", 1, 0x12, 0),
    }
    return fatbins.elf(sections, needed=needed)


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    return Environment(tmp_path / "env")


def test_a_healthy_environment_gets_no_finding(env):
    env.add("kernels", "1.0", {"kernels/a.so": extension(), "kernels/hopper.so": extension("sm90")})
    env.add("damaged", "1.0", {"damaged/a.so": b"\x7fELF\2\1"}, ["torch>=", "torch>=9; extra=='x'"])
    assert env.findings() == ()


def test_the_library_outranks_the_catalogue(env):
    env.add_torch("sm70 sm75")
    (finding,) = env.findings()
    assert finding.cause == "no-kernel-image"
    assert finding.fix.startswith(f"{env.root}/bin/python -m pip uninstall -y torch && ")


@pytest.mark.parametrize(
    ("library", "cause", "words"),
    [
        (extension("sm70"), "no-kernel-image", "no code for the NVIDIA A40"),
        (extension(imports=GONE), "library-version-mismatch", GONE.decode()),
        (extension(needed=["libc10.so", "libcudart.so.99"]), "missing-library", "libcudart.so.99"),
    ],
)
def test_an_extension_is_rebuilt(env, library, cause, words):
    env.add("kernels", "1.0", {"kernels/a.so": library})
    (finding,) = env.findings()
    assert (finding.cause, words in finding.reason) == (cause, True)
    assert finding.fix.startswith('TORCH_CUDA_ARCH_LIST="8.6" ')


def test_a_library_that_was_deleted_is_missed(env):
    (env.site / "torch/lib/libtorch_cuda.so").write_bytes(
        fatbins.library("sm80", needed=["libcudnn.so.99"])
    )
    env.add("nvidia-cudnn-cu12", "99.0", {"nvidia/cudnn/lib/libcudnn.so.99": b""})
    assert env.findings() == ()
    (env.site / "nvidia/cudnn/lib/libcudnn.so.99").unlink()
    (finding,) = env.findings()
    assert (finding.cause, "--force-reinstall torch==2.5.1" in finding.fix) == (
        "missing-library",
        True,
    )


def test_only_the_gpu_stacks_requirements_are_checked(env):
    env.add("xformers", "0.0.27", requires=["torch==2.3.1"])
    env.add("other", "1.0", requires=["pip<20"])
    (finding,) = env.findings()
    assert finding.reason == "xformers 0.0.27 requires torch==2.3.1, and torch 2.5.1 is installed."


@pytest.mark.parametrize(("release", "count"), [("12.1.105", 1), ("12.6.85", 0)])
def test_an_older_copy_on_the_library_path_is_found(env, tmp_path, monkeypatch, release, count):
    env.add("nvidia-nvjitlink-cu12", "12.4.127", {"nvidia/jit/lib/libnvJitLink.so.12": b""})
    (tmp_path / f"libnvJitLink.so.{release}").touch()
    (tmp_path / "libnvJitLink.so.12").symlink_to(f"libnvJitLink.so.{release}")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:/other")
    assert [each.fix for each in env.findings()] == ["export LD_LIBRARY_PATH=/other"] * count


def test_a_real_interpreter_is_found_and_anything_else_refused(tmp_path):
    assert "click" in installed.read(sys.executable).packages
    (tmp_path / "notes").write_text("not a program")
    for path in (tmp_path, tmp_path / "absent", tmp_path / "notes"):
        with pytest.raises(InputError):
            installed.read(str(path))


@pytest.mark.parametrize(
    ("is_podman", "runtimes", "spec", "fix"),
    [
        (False, ["nvidia"], None, None),
        (True, [], "550.54.14", None),
        (False, [], None, "nvidia-ctk runtime configure"),
        (True, ["nvidia"], None, "nvidia-ctk cdi generate"),
        (True, [], "535.104.05", "nvidia-ctk cdi generate"),
    ],
)
def test_the_container_toolkit(tmp_path, monkeypatch, is_podman, runtimes, spec, fix):
    monkeypatch.setenv("PATH", str(tmp_path))
    if spec:
        (tmp_path / "nvidia.yaml").write_text(
            f"kind: nvidia.com/gpu\npath: /lib/libcuda.so.{spec}\n"
        )
    engine = SimpleNamespace(is_local=True, is_podman=is_podman, info={"Runtimes": runtimes})
    found = list(machine.handover(engine, A40, [tmp_path]))
    assert [fix in each.fix for each in found] == [True] * bool(fix)


def test_a_linux_driver_is_a_fault_only_under_wsl(tmp_path):
    found = []
    for file in ("x86_64-linux-gnu/libnvidia-ml.so.1", "wsl/lib/libcuda.so.1"):
        (tmp_path / "usr/lib" / file).parent.mkdir(parents=True)
        (tmp_path / "usr/lib" / file).touch()
        found.append(machine.linux_driver_under_wsl(tmp_path))
    assert (found[0], found[1].cause) == (None, "driver-library-mismatch")


def test_the_command_examines_this_machine(env, tmp_path):
    variables = nvml.install(tmp_path / "nvml", nvml.Card("NVIDIA RTX 5090", 120), driver="570.86")
    variables |= {"DOCKER_HOST": f"unix://{tmp_path}/no-engine"}
    command = [sys.executable, "-m", "knowngood", "doctor", "--python", env.root, "--json"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True)
    document = json.loads(done.stdout)
    assert (done.returncode, document["driver"], document["engine"]) == (1, "570.86", None)
    assert document["frameworks"] == [{"name": "torch", "release": "2.5.1", "cuda": "12.4"}]
    assert [each["cause"] for each in document["findings"]] == ["no-kernel-image"]
