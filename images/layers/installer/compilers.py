"""The environment in which a source package or the workload's own code is compiled."""

from __future__ import annotations

import os
from pathlib import Path

TOOLS = (Path("/opt/toolkit/bin"), Path("/opt/compiler/bin"))  # mounted where they are needed
CUDA = Path("/usr/local/cuda")
LINKS = Path("/tmp/cuda-links")


def environment(prefix: Path) -> dict[str, str]:
    tools = [folder for folder in TOOLS if folder.is_dir()]
    found = {
        "PYTHONDONTWRITEBYTECODE": "1",
        **os.environ,
        "PATH": os.pathsep.join(map(str, [prefix / "bin", *tools, os.environ["PATH"]])),
    }
    if tools:
        found |= {"CC": f"{tools[0]}/gcc", "CXX": f"{tools[0]}/g++", "CFLAGS": "-O2 -g0"}
        found["CPATH"] = str(Path(__file__).with_name("include"))
        found |= _linker(prefix, tools[0])
    if sm := os.environ.get("KNOWNGOOD_SM"):
        found |= _for_gpu(prefix, sm)
        found["PATH"] += f":{CUDA}/bin"
    return found


def _linker(prefix: Path, tools: Path) -> dict[str, str]:
    """Older Pythons would link against the system's C library, whose files for that are absent."""
    settings = prefix.glob("lib/python3.*/_sysconfigdata_*linux_x86_64-linux-gnu.py")
    if not any("--sysroot=/" in path.read_text() for path in settings):
        return {}
    flags = f"-pthread -shared -L{prefix}/lib -Wl,-rpath={prefix}/lib"
    return {"LDSHARED": f"{tools}/gcc {flags}", "LDCXXSHARED": f"{tools}/g++ {flags}"}


def _for_gpu(prefix: Path, sm: str) -> dict[str, str]:
    if not (CUDA / "bin/nvcc").exists():
        print("No package holds an nvcc for this CUDA version. A `base` image may bring one.")
        return {}
    # The code is linked against the image's own runtime, which has no name without a version.
    LINKS.mkdir(exist_ok=True)
    for library in ("cudart", "cublas", "curand", "cusolver", "cusparse"):
        own = sorted(prefix.glob(f"lib/**/lib{library}[.-]*so*"))
        if own and not (LINKS / f"lib{library}.so").exists():
            (LINKS / f"lib{library}.so").symlink_to(own[0])
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "CUDA_HOME": str(CUDA),
        "CUDA_PATH": str(CUDA),
        "CUDAARCHS": sm,
        "TORCH_CUDA_ARCH_LIST": f"{sm[:-1]}.{sm[-1]}+PTX",
        "FORCE_CUDA": "1",
        "LIBRARY_PATH": f"{LINKS}:{CUDA}/lib64/stubs",
        "MAX_JOBS": str(max(1, min(os.cpu_count() or 1, memory >> 32))),
        "PYTHONPATH": str(Path(__file__).with_name("as_if_on_a_gpu")),
    }
