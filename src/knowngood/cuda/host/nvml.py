"""This machine as NVML sees it. What it cannot tell is None. The supervisor imports this too."""

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import pynvml

from knowngood.cuda.host.machine import Gpu, Host

# Where GKE and WSL put the driver, without telling the loader.
DRIVER_FOLDERS = ("/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", "/usr/lib/wsl/lib")
_PATIENCE = 60.0  # seconds; a wedged driver blocks its callers for ever
# Newer releases of pynvml raise this, which is no NVMLError, when the driver lacks a call.
_NO_SUCH_CALL = getattr(pynvml, "NVMLLibraryMismatchError", pynvml.NVMLError_FunctionNotFound)
_LOST = "A GPU has fallen off the bus."


class GpuLostError(Exception):
    """A GPU has fallen off the bus."""


class Sample(NamedTuple):
    """The driver's word that a process ran kernels."""

    pid: int
    stamp: int  # microseconds by the driver's clock, at the end of the period that it covers
    load: int  # percent


def this_host() -> Host:
    return Nvml().host


def load_library(name: str) -> ctypes.CDLL | None:
    """One of the driver's libraries. Once loaded, it is found by its bare name too."""
    for folder in ("", *DRIVER_FOLDERS):
        with contextlib.suppress(OSError):
            return ctypes.CDLL(os.path.join(folder, name))
    return None


