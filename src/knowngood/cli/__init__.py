"""The command line: a thin shell over the stages. A command is imported only when it runs."""

import gc
import importlib
import io
import json
import signal
import sys

import click

from knowngood import __version__
from knowngood.system import console
from knowngood.system.errors import HostError, InputError, KnownGoodError

# Section -> command -> summary. Command NAME is `command` in the module `knowngood.cli.NAME`.
SECTIONS = {
    "From a matrix to published images": {
        "init": "Write a matrix for the project in this folder.",
        "run": "Lock, build, inspect, test and publish.",
        "status": "Show the matrix as it stands.",
    },
    "Finding out": {
        "try": "Run the workload once, and see which patterns fit.",
        "bisect": "Find the package change that broke a cell.",
    },
    "One stage at a time": {
        "plan": "Expand the matrix and rule out what cannot work.",
        "lock": "Pin every package and base image.",
        "render": "Write each cell's Dockerfile.",
        "build": "Build and inspect the images.",
        "test": "Train one epoch on matching hardware.",
        "publish": "Tag the images that passed.",
    },
    "Answers that need no matrix or engine": {
        "check": "Which builds, or which CUDA, suit a GPU and driver?",
        "doctor": "Find what is wrong with this machine's GPU setup.",
        "inspect": "List the GPU code in a library, wheel or image.",
        "explain": "Find the cause of a failure in a log.",
        "pick": "Choose the best published image for a host.",
    },
    "Results": {
        "report": "Write the dashboard and known-good.json.",
        "pin": "Write references by digest for a cluster.",
        "fleet": "Show which of a cluster's nodes have a proven image.",
        "audit": "Check a published image's signature and evidence.",
    },
    "Upkeep": {
        "merge": "Bring in evidence from other machines.",
        "dismiss": "Record that a failed attempt does not count.",
        "withdraw": "Take a published image out of use.",
        "verify": "Rebuild a cell and compare the two images.",
        "prune": "Remove superseded candidates and caches.",
        "jobs": "List the jobs that a CI workflow should start.",
        "schema": "Print the JSON schema of the matrix file.",
    },
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:8}", text) for name, text in commands.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="knowngood")
def _knowngood() -> None:
    """Build a matrix of CUDA images and publish only the ones that train.

    Exit codes: 0 done, 1 a cell or a check failed, 2 bad input, 3 the environment failed.
    """


def invoke(arguments: list[str]) -> int:
    """Run one command and return its exit code. Every error is reported here."""
    failure: KnownGoodError
    try:
        return _knowngood.main(arguments, "knowngood", standalone_mode=False) or 0
    except click.Abort:
        console.say("Interrupted.")
        return 130
    except click.ClickException as error:
        error.show()
        failure = InputError(error.format_message())
    except (KnownGoodError, OSError) as error:
        failure = error if isinstance(error, KnownGoodError) else HostError(str(error))
        console.say(str(failure))
    if "--json" in arguments:
        print(json.dumps({"error": str(failure), "exit_code": failure.exit_code}))
    return failure.exit_code


def main() -> None:
    # Either one cleans up containers and jobs, also in a background job that inherits SIG_IGN.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # which `nohup` asks for
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Searching for cycles, while importing and again on exit, is a tenth of a short command's time.
    gc.set_threshold(50_000)
    code = invoke(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
