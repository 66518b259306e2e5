"""Workloads that look wrong and must pass. `python healthy.py NAME` runs one."""

import os
import socket
import subprocess
import sys
import time
import traceback
from pathlib import Path

from common import fit, run_named, save, train


def plain():
    train()


def looks_itself_up():
    """As torchrun and MPI do."""
    socket.gethostbyname(socket.gethostname())
    train()


def silent_compile():
    """A child works for longer than gate.stall, while nobody prints."""
    busy = "import time\nend = time.time() + 6\nwhile time.time() < end: pass"
    subprocess.run([sys.executable, "-c", busy], check=True)
    train()


def log_file_only():
    weight, loss = fit()
    save(weight)
    Path("out/train.log").write_text(f"Epoch loss: {loss}\n")


def endless_epochs():
    weight = 0.0
    while True:
        weight = train(weight)
        time.sleep(0.1)


def progress_bar():
    for percent in range(101):
        sys.stderr.write(f"\r\x1b[K\x1b[32m{'█' * (percent // 5):20}\x1b[0m {percent}%")
        time.sleep(0.005)
    weight, loss = fit()
    sys.stderr.write(f"\r\x1b[1mEpoch\x1b[0m loss: \x1b[33m{loss}\x1b[0m")
    save(weight)
    time.sleep(9999)


def invalid_utf8():
    os.write(1, b"vocabulary: \xff\xfe\x00caf\xe9 \xed\xa0\x80 \xc3")
    train()


def alarming_log():
    print("W Could not load dynamic library 'libnvinfer.so.7'; dlerror: not found")
    print("Gradient overflow. Skipping step, reducing loss scale; grad_norm nan")
    try:
        __import__("apex")
    except ImportError:
        traceback.print_exc()
    train()


def leaves_a_daemon():
    subprocess.Popen(["sleep", "9999"], start_new_session=True)
    train()


run_named(globals())
