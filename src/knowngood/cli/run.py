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
@options.retest
@options.runner
@options.retarget
@options.rollback
@options.strict
@options.as_json
def command(
    patterns: tuple[str, ...],
    file: Path,
    bootstrap_base: bool | None,
    locked: bool,
    rebuild: bool,
    refetch: bool,
    retest: bool,
    runners: tuple[str, ...],
    retarget: bool,
    rollback: bool,
    strict: bool,
    as_json: bool,
) -> int:
    """Lock, build, inspect, test and publish the cells named, or all. Only what changed is done."""
    session = Session.open(file, patterns)
    with session.working():
        found = session.runners(runners)
        session.build(
            bootstrap_base,
            locked=locked,
            rebuild=rebuild,
            refetch=refetch,
            retest=retest,
            runners=found,
        )
        session.test(found, retest=retest)
        session.publish(retarget=retarget, rollback=rollback)
    return session.finish(as_json=as_json, strict=strict, advise=not session.errors)
