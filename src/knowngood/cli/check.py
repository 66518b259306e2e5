"""`knowngood check`"""

from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cuda import compat
from knowngood.system import console
from knowngood.system.errors import InputError, did_you_mean


@click.command("check")
@click.option("--cuda", required=True, metavar="VERSION", help="The toolkit, like 11.1.")
@click.option("--gpu", required=True, metavar="GPU", help='Like sm86, 8.6 or "RTX 3090".')
@click.option(
    "--driver", metavar="VERSION", help="A branch like 535, or a version like 535.104.05."
)
@click.option(
    "--archs", multiple=True, metavar="LIST", help="The binary's targets, like sm_80,compute_80."
)
@click.option("--compiler", metavar="NAME", help="The host compiler, like gcc-11 or clang-15.")
@click.option("--framework", metavar="NAME", help="Also apply this framework's known problems.")
@click.option("--command", "training", metavar="TEXT", help="The training command, likewise.")
@click.option(
    "-f", "--file", type=click.Path(path_type=Path), help="A matrix whose known_bad also applies."
)
@options.as_json
def command(
    cuda: str,
    gpu: str,
    driver: str | None,
    archs: tuple[str, ...],
    compiler: str | None,
    framework: str | None,
    training: str | None,
    file: Path | None,
    as_json: bool,
) -> int:
    """Say whether a CUDA version, GPU and driver can work together.

    The answer is `works`, `depends` or `fails`. Only `fails` exits 1.
    """
    answer = compat.check(
        cuda,
        gpu,
        None if driver is None or driver.lower() == "any" else driver,
        archs,
        framework=framework and _framework(framework, file),
        command=training,
        known_bad=_known_bad(file) if file else (),
        compiler=compiler,
    )
    console.result(answer.to_json(), _text(answer), as_json=as_json)
    return 1 if answer.verdict == "fails" else 0


def _framework(name: str, file: Path | None) -> str:
    from knowngood.matrix.layers import Catalog

    catalog = Catalog.load(file.parent if file else Path())
    if found := catalog.canonical(name):
        return found
    hint = did_you_mean(name, catalog.frameworks) or f" There are: {', '.join(catalog.frameworks)}."
    raise InputError(f'Unknown framework "{name}".{hint}')


def _known_bad(file: Path) -> list[compat.KnownBad]:
    from knowngood.matrix.file import load
    from knowngood.matrix.layers import Catalog

    matrix = load(file, Catalog.load(file.parent)).matrix
    return [problem.known_bad() for problem in matrix.known_bad]


def _text(answer: compat.Answer) -> str:
    cause = f" ({answer.cause})" if answer.verdict == "fails" else ""
    lines = [f"{answer.verdict}{cause}: {answer.reason}"]
    if answer.depends_on:
        lines.append(f"It depends on {answer.depends_on}.")
    lines += [f"warning: {warning}" for warning in answer.warnings]
    if answer.nearest:
        label = "Nearest without that risk" if answer.verdict == "works" else "Nearest that works"
        lines.append(f"{label}: {answer.nearest}.")
    return "\n".join(lines)
