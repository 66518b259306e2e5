"""Does each framework's build suit the GPUs and the driver?"""

from collections.abc import Iterator, Sequence
from functools import partial

from knowngood.cuda import builds, catalogue, compat
from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.cuda.causes import CAUSES
from knowngood.cuda.doctor import mending
from knowngood.cuda.doctor.binaries import Libraries
from knowngood.cuda.doctor.frameworks import major
from knowngood.cuda.doctor.setup import CPU, Finding, Framework, Result, Setup
from knowngood.cuda.host.machine import Gpu
from knowngood.cuda.host.naming import generations
from knowngood.system.errors import InputError

_DRIVER_CAUSES = ("driver-too-old", "ptx-too-new")


def examine(setup: Setup, found: Sequence[Framework], libraries: Libraries) -> Iterator[Result]:
    yield from _host(setup)
    gpus = {gpu.sm: gpu for gpu in setup.host.gpus if gpu.sm}.values()
    for framework in found:
        if framework.cuda == CPU:
            yield from _cpu_only(setup, framework, found)
        elif framework.cuda is None:
            yield f"Nothing says which CUDA {framework.name} {framework.release} was built for."
        else:
            results = [each for gpu in gpus for each in _on(gpu, setup, framework, libraries)]
            yield from results or _still_unseen(setup, framework)
            yield from _toolkit(setup, framework)


def _host(setup: Setup) -> Iterator[Result]:
    host = setup.host
    yield from host.notes
    yield from (f'The generation of "{gpu.name}" is not known.' for gpu in host.gpus if not gpu.sm)
    if host.fault and host.fault.startswith(("No GPU is named", "That nvidia-smi")):
        yield host.fault
    elif host.fault:
        cause = "driver-library-mismatch" if "version mismatch" in host.fault else host.cause
        yield Finding(cause, host.fault, CAUSES[cause].fix)


def _cpu_only(setup: Setup, framework: Framework, found: Sequence[Framework]) -> Iterator[Result]:
    reason = f"{framework.name} {framework.release} is a CPU-only build"
    if not setup.host.gpus:
        return
    # Many packages bring JAX or TensorFlow along, and never compute with it.
    if framework.name != "torch" and any(other.cuda != CPU for other in found):
        yield f"{reason}. That matters only if it is meant to use the GPU."
        return
    fix = mending.another_build(setup, framework) or CAUSES["cpu-only-build"].fix
    yield Finding(
        "cpu-only-build", f"{reason}, so it cannot use the {setup.host.gpus[0].name}.", fix
    )


def _on(gpu: Gpu, setup: Setup, framework: Framework, libraries: Libraries) -> Iterator[Result]:
    """The installed library is the truth about GPU code. Without it, the catalogue is."""
    assert framework.cuda is not None
    build = builds.find(framework.name, framework.release, framework.cuda)
    archs = libraries.archs(framework.name) or _catalogued(setup, framework, build)
    cuda = build.cuda if build and build.cuda else framework.cuda
    name = f"{framework.name} {framework.release} for CUDA {framework.cuda}"
    ask = partial(compat.check, archs=archs, framework=framework.name, release=framework.release)
    try:
        # What no driver would mend comes first.
        answer = ask(cuda, _as_named(gpu))
        if answer.verdict != "fails":
            answer = ask(cuda, _as_named(gpu), setup.host.driver)
    except InputError as error:  # a CUDA that is older than the tables
        yield f"{name} is not judged. {error}"
        return
    if trouble := _trouble(answer, setup):
        cause, reason = trouble
        fix = _fix(setup, framework, cause, cuda)
        yield Finding(cause, f"{name} does not suit the {gpu.name}. {reason}", fix)
    elif answer.depends_on:
        yield f"{name} on the {gpu.name} depends on {answer.depends_on}."


def _catalogued(
    setup: Setup, framework: Framework, build: FrameworkBuild | None
) -> tuple[str, ...]:
    if any((each.conda or "").startswith("cuda") for each in setup.has(framework.name)):
        return catalogue.archs_of(
            framework.name, framework.release, framework.cuda, catalogue.CONDA
        )
    return build.archs if build and setup.system != "arm" else ()


def _as_named(gpu: Gpu) -> str:
    """Its name says more than its generation does, where the two agree."""
    return gpu.name if generations(gpu.name, None) == [gpu.sm] else gpu.sm or ""


def _trouble(answer: compat.Answer, setup: Setup) -> tuple[str, str] | None:
    """The cause and the reason."""
    if answer.cause == "driver-too-old" and _is_forward_compatible(answer, setup):
        return None
    if answer.verdict == "fails" or (answer.cause == "driver-too-old" and answer.asked.datacentre):
        is_code = answer.cause == "arch-unsupported-by-toolkit"
        return "no-kernel-image" if is_code else answer.cause or "known-bad", answer.reason
    return ("known-bad", " ".join(answer.faults)) if answer.faults else None


def _is_forward_compatible(answer: compat.Answer, setup: Setup) -> bool:
    """With cuda-compat, the driver's libraries are newer than its version says."""
    newer = setup.host.cuda[:1] >= (int(major(answer.asked.cuda)),)
    return answer.verdict == "depends" and (newer or setup.torch_sees_gpu is True)


def _fix(setup: Setup, framework: Framework, cause: str, cuda: str) -> str:
    if cause == "driver-dropped-gpu":
        return CAUSES[cause].fix
    if command := mending.another_build(setup, framework):
        return command
    if cause in _DRIVER_CAUSES:
        return f"Update the NVIDIA driver to {compat.ptx_driver(cuda)} or newer."
    gpu = next(gpu.sm for gpu in setup.host.gpus if gpu.sm)
    return (
        f"No known build fits this GPU, driver and Python. `knowngood check --gpu {gpu} "
        f"--framework {framework.name}` lists those for the GPU, and what each needs."
    )


def _still_unseen(setup: Setup, framework: Framework) -> Iterator[Finding]:
    if framework.name == "torch" and setup.torch_sees_gpu is False and setup.host.gpus:
        yield Finding(
            "no-gpu-visible",
            "torch sees no GPU, although its build suits the GPU and the driver.",
            "Unset CUDA_VISIBLE_DEVICES, take any stubs or compat folder off LD_LIBRARY_PATH, and "
            'reboot. `python -c "import torch; torch.cuda.init()"` prints the error to explain.',
        )


def _toolkit(setup: Setup, framework: Framework) -> Iterator[str]:
    if framework.name == "torch" and setup.nvcc == "":
        yield f"There is no nvcc. Only compiling an extension needs it, for CUDA {framework.cuda}."
    if (
        framework.name == "torch"
        and setup.nvcc
        and major(setup.nvcc) != major(framework.cuda or "")
    ):
        yield (
            f"nvcc is CUDA {setup.nvcc}, and torch is built with {framework.cuda}. That matters "
            f"only for compiling an extension: point CUDA_HOME at toolkit {framework.cuda} first."
        )
