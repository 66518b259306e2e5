"""`knowngood doctor`"""

from collections import Counter
from dataclasses import replace

import click

from knowngood.cli import options
from knowngood.cuda import compat, doctor
from knowngood.cuda.doctor import installed, machine, pasted
from knowngood.cuda.doctor.setup import CPU, Setup
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.system import console
from knowngood.system.text import read_text


@click.command("doctor")
@click.argument("report", metavar="[FILE]", required=False)
@click.option("--python", metavar="PATH", help="An interpreter or an environment. Default: PATH's.")
@click.option("--gpu", metavar="GPU", help="Judge it for this GPU, as from a login node.")
@click.option("--driver", metavar="VERSION", help="Judge it for this driver.")
@options.as_json
def command(
    report: str | None, python: str | None, gpu: str | None, driver: str | None, as_json: bool
) -> int:
    """Find what is wrong with this machine's GPU setup. Exits 1 if anything is.

    With FILE, or - for standard input, it examines a pasted report instead: the output of
    collect_env, pip freeze, conda list or nvidia-smi, or several of them.
    """
    found = doctor.examine(setup_of(report, python, gpu, driver, here=gpu is None))
    console.result(found.to_json(), _describe(found), as_json=as_json)
    return 1 if found.findings else 0


def setup_of(
    report: str | None, python: str | None, gpu: str | None, driver: str | None, *, here: bool
) -> Setup:
    """`here`: without a report, the GPUs and the driver are this machine's."""
    setup = _setup(report, python, here=here)
    return replace(setup, host=_host(setup.host, gpu, driver))


def _setup(report: str | None, python: str | None, *, here: bool) -> Setup:
    if report is None:
        setup = installed.read(python)
        return machine.add_to(setup) if here else setup
    told = pasted.read(read_text(report, pasted.SIZE_LIMIT), "stdin" if report == "-" else report)
    return replace(installed.read(python), host=told.host) if python else told


def _host(host: Host, gpu: str | None, driver: str | None) -> Host:
    if gpu is not None:
        host = Host(host.driver, (Gpu(0, gpu, compat.parse_gpu(gpu)),))
    return host if driver is None else replace(host, driver=compat.parse_driver(driver).name)


def _describe(found: doctor.Diagnosis) -> str:
    setup = found.setup
    gpus = Counter(f"{gpu.name} ({gpu.sm or 'unknown'})" for gpu in setup.host.gpus)
    facts = {
        "GPUs": ", ".join(f"{count} x {name}" for name, count in gpus.items()) or "none seen",
        "driver": setup.host.driver,
        "engine": setup.engine,
        "nvcc": setup.nvcc,
        "Python": setup.python,
    }
    for each in found.frameworks:
        build = {CPU: ", for the CPU", None: ""}.get(each.cuda, f", for CUDA {each.cuda}")
        facts[each.name] = each.release + build
    lines = [f"{name + ':':8} {value}" for name, value in facts.items() if value]
    for finding in found.findings:
        lines += ["", f"{finding.cause}: {finding.reason}", f"fix: {finding.fix}"]
    lines += ["", *(f"note: {note}" for note in found.notes)]
    return "\n".join(lines if found.findings else [*lines, "No fault found."]).rstrip()
