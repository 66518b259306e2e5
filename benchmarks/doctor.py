"""`knowngood doctor` on an environment of about 6 GB, as a whole command. The target is 2 seconds.

Give an environment's folder, or one with PyTorch's CUDA build is installed. The GPU is a stand-in.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import nvml

ROUNDS = 11
PACKAGES = ("torch==2.14.1", "torchvision==0.29.1", "scipy", "pandas", "transformers")


def measure(environment: Path, scratch: Path) -> None:
    variables = nvml.install(scratch / "nvml", nvml.Card(), driver="580.65.06", cuda=13000)
    variables |= {"DOCKER_HOST": f"unix://{scratch}/no-engine"}
    command = [sys.executable, "-m", "knowngood", "doctor", "--python", str(environment)]
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
        seconds.append(time.perf_counter() - start)
    size = sum(path.lstat().st_size for path in (environment / "lib").rglob("*")) / 1e9
    print(f"{size:.1f} GB; load {os.getloadavg()[0]:.1f}")
    print(f"median of {ROUNDS}: {statistics.median(seconds):.2f} s; slowest: {max(seconds):.2f} s")


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as name:
        environment = Path(sys.argv[1] if len(sys.argv) > 1 else f"{name}/env")
        if len(sys.argv) == 1:
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            subprocess.run([environment / "bin/pip", "install", "-q", *PACKAGES], check=True)
        measure(environment, Path(name))


if __name__ == "__main__":
    main()
