"""Options that several commands share."""

from pathlib import Path

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout.")
matrix_file = click.option(
    "-f",
    "--file",
    type=click.Path(path_type=Path),
    default="matrix.yaml",
    show_default=True,
    help="The matrix file.",
)
cells = click.argument("patterns", metavar="[CELL]...", nargs=-1)
strict = click.option("--strict", is_flag=True, help="Exit 1 unless every cell has passed.")
locked = click.option("--locked", is_flag=True, help="Fail rather than add to the lock file.")
bootstrap_base = click.option(
    "--bootstrap-base/--no-bootstrap-base",
    default=None,
    envvar="KNOWNGOOD_BOOTSTRAP_BASE",
    help="Make the OS base from the package mirror, with no public image registry. "
    "The project remembers the choice.",
)
rebuild = click.option("--rebuild", is_flag=True, help="Build even what is unchanged.")
refetch = click.option("--refetch", is_flag=True, help="Run workload.fetch again.")
retest = click.option(
    "--retest", is_flag=True, help="Train again, even after a pass or a failure. It erases neither."
)
runner = click.option(
    "--runner", "runners", metavar="NAME", multiple=True, help="Test only on this runner."
)
retarget = click.option(
    "--retarget", is_flag=True, help="Let tags move to another framework or workload."
)
rollback = click.option(
    "--rollback", is_flag=True, help="Let tags move back to an older checkout's image."
)
reason = click.option("--reason", required=True, help="Why. It is kept with the evidence.")
