"""Where a stuck workload is: Python and native stacks, by the best means that the host allows."""

import os
import re
import shutil
import subprocess
import time

from supervisor import native, procfs
from supervisor.hook.sitecustomize import STACK_SIGNAL
from supervisor.procfs import Process
from supervisor.sources import Pipe
from supervisor.tree import Tree

_ROOT = os.path.abspath(os.path.join(os.path.dirname(__file__), "../.."))
_PY_SPY = f"{_ROOT}/bin/py-spy"
_SHELLS = ("sh", "bash", "dash", "tee")
_MOST_PROCESSES = 6
_MOST_CHARACTERS = 8000  # of each process
_PATIENCE = 10.0  # seconds for py-spy, over all processes


def of_tree(tree: Tree, faults: Pipe) -> str | None:
    tree.tracer.release()
    processes = sorted(tree.scan(), key=lambda process: process.name in _SHELLS)
    deadline = time.monotonic() + _PATIENCE
    parts = [_describe(process, faults, deadline) for process in processes[:_MOST_PROCESSES]]
    if len(processes) > _MOST_PROCESSES:
        parts.append(f"... and {len(processes) - _MOST_PROCESSES} more processes")
    return "\n\n".join(parts) or None


def _describe(process: Process, faults: Pipe, deadline: float) -> str:
    pid = process.pid
    command = procfs.read(f"/proc/{pid}/cmdline").replace("\0", " ").strip()[:200]
    waiting = procfs.read(f"/proc/{pid}/wchan").strip("0\n")
    heading = f"Process {pid} ({command or process.name}), state {process.state}"
    parts = [heading + (f", waiting in {waiting}" if waiting else "")]
    if process.name not in _SHELLS:
        spied = _py_spy(pid, deadline)
        parts += [spied] if spied else _without_py_spy(pid, faults)
    return "\n".join(filter(None, parts))[:_MOST_CHARACTERS]


def _py_spy(pid: int, deadline: float) -> str | None:
    """Python and native frames together. Many hosts let only an ancestor trace, and refuse it."""
    program = _PY_SPY if os.path.exists(_PY_SPY) else shutil.which("py-spy")
    if program is None or time.monotonic() >= deadline:
        return None
    try:
        result = subprocess.run(
            [program, "dump", "--native", "--pid", str(pid)],
            stdin=subprocess.DEVNULL,
            env={**os.environ, "LD_LIBRARY_PATH": f"{_ROOT}/lib"},
            capture_output=True,
            timeout=deadline - time.monotonic(),
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    text = result.stdout.decode(errors="replace")
    return text[text.index("Thread ") :].rstrip() if "Thread " in text else None


def _without_py_spy(pid: int, faults: Pipe) -> list[str]:
    frames = native.stacks(pid)  # first, since the signal disturbs a sleeping thread
    return [_ask_python(pid, faults), frames]


def _ask_python(pid: int, faults: Pipe) -> str:
    """Have a process that loaded our hook print its own stacks."""
    caught = re.search(r"^SigCgt:\s+(\w+)", procfs.read(f"/proc/{pid}/status"), re.MULTILINE)
    if not caught or not int(caught[1], 16) >> (STACK_SIGNAL - 1) & 1:
        return ""
    procfs.send(pid, STACK_SIGNAL)
    lines: list[str] = []
    for _ in range(20):
        time.sleep(0.05)
        more = faults.read()
        if lines and not more:
            break
        lines += more
    return "\n".join(lines)
