from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.results import known_good
from knowngood.results.pin import formats, mentions, pins
from knowngood.results.pin.check import BAD, Checker
from knowngood.results.pin.sources import Offer
from knowngood.system import console
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import read_text

_SIZE_LIMIT = 16_000_000


@click.command()
@options.cells
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "compose", "kubernetes", "slurm"], case_sensitive=False),
    help="What to write. Default: text.",
)
@click.option("--check", "pinned", metavar="FILE", help="Check what FILE pins (- for stdin).")
@click.option("--strict", is_flag=True, help="With --check, exit 1 for an unknown digest too.")
@click.option("--from", "origin", metavar="PATH_OR_URL", help="A known-good.json, not the matrix.")
@click.option("--plain-http", is_flag=True, help="With --from, the registry has no TLS.")
@click.option("--offline", is_flag=True, help="Ask no registry for evidence or digests.")
@options.matrix_file
@options.as_json
def command(
    patterns: tuple[str, ...],
    format_: str | None,
    pinned: str | None,
    strict: bool,
    origin: str | None,
    plain_http: bool,
    offline: bool,
    file: Path,
    as_json: bool,
) -> int:
    """Print references by digest to the published images that are still good.

    With --check, exit 1 if an image that FILE pins has since failed, been withdrawn or left the
    registry.
    """
    if pinned is not None and (patterns or format_):
        raise InputError("--check reads a whole file of any format: give no cells and no --format.")
    found = _mentions(pinned) if pinned is not None else []
    if origin is not None:
        source, fault = Offer(known_good.load(origin), plain_http), None
    else:
        source, fault = _from_project(file, offline)
    if found:
        return _check(found, Checker(source, offline), fault, strict=strict, as_json=as_json)
    if fault:
        raise HostError(f"{fault} It may hold a failure, so nothing is pinned without --offline.")
    return _write(source, patterns, format_ or "text", as_json=as_json)


def _from_project(file: Path, offline: bool) -> tuple[Offer, HostError | None]:
    """Also returns what kept the registry's evidence from being merged, if anything did."""
    from knowngood.pipeline import pinning
    from knowngood.pipeline.project import Project

    if not file.exists():
        raise InputError(f"There is no {file}. Without a project, give --from known-good.json.")
    project = Project.open(file)
    try:
        if project.matrix.registry and not offline:
            with project.exclusive():
                project.pull_evidence()
    except HostError as error:
        return pinning.source(project), error
    return pinning.source(project), None


def _write(source: Offer, patterns: Sequence[str], format_: str, *, as_json: bool) -> int:
    chosen = pins.select(source.published, patterns, source.cells)
    if not all(pin.in_registry for pin in chosen):
        console.warn(
            "with no registry, these are immutable tags in the engine that built them. "
            'For digests that other machines can pull, give the matrix a "registry".'
        )
    text = formats.render(format_, chosen, source)
    document = {"format": format_, "pins": [asdict(pin) for pin in chosen], "text": text}
    console.result(document, text.rstrip("\n"), as_json=as_json)
    return 0


def _mentions(path: str) -> list[mentions.Mention]:
    if found := list(mentions.find(read_text(path, _SIZE_LIMIT))):
        return found
    raise InputError(f"{path}: no image is pinned here. A tag that can move is not a pin.")


def _check(
    found: Sequence[mentions.Mention],
    checker: Checker,
    fault: HostError | None,
    *,
    strict: bool,
    as_json: bool,
) -> int:
    findings = [checker.check(mention) for mention in found]
    states = {finding.state for finding in findings}
    errors = [f"The registry's evidence was not merged. {fault}"] if fault else []
    for error in errors:
        console.say(error)
    lines = [f"{f.state:10}  line {f.line}: {f.reference}\n{'':12}{f.reason}" for f in findings]
    document = {"pins": [asdict(finding) for finding in findings], "errors": errors}
    console.result(document, "\n".join(lines), as_json=as_json)
    if states.intersection(BAD) or (strict and "unknown" in states):
        return 1
    return HostError.exit_code if fault or "unchecked" in states else 0
