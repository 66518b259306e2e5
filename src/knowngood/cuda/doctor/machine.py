"""This machine: its driver and GPUs, its toolkit, and whether its engine can hand a GPU over."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from knowngood.cuda.doctor.setup import Finding, Result, Setup
from knowngood.cuda.host import nvml
from knowngood.cuda.host.machine import Host
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty

if TYPE_CHECKING:
    from knowngood.system.engine import Engine

PCI = Path("/sys/bus/pci/devices")
CDI_FOLDERS = (Path("/etc/cdi"), Path("/var/run/cdi"))
_NVIDIA, _DISPLAY = b"0x10de", b"0x03"
_GENERATE = "sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml"
_CONFIGURE = "sudo nvidia-ctk runtime configure --runtime=docker && sudo systemctl restart docker"


def add_to(setup: Setup) -> Setup:
    from knowngood.system.engine import connect

    host = nvml.this_host()
    remarks = list(_unseen_gpus(host))
    name = None
    try:
        engine = connect()
        name = f"{'Podman' if engine.is_podman else 'Docker'} {engine.version}"
        remarks += handover(engine, host, CDI_FOLDERS)
    except HostError as error:
        remarks.append(f"Only building and testing images needs an engine. {error}")
    return replace(setup, host=host, engine=name, nvcc=_nvcc(), remarks=(*setup.remarks, *remarks))


def _unseen_gpus(host: Host) -> Iterator[Result]:
    if host.gpus and not host.given(os.environ).gpus:
        reason = host.given(os.environ).notes[0]
        yield Finding("no-gpu-visible", reason, "unset CUDA_VISIBLE_DEVICES")
    if not host.gpus and (hiding := linux_driver_under_wsl(Path("/"))):
        yield hiding
    elif not (host.gpus or host.fault or host.driver) and _has_card():
        yield Finding(
            "no-gpu-visible",
            "An NVIDIA GPU is on the PCI bus, but no driver is visible.",
            "In a container, start it with --gpus all. On the host, install the driver "
            "(on Ubuntu: sudo ubuntu-drivers install) and reboot.",
        )


def linux_driver_under_wsl(root: Path) -> Finding | None:
    """Under WSL the driver is Windows's. A Linux one has no kernel module to talk to."""
    own = root / "usr/lib/x86_64-linux-gnu/libnvidia-ml.so.1"
    if not (own.exists() and (root / "usr/lib/wsl/lib/libcuda.so.1").exists()):
        return None
    return Finding(
        "driver-library-mismatch",
        f"{own} is a Linux driver's, and hides the one that WSL provides.",
        "sudo apt-get purge 'libnvidia-compute-*' 'nvidia-driver-*'",
    )


def _has_card() -> bool:
    return any(
        read_or_empty(device / "vendor").startswith(_NVIDIA)
        and read_or_empty(device / "class").startswith(_DISPLAY)
        for device in PCI.glob("*")
    )


def handover(engine: "Engine", host: Host, cdi_folders: Sequence[Path]) -> Iterator[Finding]:
    """Whether the NVIDIA Container Toolkit is set up for this engine and this driver."""
    if not (host.gpus and engine.is_local):
        return
    files = (path for folder in cdi_folders for path in sorted(folder.glob("*")))
    specs = {path: text for path in files if b"nvidia.com/gpu" in (text := read_or_empty(path))}
    for path, text in specs.items():
        named = re.search(rb"libcuda\.so\.(\d{3}[\d.]+)", text)
        if named and named[1].decode() != host.driver:
            reason = f"{path} is for driver {named[1].decode()}, and the driver is {host.driver}."
            fix = f"sudo nvidia-ctk cdi generate --output={path}"
            yield Finding("driver-library-mismatch", reason, fix)
    has_hook = not engine.is_podman and (
        "nvidia" in (engine.info.get("Runtimes") or ())
        or shutil.which("nvidia-container-runtime-hook")
        or engine.info.get("OperatingSystem") == "Docker Desktop"
    )
    if not (specs or has_hook):
        fix = _GENERATE if engine.is_podman else _CONFIGURE
        install = (
            "" if shutil.which("nvidia-ctk") else "Install the NVIDIA Container Toolkit, then: "
        )
        yield Finding(
            "no-gpu-visible", "The engine cannot hand a GPU to a container.", install + fix
        )


def _nvcc() -> str:
    """The version of the one that a PyTorch extension would be built with."""
    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    nvcc = f"{home}/bin/nvcc" if home else shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run([nvcc, "--version"], capture_output=True, timeout=5).stdout
        if found := re.search(rb"release (\d+\.\d+)", said):
            return found[1].decode()
    return ""
