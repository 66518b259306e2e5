"""`python -m knowngood.engine`: start or stop the private engine."""

import sys

import click

from knowngood.images.provision import provision
from knowngood.system import console
from knowngood.system.engine import daemon, programs
from knowngood.system.errors import KnownGoodError


@click.group()
def _commands() -> None:
    """An engine for a machine that has none."""


@_commands.command()
def start() -> None:
    """Install what builds need, start a private engine if no other runs, and print the address."""
    print(provision(stop_command=programs.START.removesuffix("start") + "stop").host)


@_commands.command()
@click.option("--delete", is_flag=True, help="Also delete its images, published ones included.")
def stop(delete: bool) -> None:
    """Stop the private engine. No other engine is touched."""
    private = daemon.private()
    console.say(
        "Stopped the private engine." if private.stop() else "No private engine is running."
    )
    if delete and private.folder.exists():
        private.destroy()
        console.say(f"Deleted {private.folder}.")


if __name__ == "__main__":
    try:
        _commands()
    except KnownGoodError as error:
        console.say(str(error))
        sys.exit(error.exit_code)
