"""Make the folder that `./dev gpu-check` needs on a machine with no engine and no network.

It holds our DyNet build, a small kernel as compiled by several toolkits, and pynvml.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pynvml

from knowngood.cuda import compat
from knowngood.cuda.compat.spelling import sm_number
from knowngood.images.provision import provision
from knowngood.pipeline import building
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.engine import Engine, owner_labels, translate_errors
from knowngood.system.errors import HostError, InputError, KnownGoodError
from knowngood.system.text import human_size
from scripts.gpu_checks import kit, nvrtc

# Both ends of each format of cubin, and one whose PTX is too new for driver 580.
COMPILERS = (
    "nvidia-cuda-nvrtc-cu11==11.8.*",
    "nvidia-cuda-nvrtc-cu12==12.1.*",
    "nvidia-cuda-nvrtc-cu12==12.9.*",
    "nvidia-cuda-nvrtc==13.0.*",
    "nvidia-cuda-nvrtc==13.2.*",
)
MOST_BYTES = 48 << 20  # with the checkout, under 64 MiB


def run(*arguments: object, folder: Path | None = None) -> None:
    command = [sys.executable, "-m", *map(str, arguments)]
    if subprocess.run(command, cwd=folder, stdout=sys.stderr).returncode:
        raise HostError(f"`{' '.join(command[2:])}` failed.")


def compile_kernels(sm: int, folder: Path) -> None:
    for wheel in COMPILERS:
        console.say(f"Compiling the small kernel with {wheel}")
        with tempfile.TemporaryDirectory() as site:
            run("pip", "install", "-q", "--disable-pip-version-check", "--target", site, wheel)
            compiler = nvrtc.Compiler(next(Path(site).rglob("libnvrtc.so*")))
            for code in compiler.samples(sm):
                compiler.write(code, folder)


def build_dynet(cell: dict[str, str], folder: Path) -> tuple[Engine, str]:
    """By the layers that every DyNet cell uses, but for the GPU machine's Python."""
    matrix = {"version": 1, "image": "gpu-kit", "matrix": {"framework": "dynet", **cell}}
    (folder / "matrix.yaml").write_text(json.dumps(matrix))
    (planned,) = Project.open(folder / "matrix.yaml").plan.cells
    if planned.recipe is None:
        raise InputError(f"{planned.id} cannot be built: {planned.reason}")
    engine = provision(stop_command="./dev stop")
    run("knowngood", "lock", "--bootstrap-base", folder=folder)
    project = Project.open(folder / "matrix.yaml")
    return engine, building.unrecorded(project, planned, bootstrap=True).digest


def files_of(engine: Engine, container: str, path: str) -> Iterator[tarfile.TarFile]:
    with tempfile.TemporaryFile() as file:
        file.writelines(engine.api.get_archive(container, path)[0])
        file.seek(0)
        with tarfile.open(fileobj=file) as tar:
            yield tar


def pack_dynet(engine: Engine, image: str, python: str, target: Path) -> None:
    """The image's Python packages, for it needs NumPy 1. CUDA's libraries are far too large."""
    paths = (f"/opt/env/lib/python{python}/site-packages", "/opt/env/lib/libdynet.so")
    with translate_errors("copy DyNet out of its image"), tarfile.open(target, "w:xz") as packed:
        container = engine.api.create_container(image, labels=owner_labels())["Id"]
        try:
            for tar in (tar for path in paths for tar in files_of(engine, container, path)):
                for member in tar:
                    if member.isfile() and not {"tests", "__pycache__"} & {*member.name.split("/")}:
                        packed.addfile(member, tar.extractfile(member))
        finally:
            engine.remove_container(container)


def make(cell: dict[str, str], target: Path) -> None:
    if target.exists() and any(target.iterdir()) and not (target / kit.MANIFEST).exists():
        raise InputError(f"{target} holds something other than a kit. Name another --output.")
    with tempfile.TemporaryDirectory(prefix="gpu-kit-") as name:
        draft = Path(name, "kit")
        compile_kernels(sm_number(cell["gpu"]), draft / kit.KERNELS)
        engine, image = build_dynet(cell, Path(name))
        pack_dynet(engine, image, cell["python"], draft / kit.DYNET)
        shutil.copy(pynvml.__file__, draft)
        (draft / kit.MANIFEST).write_text(json.dumps({**cell, "image": image}))
        size = sum(path.stat().st_size for path in draft.rglob("*"))
        if size > MOST_BYTES:
            raise HostError(f"The kit takes {human_size(size)}, over {human_size(MOST_BYTES)}.")
        shutil.rmtree(target, ignore_errors=True)
        shutil.move(draft, target)
    console.say(f"Wrote {target} ({human_size(size)}). Take it along, and run `./dev gpu-check`.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-kit", description=__doc__)
    for name, default in {"gpu": "sm90", "cuda": "13.0", "python": "3.12"}.items():
        parser.add_argument(f"--{name}", default=default, help=f"that machine's ({default})")
    parser.add_argument("--output", type=Path, default=kit.FOLDER, help=f"({kit.FOLDER.name})")
    given = parser.parse_args()
    try:
        gpu, cuda = compat.parse_gpu(given.gpu), compat.parse_cuda(given.cuda)
        python = ".".join(given.python.split(".")[:2])
        make({"gpu": gpu, "cuda": cuda, "python": python}, given.output)
    except KnownGoodError as error:
        console.say(str(error))
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
