"""For a test's workload or its neighbour: appear on a GPU of the stand-in NVML. Nothing runs there.

`install` copies this file beside the library, where a workload can import it.
"""

import fcntl
import os
import time

HOST_OFFSET = 1_000_000  # the stand-in's host number for a process in a container: its own + this


def use_gpu(
    gpu=0,
    load=90,
    listed_as=None,
    active_as=None,
    opens_device=True,
    folder=None,
    start_up=0.15,
    memory=800,
):
    """Hold a context until the returned files are closed or the process ends.

    Making it loads the GPU for `start_up` seconds. `listed_as` and `active_as` are its numbers in
    the process list and in the samples: by default what the machine's driver would show to whoever
    asks, and 0 for "not shown". `memory` is in MiB.
    """
    folder = folder or os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(folder, "machine")) as machine:
        processes = os.path.join(folder, machine.readline().rstrip("\n").split(" ", 9)[9])
    os.makedirs(processes, exist_ok=True)
    now = time.time()
    name = f"{os.getpid()}-{gpu}-{now}"
    draft = os.path.join(processes, "." + name)
    held = [os.open(draft, os.O_CREAT | os.O_WRONLY, 0o644)]
    fcntl.flock(held[0], fcntl.LOCK_EX)
    numbers = (-1 if pid is None else pid for pid in (listed_as, active_as))
    _write(held, gpu, os.getpid(), os.stat("/proc/self/ns/pid").st_ino, *numbers, memory)
    _write(held, now, now + start_up, 40)
    _write(held, now, 0, load)
    os.rename(draft, os.path.join(processes, name))
    if opens_device:
        held.append(os.open(os.path.join(folder, "nvidiactl"), os.O_RDONLY))
    return held


def work(held, seconds, load=90):
    """Load the GPU of `use_gpu(load=0)` for a while."""
    _write(held, time.time(), time.time() + seconds, load)
    time.sleep(seconds)


def _write(held, *values):
    os.write(held[0], " ".join(map(str, values)).encode() + b"\n")
