"""Checks with the small kernel: which code the driver takes, and what the gate makes of that."""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from knowngood.cuda.compat.code import Code
from scripts.gpu_checks import Record, gating, kit
from scripts.gpu_checks.machine import KERNEL, OUR_CODE, CannotRun, Check, Site, before
from scripts.gpu_checks.nvrtc import Compiler


def compiler(site: Site) -> Compiler:
    if site.nvrtc is None:
        raise CannotRun("NVRTC was not found (name it with --nvrtc)")
    return Compiler(site.nvrtc)


def cubin(site: Site, sm: int) -> Path:
    return compiled(site, Code(False, sm))


def compiled(site: Site, code: Code) -> Path:
    """In a process of its own: from CUDA 13, NVRTC calls the driver as it compiles."""
    folder = site.scratch / f"{code}-by-{compiler(site).cuda}"
    if not folder.exists():
        program = [sys.executable, "-m", "scripts.gpu_checks.nvrtc"]
        arguments = map(str, (site.nvrtc, code, folder))
        ran = site.clock.run([*program, *arguments], before("PYTHONPATH", *OUR_CODE))
        if ran.code != 0:
            raise CannotRun(f"NVRTC ended with {ran.code} for {code}. {ran.output[-200:]}")
    return next(folder.iterdir())


def gated(site: Site) -> list[Check]:
    """One kernel for this GPU, as a control, and one each for an older and a newer generation."""

    def observe(sm: int) -> Record:
        expected = "passed" if sm == site.sm else "no-kernel-image"
        return gating.gate(site, [expected], shlex.join([*KERNEL, str(cubin(site, sm))]))

    targets = (site.sm, *compiler(site).other_generations(site.sm))
    return [Check(f"Kernel compiled for sm{sm}", partial(observe, sm)) for sm in targets]


def loaded(site: Site) -> list[Check]:
    """The code of this machine's compiler and of the kit's, for the compatibility model."""

    def observe(cuda: str, code: str) -> Record:
        command = [*KERNEL, str(files[cuda, code]()), "--seconds=0"]
        ran = site.clock.run(command, {"CUDA_CACHE_DISABLE": "1"})
        return {"kind": "code", "cuda": cuda, "target": code, "exit": ran.code, "log": ran.output}

    files: dict[tuple[str, str], Callable[[], Path]] = {}
    if site.nvrtc or not site.kit:
        here = compiler(site)
        for sample in here.samples(site.sm):
            files[here.cuda, str(sample)] = partial(compiled, site, sample)
    for path in (site.kit.folder / kit.KERNELS).iterdir() if site.kit else ():
        cuda, _, code = path.stem.partition("-")
        files[cuda, code] = path.absolute
    return [
        Check(f"Code for {code} by CUDA {cuda}", partial(observe, cuda, code))
        for cuda, code in sorted(files)
    ]
