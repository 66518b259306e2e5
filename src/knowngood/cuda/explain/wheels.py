"""Advice for someone who installed PyTorch, and compiled nothing: which build to install."""

from dataclasses import replace

from knowngood.cuda import compat
from knowngood.cuda.compat.rules import WORKS
from knowngood.cuda.explain.facts import Facts
from knowngood.cuda.explain.scanning import Sighting

# Packages whose own kernels are compiled apart from torch's, by the name that pip knows them by.
_EXTENSIONS = {
    "bitsandbytes": "bitsandbytes",
    "causal_conv1d": "causal-conv1d",
    "detectron2": "detectron2",
    "diff_gaussian_rasterization": "diff-gaussian-rasterization",
    "flash_attn": "flash-attn",
    "gsplat": "gsplat",
    "mamba_ssm": "mamba-ssm",
    "mmcv": "mmcv",
    "pytorch3d": "pytorch3d",
    "sageattention": "sageattention",
    "torch_cluster": "torch-cluster",
    "torch_scatter": "torch-scatter",
    "torch_sparse": "torch-sparse",
    "xformers": "xformers",
}
# Where the log names no GPU, these are the two kinds that builds most often leave out.
_EDGES = {"an RTX 50 card": "sm120", "a GTX 10 card or a V100": "sm61"}
_BESIDE = ("torchvision",)
_FIRST = "Uninstall torch, torchvision and torchaudio, then run:"


def fix(found: Sighting, facts: Facts) -> str | None:
    cause, line = found.rule.cause, found.line.text.lower()
    if cause == "arch-unsupported-by-toolkit" and "unknown cuda arch (" in line:
        return _unknown_to_torch(facts)
    # Of the programs that compile as they run, torch is much the commonest.
    is_likely_torch = line.startswith("nvrtc: error") and not (facts.framework or facts.package)
    if not (facts.uses_torch or is_likely_torch):
        return None
    if cause == "no-kernel-image":
        is_torchs = found.rule.id == "gpu-not-in-build" or facts.torch_lacks_gpu
        if facts.package in _EXTENSIONS and not is_torchs:
            return _extension(facts)
        return _not_torchs(facts) if not is_torchs and _archs_that_serve(facts) else _code(facts)
    if cause == "arch-unsupported-by-toolkit" and ("nvrtc" in line or facts.package == "triton"):
        return _compiler_in_the_wheel(facts)
    if cause == "cpu-only-build" and ("torch" in line or "aten" in line):
        return _cuda_build(facts)
    if cause == "driver-too-old" and (facts.driver or facts.driver_cuda):
        return _for_the_driver(facts)
    return None


def warned_needlessly(facts: Facts) -> bool:
    """PyTorch may warn of a GPU that it does not list, but that an earlier minor version serves."""
    if not (facts.torch_lacks_gpu and facts.gpu and (archs := _archs_that_serve(facts))):
        return False
    return f"sm_{compat.sm_number(facts.gpu)}" not in archs


def _archs_that_serve(facts: Facts) -> tuple[str, ...]:
    """Those of the log's own build, if the catalogue says that they run on its GPU."""
    if not (facts.release and facts.torch_cuda and facts.gpu):
        return ()
    from knowngood.cuda import builds

    build = builds.find("torch", facts.release, facts.torch_cuda)
    return build.archs if build and builds.judge(build, facts.gpu, None).verdict == WORKS else ()


def _command(
    facts: Facts, gpu: str | None, driver: str | None, *, newest: bool = False
) -> str | None:
    from knowngood.cuda import builds  # only now, since reading the catalogue takes time

    tried = facts.release, facts.torch_cuda
    wish = builds.Wish("torch", [gpu] if gpu else [], driver, facts.python, tried)
    build = builds.nearest(wish, None if newest else facts.release)
    # A log seldom shows the system, and only PyTorch's index has CUDA builds for Windows too.
    return builds.install(build, _BESIDE, from_index=True) if build else None


