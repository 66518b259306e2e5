"""Do the packages of the GPU stack suit each other? Names and versions are enough to tell."""

import re
from collections.abc import Iterator, Sequence

from packaging.requirements import Requirement

from knowngood.cuda import builds
from knowngood.cuda.doctor import mending
from knowngood.cuda.doctor.frameworks import cuda_of, major, runtimes
from knowngood.cuda.doctor.requirements import is_met, needs
from knowngood.cuda.doctor.setup import CPU, Finding, Framework, Package, Result, Setup

_MISMATCH = "library-version-mismatch"
_STACK = re.compile(r"torch(vision|audio)?|triton|jax(lib|-cuda.*)?|tensorflow|nvidia-(cu|nc|nv).*")
_PINNED_BY_THE_STACK = ("numpy", "protobuf", "ml-dtypes", "keras")
# Packages that write the same files, so that whichever came last wins. The first is to be kept.
_RIVALS = (
    ("onnxruntime-gpu", "onnxruntime"),
    ("paddlepaddle-gpu", "paddlepaddle"),
    ("faiss-gpu", "faiss-cpu"),
    ("cupy-cuda13x", "cupy-cuda12x", "cupy-cuda11x", "cupy"),
)
_FIRST_FOR_NUMPY_2 = {"torch": (2, 3), "tensorflow": (2, 18), "jaxlib": (0, 4, 26)}


def examine(setup: Setup, found: Sequence[Framework]) -> Iterator[Result]:
    mismatched = [
        finding for each in found if each.name == "torch" for finding in _companions(setup, each)
    ]
    yield from mismatched
    yield from _jax_parts(setup)
    yield from _two_runtimes(setup, found)
    yield from _rivals(setup)
    yield from _numpy(setup)
    yield from _requirements(setup, skip=mending.COMPANIONS)


def _companions(setup: Setup, torch: Framework) -> Iterator[Finding]:
    for package in setup.has(*mending.COMPANIONS):
        if reason := _other_release(package, setup, torch) or _other_cuda(package, setup, torch):
            yield Finding(_MISMATCH, reason, mending.reinstall(setup, torch))


def _other_release(package: Package, setup: Setup, torch: Framework) -> str | None:
    """What it says that it requires, where that is known. Otherwise, what it was released with."""
    for needed in _needs(package, setup):
        if needed.name == "torch" and needed.specifier:
            fits = is_met(needed, setup.packages["torch"])
            return None if fits else f"{package} requires {needed}, and torch is {torch.release}."
    paired = builds.companions("torch", torch.release).get(package.name)
    if paired and paired.split(".")[:2] != package.release.split(".")[:2]:
        return f"{package} is not made for torch {torch.release}, which goes with {paired}."
    return None


def _other_cuda(package: Package, setup: Setup, torch: Framework) -> str | None:
    cuda = cuda_of(package, setup)
    if not (cuda and torch.cuda) or major(cuda) == major(torch.cuda):
        return None
    # A companion for the CPU loads beside any torch, and lacks only its own GPU operators.
    if cuda == CPU and not (setup.host.gpus and package.name == "torchvision"):
        return None
    theirs, ours = (f"CUDA {each}" if each != CPU else "the CPU" for each in (cuda, torch.cuda))
    return f"{package.name} is built for {theirs}, and torch for {ours}."


def _jax_parts(setup: Setup) -> Iterator[Finding]:
    for jaxlib in setup.has("jaxlib"):
        for name, plugin in setup.packages.items():
            found = re.fullmatch(r"jax-(cuda\d+)-(?:plugin|pjrt)", name)
            if found and plugin.release != jaxlib.release:
                release = next((jax.release for jax in setup.has("jax")), jaxlib.release)
                fix = setup.command(f'pip install "jax[{found[1]}]=={release}"')
                yield Finding(_MISMATCH, f"{plugin} is not made for {jaxlib}.", fix)


