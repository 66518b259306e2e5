"""Try the gate on this machine's GPU, with no container engine and no network.

The supervisor runs as a plain process over workloads whose right verdicts are known, and the
results are printed as Markdown. Exit 0: all were right; 1: one was wrong; 3: some could not run.
It needs only Python 3.10 and pynvml, since a GPU node may have no way to install more.
"""

from __future__ import annotations

import argparse
import base64
import ctypes.util
import datetime
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "src"), str(ROOT / "entrypoints")]

from knowngood.cuda.host.machine import Host  # noqa: E402
from scripts.gpu_kernel import Compiler  # noqa: E402

SPEC = {
    "version": 1,
    "device": "gpu",
    "epoch_done": "^epoch 1 done",
    "loss": r"\bloss (\S+)",
    "loss_falls": True,
    "outputs": ["model/*"],
    "timeout": 480,
    "stall": 120,
    "grace": 5,
    "memory": 16 << 30,
}
ASK_TORCH = "import torch; assert torch.version.cuda; print(torch.__version__, torch.__path__[0])"
NO_KERNEL_IMAGE = "no kernel image is available"  # as `explain` knows it, which may not be here
NVRTC_FOLDERS = ("lib", "lib64", "../nvidia/*/lib", "../../..")


@dataclass(frozen=True)
class Check:
    name: str
    expected: str  # "passed", or a cause
    command: str = ""
    verify: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    lacks: str | None = None  # why it cannot run here


@dataclass(frozen=True)
class Torch:
    python: str
    version: str
    folder: Path


def find_torch(python: str | None) -> Torch | None:
    """The first Python with a CUDA build of PyTorch; the development environment has none."""
    on_path = (shutil.which("python3", path=folder) for folder in os.get_exec_path())
    for candidate in [python] if python else dict.fromkeys([sys.executable, *on_path]):
        if candidate and shutil.which(candidate):
            answer = subprocess.run([candidate, "-c", ASK_TORCH], capture_output=True, text=True)
            if answer.returncode == 0:
                version, folder = answer.stdout.splitlines()[-1].split(" ", 1)
                return Torch(os.path.abspath(str(shutil.which(candidate))), version, Path(folder))
    return None


