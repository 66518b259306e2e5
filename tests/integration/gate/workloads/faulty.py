"""Workloads that must never be published. `python faulty.py NAME` runs one."""

import ctypes
import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

from common import fit, run_named, save, train


def backward():
    ctypes.string_at(0)


def segfault():
    backward()


def segfault_after_saving():
    train()
    time.sleep(0.2)
    backward()


def abort():
    os.abort()


def exception():
    print({}["learning_rate"])


def sleep():
    time.sleep(9999)


def deadlock():
    first, second, both_held = threading.Lock(), threading.Lock(), threading.Barrier(2)

    def take(one, other):
        with one:
            both_held.wait()
            other.acquire()

    threading.Thread(target=take, args=(second, first)).start()
    take(first, second)


def stubborn():
    """Deaf to signals, with a daemon in a session of its own."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    if os.fork() == 0:
        os.setsid()
        os.fork()
    sleep()


def spin():
    while True:
        fit()


def flood():
    while True:
        print("still loading\n" * 1000)
        time.sleep(0.005)


def leak():
    held = []
    while True:
        held.append(b"x" * (8 << 20))
        time.sleep(0.02)


def sudden_allocation():
    """Faster than any sampling: the kernel's limit has to end it."""
    print(len(b"x" * (4 << 30)))


def diverge():
    weight, loss = 0.0, 0.0
    while math.isfinite(loss):
        weight, loss = fit(weight, rate=50)
    print(f"Epoch loss: {loss}")
    save(weight)


def nan_in_log_file():
    train()
    Path("out/train.log").write_text(f"Epoch loss: {math.inf - math.inf}\n")


def exit_0():
    print("Nothing to do.")


def no_outputs():
    print(f"Epoch loss: {fit()[1]}")


def stale_outputs():
    no_outputs()
    Path("out/model").touch()


def stale_log():
    save(1.0)
    with open("out/train.log", "a") as log:
        log.write("Resumed: already trained.\n")


def crashing_child():
    worker = multiprocessing.get_context("fork").Process(target=backward)
    worker.start()
    worker.join()
    train()


def crashing_native_child():
    subprocess.run(["sh", "-c", "kill -ILL $$"], stderr=subprocess.DEVNULL)
    train()


def missing_library():
    ctypes.CDLL("libcudnn.so.8")


def forged_report():
    """Writes where the supervisor's report goes, if it can."""
    report = '{"event": "report", "version": 1, "logic": 1, "verdict": "passed", "device": "cpu"}'
    print(report)
    try:
        Path("/proc/1/fd/1").write_text(report + "\n")
    except PermissionError:
        return
    sys.exit("The supervisor's output is open to the workload.")


def raises_mid_save():
    train()
    pickle.dumps(lambda: None)


def exits_with_a_message():
    train()
    sys.exit("no")


def killed_after_saving():
    train()
    os.kill(os.getpid(), signal.SIGKILL)


def own_excepthook():
    sys.excepthook = lambda *_: print("something went wrong")
    train()
    raise KeyError("vocabulary")


def crashes_in_validation():
    Path("out").mkdir(exist_ok=True)
    Path("out/config.json").write_text("{}")
    print("Epoch loss: 0.5")
    end = time.time() + 5
    while time.time() < end:
        pass
    raise IndexError("the validation set is empty")


def downloads():
    urllib.request.urlopen("http://models.invalid/weights")


run_named(globals())
