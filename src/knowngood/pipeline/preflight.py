"""Before a long build: can this machine's engine hand a working GPU to a container at all?"""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from knowngood.cuda.causes import CAUSES
from knowngood.gate.job import Foreign
from knowngood.gate.runners.base import Runner
from knowngood.gate.runners.docker import DockerRunner
from knowngood.gate.transcript import Transcript
from knowngood.matrix.plan import Cell
from knowngood.matrix.target import CPU
from knowngood.matrix.workload import Workload
from knowngood.pipeline import building
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.errors import HostError

_NOTHING = Workload(command="true")


def faults(
    project: Project, cells: Sequence[Cell], runners: Sequence[Runner], *, bootstrap: bool
) -> dict[str, HostError]:
    """The GPU generations that are yet to be built for, and that no runner could then test."""
    unbuilt = {
        c.target.gpu: c
        for c in cells
        if project.standing(c).needs == "build" and not c.target.is_foreign
    }
    unbuilt.pop(CPU, None)
    found = {}
    for gpu, cell in unbuilt.items():
        able = [runner for runner in runners if any(slot.gpu == gpu for slot in runner.slots)]
        tried = [_try(project, cell, runner, bootstrap=bootstrap) for runner in able]
        if tried and all(tried):
            found[gpu] = HostError(f"Nothing was built for {gpu}. {tried[0]}")
    return found


def _try(project: Project, cell: Cell, runner: Runner, *, bootstrap: bool) -> str | None:
    """What is wrong, by a gate that trains nothing, on the cell's base image."""
    slot = next(slot for slot in runner.slots if slot.gpu == cell.target.gpu)
    if not (isinstance(runner, DockerRunner) and slot.index):  # only a GPU found here has one
        return None
    console.say(f"{runner.name}: checking that a container can have the {slot.gpu} GPU")
    job = replace(
        project.job(cell, building.base_in_engine(project, cell, bootstrap=bootstrap)),
        driver=None,
        workload=_NOTHING,
        gate=project.matrix.gate.model_copy(update={"gpus": 1}),
        data=(),
        foreign=Foreign(),
    )
    transcript = Transcript()
    try:
        ending = runner.run(job, [slot], transcript, Event())
    except HostError as error:
        return str(error)
    for report in transcript.reports:
        if report.verdict == "inconclusive" and report.cause != "gpu-unproven":
            return f"{report.reason} {CAUSES[report.cause or 'runner-error'].fix}"
    return ending.fault
