"""How fast `explain` streams a large log, and in how much memory. The target is 1 GB in 150 MB.

python -m benchmarks.explain_stream [MEGABYTES]
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable

from knowngood.cuda.explain import rules

FAILURE = b"\nRuntimeError: CUDA error: no kernel image is available for execution on the device\n"
SAMPLE = 4_000_000


def training(rng: random.Random) -> str:
    step = rng.randrange(10**6)
    if step % 200 == 0:
        return "W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT\n"
    return f"[rank0]: 2031-03-04 09:00:00 epoch 3 step {step} loss {rng.random():.4f} lr 1e-4\n"


def progress_bars(rng: random.Random) -> str:
    done = rng.randrange(100)
    return f"\r\x1b[32m{done}%|{'█' * (done // 5):20}|\x1b[0m {done}/100 [00:10<00:20, 9.1it/s]"


def docker_json(rng: random.Random) -> str:
    return json.dumps({"log": training(rng), "stream": "stdout"}, separators=(",", ":")) + "\n"


def one_line(rng: random.Random) -> str:
    return training(rng).replace("\n", " ")


def rule_words() -> Callable[[random.Random], str]:
    """The rules' own words in random order, which keeps the matcher as busy as it can be."""
    patterns = " ".join(pattern for rule in rules.shipped().rules for pattern in rule.match)
    words = sorted(set(re.findall(r"[a-z]{3,}", patterns)))
    return lambda rng: " ".join(rng.choices(words, k=15)) + "\n"


def measure(name: str, make: Callable[[random.Random], str], megabytes: int) -> None:
    rng, sample = random.Random(0), bytearray()
    while len(sample) < SAMPLE:
        sample += make(rng).encode()
    command = [sys.executable, "-m", "knowngood", "explain", "-", "--json"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin is not None
    assert child.stdout is not None
    for _ in range(megabytes * 10**6 // SAMPLE):
        child.stdin.write(sample)
    child.stdin.write(FAILURE)
    child.stdin.close()
    cause = json.load(child.stdout)["cause"]
    usage = os.wait4(child.pid, 0)[2]
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{name:14} {megabytes:5} MB  {seconds:6.2f} CPU s  {megabytes / seconds:6.1f} MB/s  "
        f"peak {usage.ru_maxrss * 1024 / 1e6:4.0f} MB  {cause}"
    )


def main() -> None:
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 1000
    measure("start-up", training, 0)
    measure("training", training, megabytes)
    measure("progress bars", progress_bars, megabytes)
    measure("Docker JSON", docker_json, megabytes)
    measure("one line", one_line, megabytes)
    measure("rule words", rule_words(), megabytes // 50)


if __name__ == "__main__":
    main()