def find_nvrtc(torch: Torch | None) -> Path | None:
    roots = [torch.folder] if torch else []
    roots.append(Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda"))
    patterns = [f"{folder}/libnvrtc.so*" for folder in NVRTC_FOLDERS]
    found = [path for root in roots for pattern in patterns for path in sorted(root.glob(pattern))]
    name = found[0] if found else ctypes.util.find_library("nvrtc")
    return Path(name) if name else None


def trainer_checks(torch: Torch | None) -> list[Check]:
    lacks = None if torch else "no Python has a CUDA build of PyTorch (name one with --python)"
    ocrfix = shlex.join([torch.python if torch else "python", "-m", "ocrfix"])
    path = os.pathsep.join(filter(None, [str(ROOT / "entrypoints"), os.environ.get("PYTHONPATH")]))
    env = {"KNOWNGOOD_FRAMEWORK": "torch", "PYTHONPATH": path}
    train, verify = f"{ocrfix} demo --model model", f"{ocrfix} verify --model model"
    on_cpu = f"KNOWNGOOD_DEVICE=cpu {train}"
    return [
        Check("PyTorch trainer", "passed", train, verify, env, lacks),
        Check("PyTorch trainer forced onto the CPU", "cpu-fallback", on_cpu, None, env, lacks),
    ]


def kernel_checks(nvrtc: Path | None, sm: int, folder: Path) -> list[Check]:
    """One kernel for this GPU, as a control, and one each for an older and a newer generation."""
    try:
        if nvrtc is None:
            raise OSError("NVRTC was not found (name it with --nvrtc)")
        compiler = Compiler(nvrtc)
        older = [target for target in compiler.targets() if target // 10 < sm // 10]
        newer = [target for target in compiler.targets() if target // 10 > sm // 10]
        code = {target: compiler.machine_code(target) for target in (sm, *older[-1:], *newer[:1])}
    except (OSError, AttributeError) as error:  # NVRTC before 11.2 lacks some of the calls
        return [Check("Small kernels", "no-kernel-image", lacks=str(error))]
    checks = []
    for target, cubin in code.items():
        path = folder / f"sm{target}.cubin"
        path.write_bytes(cubin)
        command = shlex.join([sys.executable, str(ROOT / "scripts/gpu_kernel.py"), str(path)])
        expected = "passed" if target == sm else "no-kernel-image"
        checks.append(Check(f"Kernel compiled for sm{target}", expected, command))
    return checks


def run(check: Check, host: Host, folder: Path) -> tuple[str, str]:
    """The gate's result, and its evidence."""
    gpu = host.gpus[0]
    (folder / "code").mkdir(exist_ok=True)
    workload = {"version": 1, "folder": str(folder / "code"), "command": check.command}
    (folder / "workload.json").write_text(json.dumps({**workload, "env": dict(check.env)}))
    spec = json.dumps({**SPEC, "gpu": gpu.sm, "verify": check.verify}).encode()
    command = [sys.executable, str(ROOT / "entrypoints/supervisor"), "--gate"]
    done = subprocess.run(
        [*command, base64.urlsafe_b64encode(spec).decode()],
        env={
            **os.environ,
            "KNOWNGOOD_WORKLOAD": str(folder / "workload.json"),
            "KNOWNGOOD_GPU": gpu.sm,
        },
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )
    events = [json.loads(line) for line in done.stdout.splitlines()]
    if not events or events[-1]["event"] != "report":
        return "runner-error", f"The supervisor exited with code {done.returncode} and no report."
    return _result(events[-1], [event["text"] for event in events if event["event"] == "log"])


def _result(report: Mapping[str, Any], log: list[str]) -> tuple[str, str]:
    if report["cause"] in ("workload-error", "crash", "segfault", "no-training"):
        refusals = [line for line in log if NO_KERNEL_IMAGE in line]
        cause = "no-kernel-image" if refusals else report["cause"]
        return cause, f"{report['reason']} `{(refusals or log or ['no output'])[-1]}`"
    facts = [report["reason"], *(f"`{gpu['proof']}`" for gpu in report["gpus"] if gpu["proof"])]
    if report["seconds"]["epoch"] is not None:
        facts.append(f"Epoch: {report['seconds']['epoch']:.1f} s.")
    return report["cause"] or "passed", " ".join(facts)


def print_report(checks: list[Check], host: Host, torch: Torch | None, folder: Path) -> int:
    gpu = host.gpus[0]
    print(
        f"`./dev gpu-check` on {datetime.date.today()}: {gpu.name} ({gpu.sm}), "
        f"driver {host.driver}, PyTorch {torch.version if torch else 'not found'}.\n\n"
        "| check | expected | got | evidence |\n|---|---|---|---|"
    )
    wrong = 0
    for check in checks:
        got, evidence = ("not run", check.lacks) if check.lacks else run(check, host, folder)
        wrong += got not in (check.expected, "not run")
        shown = got if got == check.expected else f"**{got}**"
        cells = (check.name, check.expected, shown, evidence.replace("|", "\\|"))
        print("| " + " | ".join(cells) + " |", flush=True)
    missing = sum(bool(check.lacks) for check in checks)
    print(f"\n{len(checks) - wrong - missing} as expected, {wrong} wrong, {missing} not run.")
    return 1 if wrong else 3 if missing else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-check", description=__doc__)
    parser.add_argument("--python", help="a Python that has numpy and a CUDA build of PyTorch")
    parser.add_argument("--nvrtc", type=Path, help="libnvrtc.so; by default PyTorch's or CUDA's")
    arguments = parser.parse_args()
    try:
        from knowngood.cuda.host.nvml import Nvml
    except ModuleNotFoundError:
        advice = "install it, or copy its one file, pynvml.py, to a folder on PYTHONPATH"
        print(f"gpu-check: {sys.executable} lacks nvidia-ml-py: {advice}.", file=sys.stderr)
        return 3
    host = Nvml().host.given(os.environ)
    if not host.gpus:
        print(f"gpu-check: {host.trouble}, so nothing was checked.", file=sys.stderr)
        return 3
    torch = find_torch(arguments.python)
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as name:
        nvrtc = arguments.nvrtc or find_nvrtc(torch)
        kernels = kernel_checks(nvrtc, int(host.gpus[0].sm[2:]), Path(name))
        return print_report([*trainer_checks(torch), *kernels], host, torch, Path(name))


if __name__ == "__main__":
    sys.exit(main())
