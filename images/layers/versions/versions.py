"""Writes down the versions that an image really holds, and fails where a label would be untrue.

A framework's layer may have a probe.py, whose versions() adds "release", "cuda" and "nvcc".
This runs on the image's Python, which may be 3.6.
"""

import argparse
import json
import platform
import re
import runpy
import sys
from pathlib import Path

PROBE = Path("/probe/probe.py")
RUNTIMES = (
    "opt/env/lib/libcudart.so.*",
    "opt/env/lib/python*/site-packages/nvidia_cuda_runtime*.dist-info",
    "usr/local/cuda*/targets/*/lib/libcudart.so.*",
    "usr/local/cuda*/lib64/libcudart.so.*",
    "usr/lib/x86_64-linux-gnu/libcudart.so.*",
)


def cuda_runtimes(root: Path) -> "list[str]":
    """From the names of real files: the soname of every 11.x runtime ends in 11.0."""
    names = [path.resolve().name for pattern in RUNTIMES for path in sorted(root.glob(pattern))]
    found = [re.search(r"(?:\.so\.|-)(\d+\.\d+\.\d+)", name) for name in names]
    # PyTorch's older wheels carry a runtime whose name says too little.
    for path in root.glob("opt/env/lib/python*/site-packages/torch/version.py"):
        found.append(re.search(r"^cuda\b.*= '([\d.]+)'", path.read_text(), re.MULTILINE))
    return list(dict.fromkeys(match[1] for match in found if match))


def agrees(label: str, actual: str) -> bool:
    """Whether `actual` is the labelled version or a finer one: 11.1.74 is 11.1, 11.10 is not."""
    wanted = label.split(".")
    return [*re.split(r"[.+]", actual), "0", "0"][: len(wanted)] == wanted


def collect(root: Path, probed: "dict[str, str]", cuda: str) -> "dict[str, str | None]":
    runtimes = cuda_runtimes(root) if cuda else []
    runtime = next((found for found in runtimes if agrees(cuda, found)), None)
    system = re.search(r'PRETTY_NAME="?([^"\n]*)', (root / "etc/os-release").read_text())
    return {
        "os": system[1] if system else None,
        "python": platform.python_version(),
        "framework_version": probed.get("release"),
        "cuda_runtime": probed.get("cuda") or runtime or next(iter(runtimes), None),
        "cuda_compiler": probed.get("nvcc"),
    }


def disagreements(versions: "dict[str, str | None]", labels: "dict[str, str]") -> "list[str]":
    return [
        f"the image would be labelled {key.replace('_', ' ')} {label}, but holds {versions[key]}"
        for key, label in labels.items()
        if label and not agrees(label, versions[key] or label)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    for name in ("framework", "release", "cuda", "nvcc"):
        parser.add_argument(f"--{name}", default="")
    wanted = parser.parse_args()

    probed = runpy.run_path(str(PROBE))["versions"]() if PROBE.exists() else {}
    versions = {"framework": wanted.framework, **collect(Path("/"), probed, wanted.cuda)}
    labels = {
        "framework_version": wanted.release,
        "cuda_runtime": wanted.cuda,
        "cuda_compiler": wanted.nvcc,
    }
    problems = disagreements(versions, labels)
    if problems:
        sys.exit(f"knowngood: {'; '.join(problems)}. Change the matrix or the requirements.")
    wanted.output.parent.mkdir(parents=True, exist_ok=True)
    wanted.output.write_text(json.dumps(versions, indent=2) + "\n")


if __name__ == "__main__":
    main()
