from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cli.session import Session


@click.command()
@options.cells
@options.matrix_file
@options.bootstrap_base
@options.locked
@options.rebuild
@options.refetch
@options.as_json
def command(
    patterns: tuple[str, ...],
    file: Path,
    bootstrap_base: bool | None,
    locked: bool,
    rebuild: bool,
    refetch: bool,
    as_json: bool,
) -> int:
    """Build and inspect the images. With a registry, push them as candidates."""
    session = Session.open(file, patterns)
    with session.working():
        session.build(bootstrap_base, locked=locked, rebuild=rebuild, refetch=refetch)
    return session.finish(as_json=as_json)
