"""`./dev run`: get an engine, choose the cells, and hand over to `knowngood run`."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from knowngood.cuda.host.machine import Host
from knowngood.cuda.host.nvml import this_host
from knowngood.images.provision import provision
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.errors import KnownGoodError
from knowngood.system.text import human_size

CPU_CELL = "dynet-cpu"
TOOLKIT_PROGRAMS = ("nvidia-container-runtime-hook", "nvidia-ctk")


def dynet_cells(cells: Sequence[Cell], gpu: str, driver: str) -> list[Cell]:
    """Those that this GPU and driver can run, in the matrix's order."""
    wanted = ("dynet", gpu, None)
    ours = (
        cell for cell in cells if (cell.target.framework, cell.target.gpu, cell.driver) == wanted
    )
    return [cell for cell in ours if cell.recipe and cell.suits(driver)]


def gpu_cells(cells: Sequence[Cell], host: Host, *, has_toolkit: bool) -> list[str]:
    """A cell for each kind of GPU here. Says how long each takes, or why there is none."""
    if host.fault:
        console.warn(f"{host.fault} Going on with the CPU only.")
    kinds = {gpu.sm: gpu.name for gpu in host.gpus if gpu.sm}
    if not kinds or not host.driver:
        return []
    if not has_toolkit:
        console.warn(
            "Containers cannot use this machine's GPU without NVIDIA's container toolkit, so only "
            f"{CPU_CELL} will run. Install nvidia-container-toolkit from NVIDIA, restart the "
            "engine (`./dev stop` for the private one), and run this again."
        )
        return []
    chosen = []
    for kind, name in kinds.items():
        able = dynet_cells(cells, kind, host.driver)
        cell = min(able, key=lambda each: bool(each.warnings), default=None)
        if cell is None or cell.recipe is None:
            console.warn(f"No DyNet cell suits the {name} ({kind}) with driver {host.driver}.")
            continue
        console.say(
            f"Found {name}: also taking {cell.id}. Its first build takes about "
            f"{cell.recipe.minutes} minutes on 2 cores, and {human_size(cell.recipe.size)} of disk."
        )
        for other in able[: able.index(cell)]:
            console.say(f"{' '.join(other.warnings)} To try it anyway: ./dev run {other.id}")
        chosen.append(cell.id)
    return chosen


def default_cells() -> list[str]:
    has_toolkit = any(map(shutil.which, TOOLKIT_PROGRAMS))
    cells = Project.open(Path("matrix.yaml")).plan.cells
    return [CPU_CELL, *gpu_cells(cells, this_host(), has_toolkit=has_toolkit)]


def main(arguments: list[str]) -> NoReturn:
    try:
        if not {"-h", "--help"} & set(arguments):
            if names_no_cell(arguments):
                arguments = [*arguments, *default_cells()]
            provision(stop_command="./dev stop")
    except KnownGoodError as error:
        console.say(str(error))
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    command = [sys.executable, "-m", "knowngood", "run", "--bootstrap-base", *arguments]
    os.execv(sys.executable, command)


def names_no_cell(arguments: list[str]) -> bool:
    """Asks the command's own parser, since an option's value looks just like a cell."""
    from knowngood.cli.run import command

    given = command.make_context("run", list(arguments), resilient_parsing=True).params
    return not given["patterns"] and given["file"] in (None, Path("matrix.yaml"))


if __name__ == "__main__":
    main(sys.argv[1:])
