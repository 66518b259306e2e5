"""Run the supervisor as a plain process, the way an image's entry point does."""

import base64
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support import ROOT

SUPERVISOR = [sys.executable, "-I", str(ROOT / "entrypoints/supervisor")]
# As the first process of a PID namespace, which is what a container is to the supervisor.
CONTAINED = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]

SPEC = {
    "version": 1,
    "device": "cpu",
    "epoch_done": "^epoch done",
    "loss": r"loss (\S+)",
    "outputs": ["model*"],
    "timeout": 60,
    "stall": 20,
    "grace": 0.5,
    "memory": 1 << 30,
}
PRELUDE = """\
import ctypes, os, signal, subprocess, sys, time
def save(): open("model", "w").write(f"weights {time.time()}")
def train(): print("epoch done, loss 0.5"); save()
"""


@dataclass(frozen=True)
class Outcome:
    code: int
    events: list
    size: int

    @property
    def report(self):
        assert [event["event"] for event in self.events].count("report") == 1
        assert self.events[-1]["event"] == "report"
        return self.events[-1]

    @property
    def result(self):
        """The cause, or "passed"; checked against the exit code."""
        assert self.code == {"passed": 0, "failed": 1, "inconclusive": 3}[self.report["verdict"]]
        return self.report["cause"] or self.report["verdict"]

    def texts(self, kind):
        return [event["text"] for event in self.events if event["event"] == kind]


def image(folder, script="", files=None, **workload):
    """Lay out what an image holds, and return its environment. `script` becomes train.py."""
    code = folder / "code"
    code.mkdir(parents=True, exist_ok=True)
    for name, text in {"train.py": PRELUDE + textwrap.dedent(script), **(files or {})}.items():
        (code / name).parent.mkdir(exist_ok=True)
        (code / name).write_text(text)
    document = {"version": 1, "folder": str(code), "command": "python train.py", **workload}
    (folder / "workload.json").write_text(json.dumps(document))
    return {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "KNOWNGOOD_WORKLOAD": str(folder / "workload.json"),
    }


def encode(**changes):
    return base64.urlsafe_b64encode(json.dumps({**SPEC, **changes}).encode()).decode()


def start_gate(env, prefix=(), **spec):
    command = [*prefix, *SUPERVISOR, "--gate", encode(**spec)]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def finish(process, stdin=b""):
    try:
        output = process.communicate(stdin, timeout=120)[0]
    finally:
        process.kill()
    return Outcome(process.returncode, list(map(json.loads, output.splitlines())), len(output))


def gate(env, prefix=(), stdin=b"", **spec):
    return finish(start_gate(env, prefix, **spec), stdin)


def is_running(pid):
    return os.path.exists(f"/proc/{pid}")