def _two_runtimes(setup: Setup, found: Sequence[Framework]) -> Iterator[Result]:
    present = {major(each.version): each for each in runtimes(setup)}
    if len(present) < 2:
        return
    reason = f"There are two CUDA runtimes: {' and '.join(map(str, present.values()))}."
    users = [each for each in found if each.cuda and major(each.cuda) in present]
    spare = [
        each
        for version, runtime in present.items()
        if users and version != major(users[0].cuda or "")
        for each in _family(runtime, setup)
    ]
    if not spare:
        yield reason
        return
    remove = "conda remove -y --force" if spare[0].conda else "pip uninstall -y"
    fix = setup.command(f"{remove} {' '.join(each.name for each in spare)}")
    if not spare[0].conda:
        reason += " Their wheels overwrite each other's cuDNN and NCCL."
        fix += f" && {mending.same_build(setup, users[0], forced=True)}"
    if other := next(
        (each for each in users if major(each.cuda or "") != major(users[0].cuda or "")), None
    ):
        fix = f"Give {other.name} an environment of its own. Then: {fix}"
    yield Finding(_MISMATCH, reason, fix)


def _family(runtime: Package, setup: Setup) -> list[Package]:
    """The wheels that came with a runtime. From CUDA 13, most have no -cu13 in their names."""
    if runtime.conda:
        return [runtime]
    ending = f"-cu{major(runtime.version)}"
    wheels = (each for each in setup.packages.values() if re.match("nvidia-(cu|nc|nv)", each.name))
    return [
        each
        for each in wheels
        if each.name.endswith(ending)
        or not (runtime.name.endswith(ending) or re.search(r"-cu\d+$", each.name))
    ]


def _rivals(setup: Setup) -> Iterator[Finding]:
    for names in _RIVALS:
        present = [each for each in setup.has(*names) if not each.conda]
        if len(present) > 1:
            names_, kept = " ".join(each.name for each in present), present[0]
            yield Finding(
                "package-conflict",
                f"{' and '.join(map(str, present))} overwrite each other's files.",
                setup.command(
                    f"pip uninstall -y {names_} && pip install {kept.name}=={kept.release}"
                ),
            )


def _numpy(setup: Setup) -> Iterator[Finding]:
    for numpy in setup.has("numpy"):
        for each in setup.has(*_FIRST_FOR_NUMPY_2):
            if numpy.number >= (2,) and () < each.number < _FIRST_FOR_NUMPY_2[each.name]:
                reason = f"{each} is built for NumPy 1, and NumPy is {numpy.version}."
                yield Finding("package-conflict", reason, setup.command('pip install "numpy<2"'))


def wants_another_torch(package: Package, setup: Setup) -> bool:
    wanted = needs(package, setup, lambda name: name == "torch")
    return any(not is_met(needed, torch) for needed in wanted for torch in setup.has("torch"))


def _requirements(setup: Setup, skip: Sequence[str]) -> Iterator[Finding]:
    """As `pip check` does, but only for what the GPU stack needs and for what needs it."""
    for package in setup.packages.values():
        for needed in _needs(package, setup) if package.name not in skip else ():
            is_pinned = _STACK.fullmatch(package.name) and needed.name in _PINNED_BY_THE_STACK
            present = setup.packages.get(needed.name)
            if (
                present
                and (is_pinned or _STACK.fullmatch(needed.name))
                and not is_met(needed, present)
            ):
                yield _unmet(setup, package, needed, present)


def _unmet(setup: Setup, package: Package, needed: Requirement, present: Package) -> Finding:
    wanted = f"{needed.name}{needed.specifier}"
    cause = _MISMATCH if needed.name.startswith("nvidia-") else "package-conflict"
    # Asked for both, pip finds the release of the one that goes with the other.
    keep = f"{package.name} {present.name}=={present.release}"
    fix = f"pip install -U {keep}" if needed.name == "torch" else f'pip install "{wanted}"'
    return Finding(
        cause, f"{package} requires {wanted}, and {present} is installed.", setup.command(fix)
    )


def _needs(package: Package, setup: Setup) -> Iterator[Requirement]:
    return needs(package, setup, lambda n: n in _PINNED_BY_THE_STACK or bool(_STACK.fullmatch(n)))
