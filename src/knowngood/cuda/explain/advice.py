"""What to do about a cause: first what the compatibility model can say, then general advice."""

from collections.abc import Callable, Iterator
from string import Template

from knowngood.cuda import compat
from knowngood.cuda.causes import CAUSES
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.spelling import sm_number
from knowngood.cuda.explain import patterns, wheels
from knowngood.cuda.explain.facts import Facts
from knowngood.cuda.explain.scanning import Sighting


def fix(found: Sighting, facts: Facts) -> str:
    """The most particular advice there is: for the line, for a wheel's user, or for the cause."""
    rule = found.rule
    assert rule.cause is not None
    if particular := _for_the_line(found, facts) or wheels.fix(found, facts):
        return particular
    concrete = _CONCRETE[rule.cause](facts) if rule.cause in _CONCRETE else ()
    return " ".join([*concrete, rule.fix or CAUSES[rule.cause].fix])


def _for_the_line(found: Sighting, facts: Facts) -> str | None:
    for pattern, text in found.rule.fixes:
        for line in (found.line, found.last):
            if (words := patterns.groups(pattern, line.message)) is not None:
                return Template(text).safe_substitute(words, python=facts.python or "3")
    return None


def known_problems(facts: Facts) -> tuple[str, ...]:
    """Why this combination might fail without leaving a trace in the log."""
    if not (facts.cuda and facts.gpu):
        return ()
    branch = compat.branch_of(facts.driver)
    problems = compat.known_problems(None, facts.cuda, facts.gpu, branch, None)
    return tuple(problem.reason for problem in problems)


def _architecture(facts: Facts) -> Iterator[str]:
    target = facts.target or facts.gpu
    if target is None:
        return
    if facts.cuda and not compat.can_target(facts.cuda, target):
        yield f"CUDA {facts.cuda} cannot compile for {target}."
    yield from _toolkits_for(target)
    if facts.gpu and facts.gpu != target:
        yield f"Remove {target} from the build's targets."


def _kernel_image(facts: Facts) -> Iterator[str]:
    if facts.gpu is None or not compat.toolkits_for(facts.gpu):
        return
    yield f"This GPU is {facts.gpu}: {_build_for(facts.gpu)}."
    if facts.cuda and not compat.can_target(facts.cuda, facts.gpu):
        yield f"CUDA {facts.cuda} cannot."
    yield from _toolkits_for(facts.gpu)


def _ptx(facts: Facts) -> Iterator[str]:
    writer = tables.ptx_toolkit(tables.version(facts.ptx)) if facts.ptx else None
    if writer and writer.listed:
        yield (
            f"PTX {facts.ptx} needs the ptxas of CUDA {writer.name}, or driver "
            f"{writer.paired_branch}, or newer."
        )
    elif facts.cuda and not _driver_knows(facts, facts.cuda):
        yield f"CUDA {facts.cuda}'s PTX needs driver {compat.ptx_driver(facts.cuda)} or newer."
    if facts.driver_cuda:
        yield f"{_the_driver(facts)} compiles PTX only up to CUDA {facts.driver_cuda}."
    if facts.gpu:
        yield f"To do without PTX, {_build_for(facts.gpu)}."


def _old_driver(facts: Facts) -> Iterator[str]:
    if facts.cuda and _driver_knows(facts, facts.cuda):
        yield (
            f"{_the_driver(facts)} is new enough for CUDA {facts.cuda}, so the program loads "
            "another CUDA version, or does not see this driver."
        )
        return
    if facts.cuda:
        floor, paired = compat.min_driver(facts.cuda), tables.toolkit(facts.cuda).paired_branch
        full = "" if floor.startswith(str(paired)) else f" ({paired} for PTX and NVIDIA's images)"
        yield f"CUDA {facts.cuda} needs driver {floor} or newer{full}."
    if facts.driver_cuda:
        yield f"{_the_driver(facts)} fully supports CUDA up to {facts.driver_cuda}."
    last = tables.architecture(sm_number(facts.gpu)).last_driver if facts.gpu else None
    if last:
        yield f"The last driver branch for {facts.gpu} is {last}."


def _host_compiler(facts: Facts) -> Iterator[str]:
    toolkit = tables.toolkit(facts.cuda) if facts.cuda else None
    if toolkit and toolkit.listed and toolkit.gcc:
        clang = f" and Clang up to {toolkit.clang}" if toolkit.clang else ""
        yield f"CUDA {toolkit.name} accepts GCC up to {toolkit.gcc}{clang}."


def _dynet_pool(facts: Facts) -> Iterator[str]:
    if facts.dynet_mem:
        more = int(facts.dynet_mem) * 3 // 2
        yield f"{facts.dynet_mem} MB was not enough: try --dynet-mem {more}, if there is room."


def _toolkits_for(gpu: str) -> Iterator[str]:
    if toolkits := compat.toolkits_for(gpu):
        is_current = toolkits[-1] == tables.newest_toolkit().name
        span = f"{toolkits[0]} or newer" if is_current else f"{toolkits[0]} to {toolkits[-1]}"
        yield f"Compiling for {gpu} takes CUDA {span}."


def _build_for(gpu: str) -> str:
    sm = sm_number(gpu)
    return f"build for it with -gencode arch=compute_{sm},code=sm_{sm}"


def _the_driver(facts: Facts) -> str:
    return f"Driver {facts.driver}" if facts.driver else "This driver"


def _driver_knows(facts: Facts, cuda: str) -> bool:
    newest = facts.driver_cuda
    return newest is not None and tables.version(newest) >= tables.version(cuda)


_CONCRETE: dict[str, Callable[[Facts], Iterator[str]]] = {
    "arch-unsupported-by-toolkit": _architecture,
    "no-kernel-image": _kernel_image,
    "ptx-too-new": _ptx,
    "driver-too-old": _old_driver,
    "host-compiler-unsupported": _host_compiler,
    "dynet-memory-pool": _dynet_pool,
}
