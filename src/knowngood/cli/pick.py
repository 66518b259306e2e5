"""`knowngood pick`"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from knowngood.cli import options, published
from knowngood.cuda.host import smi
from knowngood.cuda.host.machine import Host
from knowngood.results.fleet.transcript import several_drivers
from knowngood.results.pick.choose import choose
from knowngood.system import console
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import read_text, some


@click.command("pick")
@click.option(
    "--smi",
    "pasted",
    metavar="FILE",
    help="nvidia-smi's output, or - for stdin. Default: this host.",
)
@published.source
@published.framework
@click.option(
    "--device", "devices", type=int, multiple=True, metavar="N", help="Consider only these GPUs."
)
@options.matrix_file
@options.as_json
def command(
    pasted: str | None,
    source: str | None,
    framework: str | None,
    devices: tuple[int, ...],
    file: Path,
    as_json: bool,
) -> int:
    """Print the best published image for a host. Exits 1 if none fits.

    Only the reference goes to stdout, so `docker run --gpus all $(knowngood pick)` works.
    """
    host = _only(_host(pasted), devices)
    known, _ = published.load(source, file)
    frameworks = {image.framework for image in known.images} if known else set()
    choice = choose(host, known, published.framework_named(framework, frameworks))
    console.say(_describe(host))
    for line in (choice.reason, *choice.notes):
        console.say(line)
    reference = choice.fit.image.reference if choice.fit else ""
    console.result(choice.to_json(), reference, as_json=as_json)
    if host.fault and pasted is None:
        return HostError.exit_code
    return 0 if choice.fit else 1


def _host(pasted: str | None) -> Host:
    if pasted is None:
        from knowngood.cuda.host import nvml

        return nvml.this_host()
    text = read_text(pasted, smi.SIZE_LIMIT)
    if drivers := several_drivers(text):
        return Host(
            fault=f"These are several hosts, with drivers {some(drivers)}. Give the rows of one, "
            "or give them all to `knowngood fleet`."
        )
    return smi.parse(text, "stdin" if pasted == "-" else pasted)


def _only(host: Host, devices: tuple[int, ...]) -> Host:
    present = [gpu.index for gpu in host.gpus]
    if absent := [index for index in devices if index not in present]:
        have = ", ".join(map(str, present)) or "none"
        raise InputError(f"--device {absent[0]}: the host has no such GPU. It has: {have}.")
    return replace(host, gpus=tuple(g for g in host.gpus if not devices or g.index in devices))


def _describe(host: Host) -> str:
    counts = Counter(f"{gpu.name} ({gpu.sm or 'unknown'})" for gpu in host.gpus)
    gpus = ", ".join(f"{count} x {name}" for name, count in counts.items())
    gpus = gpus or ("GPUs unknown" if host.fault else "no GPU")
    return f"Host: {gpus}" + (f"; driver {host.driver}" if host.driver else "")
