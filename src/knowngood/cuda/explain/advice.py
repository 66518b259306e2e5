"""What to do about a cause: first what the compatibility model can say, then general advice."""

from collections.abc import Callable, Iterator
from string import Template

from knowngood.cuda import compat
from knowngood.cuda.causes import CAUSES
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.spelling import sm_number
from knowngood.cuda.explain import commands, patterns, pinned, projects, tracebacks, wheels
from knowngood.cuda.explain.facts import Facts
from knowngood.cuda.explain.scanning import Sighting


def fix(found: Sighting, facts: Facts) -> str:
    return commands.localise(_most_particular(found, facts), facts)


def _most_particular(found: Sighting, facts: Facts) -> str:
    """For the line, for the package that failed, for a wheel's user, or for the cause."""
    rule = found.rule
    assert rule.cause is not None
    traced = rule.trace(found.line)
    pin = pinned.fix(found, facts)
    if particular := traced or pin or _from_the_rule(found, facts) or wheels.fix(found, facts):
        return particular
    concrete = _CONCRETE[rule.cause](facts) if rule.cause in _CONCRETE else ()
    return " ".join([*concrete, rule.fix or CAUSES[rule.cause].fix])


def _from_the_rule(found: Sighting, facts: Facts) -> str | None:
    messages = [found.line.message, found.last.message]
    if not found.rule.several:
        return _for_messages(found, facts, messages)
    fixes = dict.fromkeys(_for_messages(found, facts, [message]) for message in messages)
    return " A later error needs its own fix. ".join(filter(None, fixes)) or None


def _for_messages(found: Sighting, facts: Facts, messages: list[str]) -> str | None:
    """`packages` are tried on the package's name, then a space, then the line."""
    rule, package = found.rule, _failed_package(found)
    known = {"python": facts.python or "3", "failed": projects.project(package or "the package")}
    by_package = rule.packages if package else ()
    tried = [(f"^{pattern}", text, f"{package} {messages[0]}") for pattern, text in by_package]
    tried += [(pattern, text, message) for pattern, text in rule.fixes for message in messages]
    for pattern, text, subject in tried:
        if (words := patterns.groups(pattern, subject)) is not None:
            module = words.get("package", "")
            pip = {"project": projects.project(module), "install": _installing(module)}
            return Template(text).safe_substitute(known | words | pip)
    return None


def _installing(module: str) -> str:
    if projects.is_on_pypi(module):
        return f"Run: python -m pip install {projects.project(module)}"
    return f"Install {module} from its repository (pip install -e . in a clone)"


def _failed_package(found: Sighting) -> str | None:
    """The one that the line names, or else the innermost that is more than torch's loader."""
    frames = [each for each in tracebacks.frames(found.line) if not each.path.endswith("_ops.py")]
    named = tracebacks.installed_in(found.line.text)
    return named or (frames[-1].package if frames else None)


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
    toolkits = compat.toolkits_for(target)
    # A toolkit rejects what is newer than itself, and what has since been dropped.
    is_dropped = bool(toolkits) and toolkits[-1] != tables.newest_toolkit().name
    if facts.cuda and toolkits:
        is_dropped = tables.version(facts.cuda) > tables.version(toolkits[-1])
    if is_dropped or (facts.gpu and facts.gpu != target):
        yield f"Remove {target} from the build's targets."
    elif toolkits and not (facts.cuda and compat.can_target(facts.cuda, target)):
        yield f"Install CUDA toolkit {toolkits[0]} or newer, and put its nvcc first on PATH."
    yield from _toolkits_for(target)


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
