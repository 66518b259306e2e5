"""Does one file have code for a GPU? It is judged by container, never by the union of targets.

A kernel can be launched only if its own container has code for the GPU. But libraries also carry
containers that are meant for some GPUs only, and choose among them at run time. Nothing marks
those, so they are told apart by their targets; docs/inspect.md gives the rules.
"""

import re
from collections import Counter
from collections.abc import Iterable

from knowngood.cuda.compat import rules, tables
from knowngood.cuda.compat.code import Code, best
from knowngood.cuda.compat.rules import DEPENDS, FAILS, WORKS, Finding
from knowngood.cuda.compat.spelling import Driver
from knowngood.cuda.compat.tables import Architecture, Version
from knowngood.cuda.inspection.binary import Binary

Targets = frozenset[Code]
Groups = Counter[Targets]  # how many containers have each set of targets

_SHARED_RUNTIME = re.compile(r"libcudart\b.*?\.so\.(\d+)(?:\.(\d+))?")
_TUNED_SETS = 5  # a file with this many sets of targets has kernels for particular GPUs
_BROAD_MAJORS = 3  # major versions
_FIRST_TENSOR_CORES = 70
_STRAY_SHARE, _MINOR_SHARE = 0.01, 0.25


def groups(file: Binary) -> Groups:
    """The containers that hold code."""
    found: Groups = Counter()
    for container, count in file.containers.items():
        if not container.empty:
            found[frozenset(entry.code for entry in container.entries)] += count
    return found


def spell(codes: Iterable[Code]) -> str:
    ordered = sorted(set(codes))
    sass = " ".join(code.gpu for code in ordered if not code.ptx)
    ptx = " ".join(code.gpu for code in ordered if code.ptx)
    return ", ".join(filter(None, (sass, ptx and f"PTX for {ptx}")))


def judge(file: Binary, gpu: Architecture, driver: Driver | None) -> Finding | None:
    """None if the file has no kernels."""
    everything = groups(file)
    if not everything:
        return _unlinked(file, gpu)
    running = Counter({g: n for g, n in everything.items() if best(g, gpu.sm)})
    lacking = _lacking(everything, running, gpu.sm)
    jit = _jit(file, everything, running, gpu, driver)
    if lacking:
        return rules.worst([_shortfall(everything, running, lacking, gpu), jit])
    rest = "; the others are meant for other GPUs" if running != everything else ""
    return jit or Finding(WORKS, f"{_share(running, everything)} code for {gpu}{rest}.")


def _share(some: Groups, everything: Groups) -> str:
    count, total = some.total(), everything.total()
    if count == total:
        return "It has" if total == 1 else f"All {total} of its containers have"
    return f"{count} of its {total} containers {'has' if count == 1 else 'have'}"


def _aims(targets: Targets) -> list[int]:
    """The GPUs that it was built for. Beside machine code, PTX is only a fallback."""
    return [code.sm for code in targets if not code.ptx] or [code.sm for code in targets]


def _majors(targets: Targets) -> int:
    return len({sm // 10 for sm in _aims(targets)})


def _broad(targets: Targets) -> bool:
    return _majors(targets) >= _BROAD_MAJORS


def _basic(targets: Targets) -> bool:
    """It reaches GPUs that no optional fast path is written for."""
    return _broad(targets) and min(_aims(targets)) < _FIRST_TENSOR_CORES


def _portable(everything: Groups) -> set[Targets]:
    """In a file with kernels for particular GPUs, the sets of those that are for any GPU."""
    widest = max(map(_majors, everything))
    return {g for g in everything if _basic(g) or (_broad(g) and _majors(g) == widest)}


def _lacking(everything: Groups, running: Groups, sm: int) -> Groups:
    """The containers that have no code for the GPU, and are not plainly meant for other GPUs."""
    missing = everything - running
    if not running:
        return missing
    covered = frozenset().union(*running)
    tuned = len(everything) >= _TUNED_SETS
    portable = _portable(everything)
    minor = missing.total() < _MINOR_SHARE * everything.total()

    def for_other_gpus(targets: Targets, count: int) -> bool:
        if count < _STRAY_SHARE * everything.total():
            return True
        variant = targets <= covered and count <= running.total()
        if tuned:
            return variant or targets not in portable
        fast_path = all(code.sm > sm for code in targets)
        return minor and not _broad(targets) and (fast_path or (variant and _broad(covered)))

    return Counter({g: n for g, n in missing.items() if not for_other_gpus(g, n)})


def _shortfall(everything: Groups, running: Groups, lacking: Groups, gpu: Architecture) -> Finding:
    example = spell(lacking.most_common(1)[0][0])
    reason = f"{_share(lacking, everything)} no code for {gpu}, only {example}."
    covered = frozenset().union(*running)
    if any(_basic(g) and not g <= covered for g in lacking) or lacking.total() >= running.total():
        return Finding(FAILS, reason, "no-kernel-image")
    condition = "the program never launching the kernels that lack code"
    return Finding(DEPENDS, reason, "no-kernel-image", condition)


def _jit(
    file: Binary, everything: Groups, running: Groups, gpu: Architecture, driver: Driver | None
) -> Finding | None:
    """Whether the driver can compile the PTX that this GPU relies on, if any."""
    native = {g for g in running if best((code for code in g if not code.ptx), gpu.sm)}
    compiled = set(running) - native
    if len(everything) >= _TUNED_SETS:
        covered = frozenset().union(*native)
        specific = compiled - _portable(everything)
        compiled -= {g for g in specific if native and _tuned_for_another(g, covered, gpu.sm)}
    needed: list[Version] = [
        min(entry.isa for entry in container.entries if entry.isa and entry.code.runs_on(gpu.sm))
        for container in file.containers
        if not container.empty and frozenset(e.code for e in container.entries) in compiled
    ]
    if not needed:
        return None
    found = rules.driver_and_ptx(driver, max(needed), gpu)
    relying = Counter({targets: running[targets] for targets in compiled})
    reason = f"{_share(relying, everything)} only PTX for {gpu}, which the driver must compile."
    return found._replace(reason=f"{reason} {found.reason}")


def _tuned_for_another(targets: Targets, covered: Targets, sm: int) -> bool:
    """Such a kernel may carry PTX, but is not the one chosen on this GPU."""
    sass = [code for code in targets if not code.ptx]
    return bool(sass) and all(code in covered or code.sm > sm for code in sass)


def _unlinked(file: Binary, gpu: Architecture) -> Finding | None:
    sets = [[e.code for e in found.entries] for found in file.relocatable if not found.empty]
    if not sets:
        return None
    if not any(best(codes, gpu.sm) for codes in sets):
        reason = f"Its relocatable code is not for {gpu}, only {spell(sets[0])}."
        return Finding(FAILS, reason, "no-kernel-image")
    reason = "Its GPU code is relocatable (-rdc) and has not been device-linked."
    return Finding(DEPENDS, reason, "no-kernel-image", f"a device link for sm{gpu.sm}")


def runtime(file: Binary) -> tables.Toolkit | None:
    """The oldest CUDA runtime that the file could be using, where it gives that away."""
    rows = {tables.version(name): row for name, row in tables.toolkits().items()}
    for name in file.links.needed:
        if match := _SHARED_RUNTIME.match(name):
            return rows.get((int(match[1]), int(match[2] or 0)))
    if file.loose:
        return None
    if file.isa and file.isa >= tables.version(rows[min(rows)].ptx):
        return tables.ptx_toolkit(file.isa)
    stamped = {container.toolkit for container in file.containers}
    return next((row for release, row in rows.items() if release in stamped), None)
