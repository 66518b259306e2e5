"""`knowngood explain`: why a log failed."""

import click

from knowngood.cli import options
from knowngood.cuda import compat
from knowngood.cuda.causes import CAUSES
from knowngood.cuda.explain import Explanation, explain_file
from knowngood.cuda.explain.reading import read_log
from knowngood.system import console
from knowngood.system.errors import InputError


@click.command("explain")
@click.argument("log", metavar="FILE")
@click.option("--cuda", help="The CUDA toolkit, if the log does not name it.")
@click.option("--gpu", help='The GPU (sm86, "RTX 3090"), if the log does not name it.')
@click.option("--driver", help="The driver (535, 535.104.05), if the log does not name it.")
@click.option("--python", metavar="PATH", help="The interpreter or environment that it ran in.")
@click.option("--env", metavar="FILE", help="Its pip freeze, conda list or collect_env instead.")
@options.as_json
def command(
    log: str,
    cuda: str | None,
    gpu: str | None,
    driver: str | None,
    python: str | None,
    env: str | None,
    as_json: bool,
) -> int:
    """Find the cause of a failure in a build or training log.

    FILE may be compressed, or - for standard input. The exit code is 0 whether or not a cause is
    found.
    """
    if driver is not None:
        compat.parse_driver_branch(driver)
    cuda, gpu = cuda and compat.parse_cuda(cuda), gpu and compat.parse_gpu(gpu)
    if log == env == "-":
        raise InputError("Only one of FILE and --env can be standard input.")
    if python is None and env is None:
        explanation = explain_file(log, cuda=cuda, gpu=gpu, driver=driver)
    else:  # imported only now, since reading a log alone must start quickly
        from knowngood.cli import doctor
        from knowngood.cuda import postmortem

        setup = doctor.setup_of(env, python, gpu, driver, here=False)
        explanation = postmortem.explain(read_log(log), setup, cuda)
    console.result(explanation.to_json(), _describe(explanation), as_json=as_json)
    return 0


def _describe(explanation: Explanation) -> str:
    if explanation.cause is None:
        lines = ["No rule names a cause for this log."]
    else:
        lines = [
            f"cause: {explanation.cause} ({CAUSES[explanation.cause].meaning})",
            f"line:  {explanation.line}",
            f"fix:   {explanation.fix}",
        ]
    return "\n".join(lines + [f"note:  {note}" for note in explanation.notes])
