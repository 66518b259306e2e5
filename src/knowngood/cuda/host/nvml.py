"""This machine, as NVML sees it."""

import pynvml

from knowngood.cuda.host.machine import Gpu, Host


def this_host() -> Host:
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError_LibraryNotFound:
        return Host(notes=("This machine has no NVIDIA driver.",))
    except pynvml.NVMLError as error:
        return Host(fault=f"NVML cannot start: {error}. Run nvidia-smi to check the driver.")
    try:
        return _read()
    except pynvml.NVMLError as error:
        return Host(fault=f"NVML cannot list the GPUs: {error}.")
    finally:
        pynvml.nvmlShutdown()


def _read() -> Host:
    driver = _text(pynvml.nvmlSystemGetDriverVersion())
    gpus, notes = [], []
    for index in range(pynvml.nvmlDeviceGetCount()):
        try:
            gpus.append(_gpu(index, driver))
        except pynvml.NVMLError as error:
            notes.append(f"GPU {index} is left out: {error}.")
    fault = "No GPU can be read." if notes and not gpus else None
    return Host(driver, tuple(gpus), fault, tuple(notes))


def _gpu(index: int, driver: str) -> Gpu:
    handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    name = _text(pynvml.nvmlDeviceGetName(handle))
    try:
        major, minor = pynvml.nvmlDeviceGetCudaComputeCapability(handle)
    except (pynvml.NVMLError_FunctionNotFound, pynvml.NVMLError_NotSupported):  # an old driver
        return Gpu.named(index, name, driver)
    return Gpu(index, name, f"sm{major}{minor}", _text(pynvml.nvmlDeviceGetUUID(handle)))


def _text(value: str | bytes) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
