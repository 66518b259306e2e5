"""The smallest workload that needs a GPU: gradient descent in one kernel, for `gpu_check.py`.

It needs no framework and no toolkit, only the driver and the code that `gpu_checks.nvrtc` makes.
"""

import argparse
import ctypes
import sys
import time
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path


class Driver:
    def __init__(self) -> None:
        self._cuda = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self._cuda, name)(*arguments):
            text = c_char_p()
            self._cuda.cuGetErrorString(error, byref(text))
            sys.exit(f"{name}: CUDA error {error}: {(text.value or b'unknown').decode()}")

    def make_context(self) -> None:
        device, context = c_int(), c_void_p()
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)


def on_gpu(cuda: Driver, code: bytes, seconds: float) -> float:
    module, kernel, address, weight = c_void_p(), c_void_p(), c_uint64(), c_float(0)
    cuda.call("cuModuleLoadData", byref(module), code)
    cuda.call("cuModuleGetFunction", byref(kernel), module, b"descend")
    cuda.call("cuMemAlloc_v2", byref(address), c_size_t(4))
    cuda.call("cuMemcpyHtoD_v2", address, byref(weight), c_size_t(4))
    parameters = (c_void_p * 1)(ctypes.addressof(address))
    end = time.monotonic() + seconds
    while True:
        cuda.call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
        cuda.call("cuMemcpyDtoH_v2", byref(weight), address, c_size_t(4))
        if not weight.value:
            sys.exit("The kernel was launched, but it changed nothing.")
        if time.monotonic() >= end:
            return weight.value


def on_cpu(seconds: float) -> float:
    weight, end = 0.1, time.monotonic() + seconds
    while time.monotonic() < end:
        weight -= 1e-6 * (weight - 3)
    return weight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", type=Path, nargs="?", help="a cubin or PTX; with none, the CPU")
    parser.add_argument("--seconds", type=float, default=4, help="of work")
    parser.add_argument("--pause", type=float, default=0, help="between start-up and the work")
    parser.add_argument("--start-up", choices=("none", "driver", "context"), default="context")
    given = parser.parse_args()
    cuda = None if given.start_up == "none" else Driver()
    if cuda and given.start_up == "context":
        cuda.make_context()
    print("loss 9.0", flush=True)
    time.sleep(given.pause)
    if cuda and given.code:
        weight = on_gpu(cuda, given.code.read_bytes(), given.seconds)
    else:
        weight = on_cpu(given.seconds)
    Path("model").mkdir(exist_ok=True)
    Path("model/weight").write_text(f"{weight}\n")
    print(f"epoch 1 done, loss {(weight - 3) ** 2:.6f}")


if __name__ == "__main__":
    main()
