"""`knowngood pick`"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cuda.host import smi
from knowngood.cuda.host.machine import Host
from knowngood.results import known_good
from knowngood.results.known_good import KnownGood
from knowngood.results.pick.choose import choose
from knowngood.system import console
from knowngood.system.errors import HostError, InputError, did_you_mean
from knowngood.system.text import read_text


@click.command("pick")
@click.option(
    "--smi",
    "pasted",
    metavar="FILE",
    help="nvidia-smi's output, or - for stdin. Default: this host.",
)
@click.option("--from", "source", metavar="PATH_OR_URL", help="A known-good.json, not the matrix.")
@click.option("--framework", metavar="NAME", help="Consider only this framework's images.")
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
    published = _published(source, file)
    choice = choose(host, published, _framework(framework, published))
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
    return smi.parse(read_text(pasted, smi.SIZE_LIMIT), "stdin" if pasted == "-" else pasted)


def _only(host: Host, devices: tuple[int, ...]) -> Host:
    present = [gpu.index for gpu in host.gpus]
    if absent := [index for index in devices if index not in present]:
        have = ", ".join(map(str, present)) or "none"
        raise InputError(f"--device {absent[0]}: the host has no such GPU. It has: {have}.")
    return replace(host, gpus=tuple(g for g in host.gpus if not devices or g.index in devices))


def _published(source: str | None, file: Path) -> KnownGood | None:
    if source is not None:
        return known_good.load(source)
    origin = click.get_current_context().get_parameter_source("file")
    if origin == click.core.ParameterSource.DEFAULT and not file.exists():
        return None
    from knowngood.pipeline.project import Project

    return Project.open(file).known_good()


def _framework(name: str | None, published: KnownGood | None) -> str | None:
    known = sorted({image.framework for image in published.images}) if published else []
    if name is None or not known:
        return None
    wanted = name.lower()
    if wanted not in known:
        from knowngood.matrix.layers import Catalog

        wanted = Catalog.load(Path()).canonical(name) or wanted
    if wanted not in known:
        hint = did_you_mean(name, known) or f" There are: {', '.join(known)}."
        raise InputError(f'No published image has the framework "{name}".{hint}')
    return wanted


def _describe(host: Host) -> str:
    counts = Counter(f"{gpu.name} ({gpu.sm or 'unknown'})" for gpu in host.gpus)
    gpus = ", ".join(f"{count} x {name}" for name, count in counts.items())
    gpus = gpus or ("GPUs unknown" if host.fault else "no GPU")
    return f"Host: {gpus}" + (f"; driver {host.driver}" if host.driver else "")
