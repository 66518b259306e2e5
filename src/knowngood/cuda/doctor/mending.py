"""The commands that put another build in an installed one's place."""

import re

from knowngood.cuda import builds, compat
from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.cuda.doctor.setup import CPU, Framework, Package, Setup
from knowngood.system.mirrors import TORCH_INDEX

COMPANIONS = ("torchvision", "torchaudio")
_PARTS = {
    "torch": r"torch(vision|audio)?",
    "jax": r"jax(lib|-cuda\d+-(plugin|pjrt))?",
    "tensorflow": r"tensorflow(-[cg]pu)?",
    "paddle": r"paddlepaddle(-gpu)?",
}


def another_build(setup: Setup, framework: Framework) -> str | None:
    """One that fits this machine, of the same release if there is one."""
    if framework.name == "paddle" and framework.cuda == CPU:
        return setup.command("pip uninstall -y paddlepaddle && pip install paddlepaddle-gpu")
    if framework.name != "torch" and setup.system == "windows":
        return f"{framework.name} has no current GPU build for Windows. Install it under WSL."
    build = builds.nearest(_wish(setup, framework), framework.release)
    return _swap(setup, framework, build) if build and setup.system != "arm" else None


def reinstall(setup: Setup, framework: Framework) -> str:
    """With companions to match: the same build, unless that does not fit this machine either."""
    fits = builds.fitting(_wish(setup, framework), framework.release)
    is_misfit = all(build.cuda != framework.cuda for build in fits)
    other = another_build(setup, framework) if setup.host.gpus and is_misfit else None
    return other or same_build(setup, framework)


def same_build(setup: Setup, framework: Framework, *, forced: bool = False) -> str:
    """`forced` also puts back the files of the libraries that it depends on."""
    build = builds.find(framework.name, framework.release, framework.cuda)
    if build and not forced:
        return _swap(setup, framework, build)
    command = _install(setup, build) if build else _uncatalogued(setup, framework)
    return setup.command(command.replace("pip install", "pip install --force-reinstall"))


def extension(setup: Setup, package: Package, torch: Framework) -> str:
    if package.name in COMPANIONS:
        return reinstall(setup, torch)
    sms = sorted({compat.sm_number(gpu.sm) for gpu in setup.host.gpus if gpu.sm})
    targets = ";".join(f"{sm // 10}.{sm % 10}" for sm in sms)
    options = "--no-build-isolation --no-cache-dir --no-deps --force-reinstall --no-binary"
    command = setup.command(f"pip install {options} {package.name} {package.name}")
    return f'TORCH_CUDA_ARCH_LIST="{targets}" ' * bool(targets) + command


def _wish(setup: Setup, framework: Framework) -> builds.Wish:
    gpus = list(dict.fromkeys(gpu.sm for gpu in setup.host.gpus if gpu.sm))
    return builds.Wish(framework.name, gpus, setup.host.driver, setup.python)


def _parts(setup: Setup, framework: Framework) -> list[Package]:
    pattern = re.compile(_PARTS[framework.name])
    return [each for name, each in sorted(setup.packages.items()) if pattern.fullmatch(name)]


def _swap(setup: Setup, framework: Framework, build: FrameworkBuild) -> str:
    """pip takes another build of a release for the same thing, so the old one goes first."""
    present = _parts(setup, framework)
    by_conda = ["pytorch" if each.name == "torch" else each.name for each in present if each.conda]
    by_pip = [each.name for each in present if not each.conda]
    steps = [f"conda remove -y --force {' '.join(by_conda)}"] if by_conda else []
    steps += [f"pip uninstall -y {' '.join(by_pip)}"] if by_pip else []
    return setup.command(" && ".join([*steps, _install(setup, build)]))


def _install(setup: Setup, build: FrameworkBuild) -> str:
    companions = [each.name for each in setup.has(*COMPANIONS)]
    return builds.install(build, companions, from_index=setup.system == "windows")


def _uncatalogued(setup: Setup, framework: Framework) -> str:
    parts = _parts(setup, framework)
    pins = (each.name + f"=={each.release}" * (each.name not in COMPANIONS) for each in parts)
    command = f"pip install {' '.join(pins)}"
    if framework.name != "torch" or not framework.cuda:
        return command
    variant = CPU if framework.cuda == CPU else f"cu{framework.cuda.replace('.', '')}"
    return f"{command} --index-url {TORCH_INDEX}/{variant}"
