"""`knowngood check`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from knowngood.cli import options
from knowngood.cuda import compat
from knowngood.system import console
from knowngood.system.errors import InputError

if TYPE_CHECKING:
    from knowngood.results.check.framework import Builds, Judged

_SHOWN = 5  # builds; --json has them all
_MAJOR = re.compile(r"(?:cuda)?(1\d)")
_EXTRA = re.compile(r"\[cuda(\d\d)\b")  # as in jax[cuda12]
_NIGHTLY = re.compile(r"\.dev\d+")
_WHEEL_VERSION = re.compile(r"(?:torch[= -]*)?(\d+\.\d+(?:\.\d+)?\+(cu\d+))")


class _Reply(NamedTuple):
    answer: compat.Answer
    more: dict[str, Any]  # for --json
    lines: list[str]  # after the verdict


@click.command("check")
@click.option("--gpu", required=True, metavar="GPU", help='Like sm86, 8.6 or "RTX 3090".')
@click.option("--framework", metavar="NAME[==V]", help="Judge its real builds, like torch==2.7.1.")
@click.option("--cuda", metavar="VERSION", help="The toolkit, like 11.1. Default: list what fits.")
@click.option(
    "--driver", metavar="VERSION", help="A branch like 535, or a version like 535.104.05."
)
@click.option(
    "--archs", multiple=True, metavar="LIST", help="The binary's targets, like sm_80,compute_80."
)
@click.option("--compiler", metavar="NAME", help="The host compiler, like gcc-11 or clang-15.")
@click.option("--command", "training", metavar="TEXT", help="The training command, for known_bad.")
@click.option("--from", "source", metavar="PATH_OR_URL", help="A known-good.json to believe first.")
@click.option(
    "-f", "--file", type=click.Path(path_type=Path), help="A matrix whose known_bad also applies."
)
@options.as_json
def command(
    gpu: str,
    framework: str | None,
    cuda: str | None,
    driver: str | None,
    archs: tuple[str, ...],
    compiler: str | None,
    training: str | None,
    source: str | None,
    file: Path | None,
    as_json: bool,
) -> int:
    """Say whether a framework's build, or a CUDA version, can work with a GPU and a driver.

    The answer is `works`, `depends` or `fails`. Only `fails` exits 1. With a framework and no
    --cuda, it lists the builds that fit, best first.
    """
    major = _MAJOR.fullmatch(cuda) if cuda else _EXTRA.search(framework or "")
    framework, cuda = _unmixed(framework, major[1] if major else cuda)
    driver = _driver(driver)
    if framework:
        from knowngood.results.check.framework import Builds, Question

        builds = Builds(framework, Question(gpu, driver, training, compiler), file, source)
        if major and builds.name == "jax" and not archs:  # for the others, 12 is 12.0
            cuda = builds.within(major[1])
        reply = _of_framework(builds, cuda, archs, source)
    elif cuda:
        known_bad = _known_bad(file) if file else ()
        answer = compat.check(
            cuda, gpu, driver, archs, command=training, known_bad=known_bad, compiler=compiler
        )
        reply = _of_toolkit(_weighed(answer, source))
    else:
        raise InputError("Give --cuda, or --framework to list the builds that fit.")
    console.result(reply.answer.to_json() | reply.more, _text(reply), as_json=as_json)
    return 1 if reply.answer.verdict == "fails" else 0


def _unmixed(framework: str | None, cuda: str | None) -> tuple[str | None, str | None]:
    """`2.5.1+cu121` names a release and a CUDA version, under whichever option it is given."""
    if framework and _NIGHTLY.search(framework):
        framework = _NIGHTLY.sub("", framework)
        console.warn(f"Nightly builds are not catalogued. Judging {framework} in its place.")
    if found := _WHEEL_VERSION.fullmatch(cuda or ""):
        framework, cuda = f"{(framework or 'torch').partition('=')[0]}=={found[1]}", found[2]
    elif found := re.search(r"\+(cu\d+)$", framework or ""):
        cuda = cuda or found[1]
    elif found := re.fullmatch(r"(paddle.*)\.post(\d{3})", framework or ""):  # Paddle's spelling
        framework, cuda = found[1], cuda or f"cu{found[2]}"
    return framework, cuda and compat.parse_cuda(cuda)


def _driver(driver: str | None) -> str | None:
    if driver is None or driver.lower() == "any":
        return None
    if branch := compat.driver_showing(driver):
        console.warn(f"{driver} is nvidia-smi's CUDA version. Taking the driver to be {branch}.")
    return branch or driver


def _known_bad(file: Path) -> list[compat.KnownBad]:
    from knowngood.matrix.file import load
    from knowngood.matrix.layers import LayerLibrary

    matrix = load(file, LayerLibrary.load(file.parent)).matrix
    return [problem.known_bad() for problem in matrix.known_bad]


def _weighed(answer: compat.Answer, source: str | None) -> compat.Answer:
    if source is None:
        return answer
    from knowngood.results import known_good
    from knowngood.results.check import evidence

    return evidence.weigh(answer, known_good.load(source))


def _of_toolkit(answer: compat.Answer) -> _Reply:
    return _Reply(answer, {}, [f"{_label(answer)}: {answer.nearest}."] if answer.nearest else [])


def _of_framework(
    builds: "Builds", cuda: str | None, archs: tuple[str, ...], source: str | None
) -> _Reply:
    if archs:  # the user's own build
        if cuda is None:
            raise InputError("--archs describes a build of your own. Give its --cuda too.")
        return _of_toolkit(_weighed(builds.model(cuda, archs, release=builds.release), source))
    fitting = builds.fitting(builds.release, cuda)
    judged = builds.judge(cuda, builds.release) if cuda else builds.best(fitting)
    more: dict[str, Any] = {"framework": builds.name, "release": judged.release, "nearest": None}
    more |= {"builds": [each.to_json() for each in fitting], "cuda": cuda}
    answer, lines = judged.answer, _listing(fitting if cuda is None else [judged])
    if (answer.verdict != "works" or not answer.is_sound) and (other := builds.nearest()):
        more["nearest"] = other.answer.asked.to_json() | other.to_json()
        lines += [f"{_label(answer)}:", *_listing([other])]
    return _Reply(answer, more, lines)


def _listing(builds: "list[Judged]") -> list[str]:
    shown = [each for each in builds if each.answer.verdict != "fails" and each.is_on_offer]
    lines = [f"  {each}" for each in shown[:_SHOWN]]
    return lines + [f"  and {len(shown) - _SHOWN} more, which --json lists"] * (len(shown) > _SHOWN)


def _label(answer: compat.Answer) -> str:
    return "Nearest without that risk" if answer.verdict == "works" else "Nearest that works"


def _text(reply: _Reply) -> str:
    answer = reply.answer
    cause = f" ({answer.cause})" if answer.verdict == "fails" else ""
    lines = [f"{answer.verdict}{cause}: {answer.reason}"]
    if answer.depends_on:
        lines.append(f"It depends on {answer.depends_on}.")
    lines += [f"warning: {warning}" for warning in answer.warnings]
    return "\n".join(lines + reply.lines)
