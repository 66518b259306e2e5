from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.results import known_good
from knowngood.results.pin import mentions, mirror, pins, update
from knowngood.results.pin.check import BAD, Checker, PinState
from knowngood.results.pin.sources import Offer
from knowngood.system import console
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import read_text, some

_SIZE_LIMIT = 16_000_000


@click.command()
@options.cells
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "compose", "kubernetes", "slurm"], case_sensitive=False),
    help="What to write. Default: text.",
)
@click.option(
    "--volume",
    "volumes",
    metavar="TARGET=SOURCE",
    multiple=True,
    help="Where data comes from, or /outputs goes: a claim, a volume or a /folder.",
)
@click.option("--mirror", "copy", metavar="REGISTRY", help="Point at this copy of the registry.")
@click.option("--check", "checked", metavar="FILE", help="Check what FILE pins (- for stdin).")
@click.option("--update", "updated", metavar="FILE", help="Move what FILE pins to newer images.")
@click.option("--strict", is_flag=True, help="With --check, exit 1 for an unknown digest too.")
@click.option("--from", "origin", metavar="PATH_OR_URL", help="A known-good.json, not the matrix.")
@click.option("--plain-http", is_flag=True, help="The registry or its mirror has no TLS.")
@click.option("--offline", is_flag=True, help="Ask no registry for evidence or digests.")
@options.matrix_file
@options.as_json
def command(
    patterns: tuple[str, ...],
    format_: str | None,
    volumes: tuple[str, ...],
    copy: str | None,
    checked: str | None,
    updated: str | None,
    strict: bool,
    origin: str | None,
    plain_http: bool,
    offline: bool,
    file: Path,
    as_json: bool,
) -> int:
    """Print references by digest to the published images that are still good.

    With --check, exit 1 if an image that FILE pins has since failed, been withdrawn or left the
    registry. --update also moves each reference that has a replacement, and changes nothing else.
    """
    found = _mentions(checked, updated, is_writing=bool(patterns or format_ or volumes or copy))
    where = mirror.address(copy) if copy is not None else None
    source, fault = _source(origin, file, offline=offline)
    plain_http |= where.plain_http if where else source.plain_http
    source = replace(source, plain_http=plain_http)
    if fault and checked is None:
        raise HostError(f"{fault} It may hold a failure, so nothing is pinned without --offline.")
    if found:
        findings = list(map(Checker(source, offline).check, found))
        moves = update.movable(findings) if updated else []
        if updated and moves:
            update.apply(Path(updated), moves)
        return _conclude(findings, moves, fault, strict=strict, as_json=as_json)
    chosen = pins.select(source.published, patterns, source.cells)
    chosen = mirror.follow(chosen, where, source, offline=offline) if where else chosen
    return _write(source, chosen, format_ or "text", volumes, as_json=as_json)


def _source(origin: str | None, file: Path, *, offline: bool) -> tuple[Offer, HostError | None]:
    """Also returns what kept the registry's evidence from being merged, if anything did."""
    if origin is not None:
        return Offer(known_good.load(origin)), None
    from knowngood.pipeline import pinning, reporting
    from knowngood.pipeline.project import Project

    if not file.exists():
        raise InputError(f"There is no {file}. Without a project, give --from known-good.json.")
    project = Project.open(file)
    fault = None if offline else reporting.merge(project)
    return pinning.source(project), fault


def _write(
    source: Offer, chosen: list[pins.Pin], format_: str, given: Sequence[str], *, as_json: bool
) -> int:
    from knowngood.results.pin import formats, volumes

    if given and format_ == "text":
        raise InputError("--volume needs --format kubernetes, compose or slurm.")
    if not all(pin.in_registry for pin in chosen):
        console.warn(
            "with no registry, these are immutable tags in the engine that built them. "
            'For digests that other machines can pull, give the matrix a "registry".'
        )
    if format_ != "text" and (foreign := [pin.cell for pin in chosen if pin.foreign]):
        console.warn(
            f"{some(foreign)}: this starts the image's own entry point. Add the workload's "
            "command, and mount its data where that image expects it."
        )
    text = formats.render(format_, chosen, source, volumes.choose(format_, source, given))
    document = {"format": format_, "pins": [asdict(pin) for pin in chosen], "text": text}
    console.result(document, text.rstrip("\n"), as_json=as_json)
    return 0


def _mentions(
    checked: str | None, updated: str | None, *, is_writing: bool
) -> list[mentions.Mention]:
    path = checked if updated is None else updated
    if path is None:
        return []
    if is_writing or None not in (checked, updated):
        raise InputError(
            "--check and --update each read a whole file of any format. Give only one of them, "
            "and no cells, --format, --volume or --mirror."
        )
    if updated == "-":
        raise InputError("--update changes a file in place, so it cannot take stdin.")
    if found := list(mentions.find(read_text(path, _SIZE_LIMIT))):
        return found
    raise InputError(f"{path}: no image is pinned here. A tag that can move is not a pin.")


def _conclude(
    findings: Sequence[PinState],
    moves: Sequence[PinState],
    fault: HostError | None,
    *,
    strict: bool,
    as_json: bool,
) -> int:
    errors = [f"The registry's evidence was not merged. {fault}"] if fault else []
    for error in errors:
        console.say(error)
    lines = [
        f"{'moved' if f in moves else f.state:10}  line {f.line}: {f.reference}\n{'':12}"
        + (f"({f.state}) to {f.replacement}" if f in moves else f.reason)
        for f in findings
    ]
    document = {"pins": [asdict(f) | {"moved": f in moves} for f in findings], "errors": errors}
    console.result(document, "\n".join(lines), as_json=as_json)
    states = {finding.state for finding in findings if finding not in moves}
    if states.intersection(BAD) or (strict and "unknown" in states):
        return 1
    return HostError.exit_code if fault or "unchecked" in states else 0
