"""Stand-ins for NVML and libcuda, for driving the real `pynvml` on a machine with no GPU.

    env = nvml.install(tmp_path / "nvml", nvml.Card("NVIDIA A40", 86), driver="535.104.05")
    subprocess.run(command, env={**os.environ, **env})

The loader reads LD_LIBRARY_PATH once, so the code under test must run in a new process.
"""

import functools
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support import tools

_HERE = Path(__file__).parent
DRIVER_NOT_LOADED = 9
VERSION_MISMATCH = 18


@dataclass(frozen=True)
class Card:
    name: str = "NVIDIA GeForce RTX 3090"
    sm: int = 86
    lists: bool = True  # which processes hold a context
    attributes: bool = True  # utilisation to processes
    measures: bool = True  # the whole device's load
    mig: bool = False  # split, with one instance
    closed: bool = False  # to this user, as by a device cgroup
    lost: bool = False  # fallen off the bus

    def line(self):
        flags = (self.lists, self.attributes, self.measures, self.mig, self.closed, self.lost)
        return " ".join(map(str, (*divmod(self.sm, 10), *map(int, flags), self.name)))


def install(folder, *cards, driver="535.104.05", **details):
    """Put the libraries in a folder, and return the environment under which they are found."""
    (folder / "processes").mkdir(parents=True, exist_ok=True)
    (folder / "processes").chmod(0o777)
    flags = ["-DOLD_DRIVER"] if int(driver.split(".")[0]) < 510 else []
    (folder / "libnvidia-ml.so.1").write_bytes(_library("stand_in.c", "libnvidia-ml.so.1", *flags))
    (folder / "libcuda.so.1").write_bytes(_library("cuda_stand_in.c", "libcuda.so.1"))
    (folder / "nvidiactl").touch()
    shutil.copy(_HERE / "pretend.py", folder)
    describe(folder, *cards, driver=driver, **details)
    return {"LD_LIBRARY_PATH": str(folder)}


def describe(
    folder,
    *cards,
    driver="535.104.05",
    cuda=12020,
    init_error=0,
    cuda_error=0,
    context_error=0,
    period=1 / 6,
    delay=0.3,
    clock=0,
    processes="processes",
):
    """Say what the machine is. It takes effect at once, even in a process that is running.

    The errors are those of nvmlInit, cuInit and making a context. A sample covers `period` seconds,
    can be read `delay` later, and is stamped by a clock that is `clock` ahead. `processes` is where
    `pretend` keeps them, relative to the folder or absolute. The caller's PID namespace is the
    host's, and the driver's version decides how processes in others are numbered.
    """
    host = Path("/proc/self/ns/pid").stat().st_ino
    values = (init_error, driver, cuda, cuda_error, context_error, period, delay, clock, host)
    heading = " ".join(map(str, (*values, processes)))
    draft = folder / "machine.new"
    draft.write_text("".join(f"{line}\n" for line in (heading, *(card.line() for card in cards))))
    draft.replace(folder / "machine")


@functools.cache
def _library(source, soname, *flags):
    if not shutil.which("gcc"):
        tools.apt("gcc", "libc6-dev")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "library")
        command = ["gcc", "-shared", "-fPIC", "-Wall", "-Werror", f"-Wl,-soname,{soname}", *flags]
        subprocess.run([*command, "-o", output, _HERE / source], check=True)
        return output.read_bytes()