def _code(facts: Facts) -> str:
    rebuild = "If the kernel is a compiled extension's, rebuild that with TORCH_CUDA_ARCH_LIST"
    if facts.gpu is None:
        commands = {name: _command(facts, gpu, None) for name, gpu in _EDGES.items()}
        examples = "".join(f" For {name}: {text}." for name, text in commands.items() if text)
        return (
            "Install a torch build that has code for this GPU: a newer CUDA's for a new GPU (cu128 "
            "or later for RTX 50), an older CUDA's for an old one (cu126 or earlier); `knowngood "
            f"doctor` chooses it.{examples} {rebuild} set for it."
        )
    if command := _command(facts, facts.gpu, facts.driver):
        advice = f"Install a torch build that has it. {_FIRST} {command}."
    elif command := _command(replace(facts, python=None), facts.gpu, None):
        advice = f"No build for this Python and driver has it. With others, run: {command}."
    else:
        advice = "No published torch build has it: build torch from source, or use another GPU."
    return f"This GPU is {facts.gpu}. {advice} {rebuild}={_listed(facts.gpu)}."


def _not_torchs(facts: Facts) -> str:
    return (
        f"torch {facts.release} for CUDA {facts.torch_cuda} has code for this {facts.gpu} GPU, so "
        "the kernel is most likely a compiled extension's. Rebuild the one that the traceback ends "
        f"in with TORCH_CUDA_ARCH_LIST={_listed(facts.gpu or '')}, or upgrade it."
    )


def _extension(facts: Facts) -> str:
    name = _EXTENSIONS[facts.package or ""]
    target = _listed(facts.gpu) if facts.gpu else "CAPABILITY"
    return (
        f"{name} was compiled without code for this GPU. Install a release of it that has, or "
        f"rebuild it from source: TORCH_CUDA_ARCH_LIST={target} pip install --no-build-isolation "
        f"--no-deps --force-reinstall --no-binary {name} {name}."
    )


def _compiler_in_the_wheel(facts: Facts) -> str | None:
    gpu = facts.target or facts.gpu
    first = next(iter(compat.toolkits_for(gpu)), None) if gpu else None
    advice = "The CUDA compiler that came with torch is older than the GPU. Install a torch build "
    if first is None:
        return f"{advice}for a newer CUDA: 11.8 or newer for an RTX 40 card, 12.8 for an RTX 50."
    command = _command(facts, gpu, facts.driver, newest=True)
    return f"{advice}for CUDA {first} or newer." + (f" {_FIRST} {command}." if command else "")


def _unknown_to_torch(facts: Facts) -> str:
    first = next(iter(compat.toolkits_for(facts.target)), None) if facts.target else None
    return (
        "This torch does not know that architecture. Set TORCH_CUDA_ARCH_LIST to older ones, with "
        '+PTX on the last ("8.0 8.6+PTX"). Or install a newer torch'
        + (f", built for CUDA {first} or newer." if first else ".")
    )


def _cuda_build(facts: Facts) -> str:
    if facts.mac:
        return 'There is no CUDA on a Mac. Make the program use the device "mps" or "cpu".'
    command = _command(facts, facts.gpu, facts.driver)
    run = f" {_FIRST} {command}." if command else ""
    return (
        f"This torch is a CPU build: install a CUDA one.{run} `knowngood doctor` chooses one for "
        'this machine. With no NVIDIA GPU, make the program use the device "cpu".'
    )


def _for_the_driver(facts: Facts) -> str | None:
    driver = facts.driver or compat.driver_showing(facts.driver_cuda or "")
    command = driver and _command(facts, facts.gpu, driver)
    return command and (
        f"This driver fully supports CUDA up to {facts.driver_cuda}. Update the NVIDIA driver, or "
        f"install a torch build that it runs. {_FIRST} {command}. Packages compiled against torch "
        "(vLLM) need their build for that CUDA too. A data-centre GPU can use cuda-compat instead."
    )


def _listed(gpu: str) -> str:
    return "{}.{}".format(*divmod(compat.sm_number(gpu), 10))
