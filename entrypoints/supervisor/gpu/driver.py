"""NVIDIA's CUDA library: make it visible to the workload, and see whether it works.

Run as a program, this makes a context on each visible GPU, says how that went, and holds them
until its input ends. A context in the supervisor itself would take memory from the workload.
"""

import contextlib
import ctypes
import os
import re
import select
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, MutableMapping
from typing import NamedTuple

_LIBRARY = "libcuda.so.1"
_PATIENCE = 120.0  # seconds; without persistence mode, each of many GPUs takes several to wake
_CAUSES = {
    34: "no-gpu-visible",  # a stub library
    100: "no-gpu-visible",
    803: "driver-library-mismatch",
    804: "driver-library-mismatch",
}
_TAKEN = "Another program has the GPU to itself, or has filled its memory."
_ADVICE = {
    2: _TAKEN,
    46: _TAKEN,
    101: _TAKEN,
    802: "On a host with NVSwitch, start nvidia-fabricmanager.",
    999: "Check that the nvidia_uvm module is loaded and that /dev/nvidia-uvm is open to the job.",
}


class Trial(NamedTuple):
    pid: int = 0
    cause: str | None = None
    reason: str = ""


def library() -> str | None:
    """The file that the loader takes for the driver, or else the one in a folder that it misses."""
    from knowngood.cuda.host.nvml import load_library

    if load_library(_LIBRARY) is None:
        return None
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        found = re.search(r"/.*/libcuda\.so[.\d]*$", maps.read(), re.MULTILINE)
    return found[0] if found else _LIBRARY


def expose(env: MutableMapping[str, str]) -> str | None:
    """Let the workload find the driver: as libcuda.so.1, and as the libcuda.so that some want.

    Returns the temporary folder that holds the link.
    """
    from knowngood.cuda.host.nvml import DRIVER_FOLDERS

    path = library()
    if path is None or not os.path.isabs(path):
        return None
    folders = list(filter(None, env.get("LD_LIBRARY_PATH", "").split(":")))
    if os.path.dirname(path) in map(os.path.realpath, DRIVER_FOLDERS):
        folders.append(os.path.dirname(path))
    links = None
    with contextlib.suppress(OSError):  # with nowhere to write, most workloads still run
        links = tempfile.mkdtemp(prefix="knowngood-driver-")
        os.chmod(links, 0o755)
        os.symlink(path, os.path.join(links, "libcuda.so"))
        folders.append(links)
    env["LD_LIBRARY_PATH"] = ":".join(dict.fromkeys(folders))
    return links


@contextlib.contextmanager
def trial(env: Mapping[str, str]) -> Iterator[Trial]:
    """A child with a context on the GPUs that `env` selects, or why there can be none."""
    path = library()
    if path is None:
        reason = f"NVML works, but {_LIBRARY} is missing: NVIDIA_DRIVER_CAPABILITIES needs compute."
        yield Trial(cause="no-gpu-visible", reason=reason)
        return
    # Only the choice of GPUs is the workload's. Its other variables could break the child.
    chosen = {name: env[name] for name in env if name.startswith(("CUDA_VISIBLE", "CUDA_DEVICE_O"))}
    child = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, path],
        env={**os.environ, **chosen},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    assert child.stdin is not None
    assert child.stdout is not None
    with child.stdin, child.stdout:
        try:
            if select.select([child.stdout], [], [], _PATIENCE)[0]:
                yield _read_answer(child.pid, child.stdout.readline())
            else:
                yield Trial(cause="gpu-lost", reason="CUDA does not answer on this host.")
        finally:
            child.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):  # stuck in the driver
                child.wait(10)


def _read_answer(pid: int, line: str) -> Trial:
    number, _, failure = line.strip().partition(" ")
    if number == "0":
        return Trial(pid)
    if not number.isdecimal():
        return Trial(pid, "runner-error", "CUDA crashes on this host, with none of the workload.")
    advice = _ADVICE.get(int(number), "Have the host's GPU and driver looked at.")
    reason = f"CUDA fails on this host, with none of the workload: {failure}. {advice}"
    return Trial(pid, _CAUSES.get(int(number), "runner-error"), reason)


def _hold_contexts(path: str) -> None:
    cuda = ctypes.CDLL(path)

    def call(name: str, *arguments: object) -> None:
        if error := getattr(cuda, name)(*arguments):
            text = ctypes.c_char_p()
            cuda.cuGetErrorString(error, ctypes.byref(text))
            print(error, f"{name} gave error {error} ({(text.value or b'unknown').decode()})")
            sys.exit(1)

    count, device, context = ctypes.c_int(), ctypes.c_int(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDeviceGetCount", ctypes.byref(count))
    for number in range(max(1, count.value)):
        call("cuDeviceGet", ctypes.byref(device), number)
        call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    print(0, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _hold_contexts(sys.argv[1])