class Nvml:
    def __init__(self) -> None:
        self.handles: dict[Gpu, Any] = {}
        self.host = Host(fault="The NVIDIA driver does not answer.", cause="gpu-lost")
        opening = threading.Thread(target=self._open, daemon=True)
        opening.start()
        opening.join(_PATIENCE)

    def _open(self) -> None:
        try:
            load_library("libnvidia-ml.so.1")
            pynvml.nvmlInit()
            self.host = self._read_host()
        except pynvml.NVMLError as error:
            self.host = _unusable(error)

    def _read_host(self) -> Host:
        driver = _text(pynvml.nvmlSystemGetDriverVersion())
        cuda = _ask(pynvml.nvmlSystemGetCudaDriverVersion_v2)
        notes, closed, lost = [], 0, False
        for number in range(pynvml.nvmlDeviceGetCount()):
            try:
                if not self._add(number - closed, pynvml.nvmlDeviceGetHandleByIndex(number)):
                    notes.append(f"GPU {number} is left out: it is in MIG mode, with no instance.")
            except (pynvml.NVMLError, GpuLostError) as error:
                notes.append(f"GPU {number} is left out: {error}.")
                lost |= isinstance(error, GpuLostError | pynvml.NVMLError_GpuIsLost)
                # A card that is closed to us is closed to CUDA too, which numbers only the rest.
                closed += isinstance(error, pynvml.NVMLError_NoPermission)
        version = (cuda // 1000, cuda % 1000 // 10) if cuda else ()
        if self.handles or not notes:
            return Host(driver, tuple(self.handles), None, tuple(notes), version)
        if lost:
            return Host(driver, (), _LOST, tuple(notes), version, "gpu-lost")
        return Host(driver, (), "No GPU can be used.", tuple(notes), version)

    def _add(self, index: int, card: Any) -> bool:
        capability = _ask(pynvml.nvmlDeviceGetCudaComputeCapability, card)
        sm = "sm{}{}".format(*capability) if capability else None
        name, uuid = _text(pynvml.nvmlDeviceGetName(card)), _uuid(card)
        mode = _ask(pynvml.nvmlDeviceGetMigMode, card)
        if not mode or mode[0] != pynvml.NVML_DEVICE_MIG_ENABLE:
            self.handles[Gpu(index, name, sm, uuid)] = card
            return True
        slots = range(_ask(pynvml.nvmlDeviceGetMaxMigDeviceCount, card) or 0)
        found = (_ask(pynvml.nvmlDeviceGetMigDeviceHandleByIndex, card, slot) for slot in slots)
        instances = {Gpu(index, name, sm, _uuid(each), uuid): each for each in found if each}
        self.handles.update(instances)
        return bool(instances)

    def load(self, gpu: Gpu) -> int | None:
        """The percentage of the latest period in which anyone's kernels ran."""
        rates = _ask(pynvml.nvmlDeviceGetUtilizationRates, self.handles[gpu])
        return None if rates is None else int(rates.gpu)

    def memory(self, gpu: Gpu) -> int | None:
        """The bytes that all processes hold, whether or not we can see them."""
        call, handle = pynvml.nvmlDeviceGetMemoryInfo, self.handles[gpu]
        found = _ask(call, handle, pynvml.nvmlMemory_v2) or _ask(call, handle)
        return None if found is None else int(found.used)

    def processes(self, gpu: Gpu) -> dict[int, int | None] | None:
        """Those that hold a context, and the bytes that each holds."""
        handle = self.handles[gpu]
        found = _ask(pynvml.nvmlDeviceGetComputeRunningProcesses, handle)
        if found is None and (found := _processes_of_old_driver(handle)) is None:
            return None
        clients = _ask(pynvml.nvmlDeviceGetMPSComputeRunningProcesses, handle) or []
        return {process.pid: process.usedGpuMemory for process in (*found, *clients)}

    def samples(self, gpu: Gpu, since: int) -> list[Sample] | None:
        """Each process's latest sample after a stamp. The driver keeps about ten seconds."""
        try:
            found = pynvml.nvmlDeviceGetProcessUtilization(self.handles[gpu], since)
        except _NO_SUCH_CALL:
            return None
        except pynvml.NVMLError as error:
            return [] if error.value == pynvml.NVML_ERROR_NOT_FOUND else None
        # Some drivers pad the answer with empty entries, or with loads far above 100%.
        valid = (each for each in found if each.timeStamp > since and each.smUtil <= 100)
        return [Sample(each.pid, each.timeStamp, each.smUtil) for each in valid if each.pid]


def _ask(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except _NO_SUCH_CALL:
        return None
    except pynvml.NVMLError as error:
        if error.value == pynvml.NVML_ERROR_GPU_IS_LOST:
            raise GpuLostError(error) from error
        return None


def _processes_of_old_driver(handle: Any) -> list[Any] | None:
    """Drivers before 510 lack the call that `pynvml` makes. All of them have its first version."""

    class Entry(ctypes.Structure):
        _fields_ = (("pid", ctypes.c_uint), ("usedGpuMemory", ctypes.c_ulonglong))

    with contextlib.suppress(pynvml.NVMLError):
        call = pynvml._nvmlGetFunctionPointer("nvmlDeviceGetComputeRunningProcesses")
        entries, count = (Entry * 1024)(), ctypes.c_uint(1024)
        if call(handle, ctypes.byref(count), entries) == pynvml.NVML_SUCCESS:
            return list(entries[: count.value])
    return None


def _unusable(error: Any) -> Host:
    if error.value == pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH:
        fault = "The NVIDIA kernel module and its libraries are of different versions."
        return Host(fault=fault, cause="driver-library-mismatch")
    if error.value == pynvml.NVML_ERROR_GPU_IS_LOST:
        return Host(fault=_LOST, cause="gpu-lost")
    if error.value != pynvml.NVML_ERROR_LIBRARY_NOT_FOUND:
        return Host(fault=f"NVML cannot start ({error}).")
    if os.path.exists("/dev/nvidiactl") and load_library("libcuda.so.1"):
        fault = "NVML is missing (NVIDIA_DRIVER_CAPABILITIES needs `utility`)."
        return Host(fault=fault, cause="gpu-unproven")
    return Host(notes=("No NVIDIA driver is visible.",))


def _uuid(handle: Any) -> str:
    return _text(pynvml.nvmlDeviceGetUUID(handle))


def _text(value: str | bytes) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
