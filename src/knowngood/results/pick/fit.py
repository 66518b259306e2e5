"""How well one published image suits one kind of GPU."""

from dataclasses import dataclass, replace
from enum import IntEnum

from knowngood.cuda import compat
from knowngood.cuda.compat import branch_of, code, tables
from knowngood.cuda.compat.spelling import parse_driver, sm_number
from knowngood.matrix.target import CPU
from knowngood.results.known_good import Failure, Image
from knowngood.system.errors import InputError

_OLD_DRIVER = ("driver-too-old", "ptx-too-new")


class Evidence(IntEnum):
    """Best first."""

    EXACT = 0  # it passed on this generation and driver branch
    OLDER_DRIVER = 1
    OTHER_DRIVER = 2
    OTHER_GPU = 3  # it passed on another generation, and has machine code for this one
    PTX = 4


@dataclass(frozen=True)
class Fit:
    image: Image
    evidence: Evidence
    reason: str
    warnings: tuple[str, ...] = ()


def judge(image: Image, kind: str, driver: str | None) -> Fit | str:
    """The fit, or why there is none. `kind` is like "sm86", or "cpu"."""
    if not image.passed:
        return "It has no pass."
    if kind == CPU or image.cuda is None:
        if kind != image.gpu or any(failure.gpu == CPU for failure in image.failed):
            return "It is not proven on this kind of host."
        return Fit(image, Evidence.EXACT, f"{image.cell} passed on the CPU.", _caveats(image))
    try:
        found = _on_gpu(image, image.cuda, kind, driver)
    except InputError as error:  # a GPU, toolkit or driver that this version cannot read
        return str(error)
    if isinstance(found, str):
        return found
    return replace(found, warnings=(*found.warnings, *_caveats(image)))


def _caveats(image: Image) -> tuple[str, ...]:
    found = dict.fromkeys(caveat for each in image.passed for caveat in each.caveats)
    return (f"Of its passes: {'; '.join(found)}.",) if found else ()


def _on_gpu(image: Image, cuda: str, kind: str, driver: str | None) -> Fit | str:
    if tables.architecture(sm_number(kind)).tegra:
        return "Images are for x86-64, and this is a Jetson board."
    branch = branch_of(driver)
    proven = [entry.driver for entry in image.passed if entry.gpu == kind]
    exact = [name for name in proven if name and branch_of(name) == branch]
    for failure in image.failed:
        if failure.gpu == kind and _counts(failure, branch, proven_here=bool(exact)):
            return f"It failed on {kind} with driver {failure.driver} ({failure.cause})."
    archs = image.archs or (None if proven else (image.gpu,))
    answer = compat.check(cuda, kind, driver, archs, ptx_cuda=image.ptx_cuda)
    # A pass outranks the model, for that release of the branch and for later ones.
    covered = driver and any(map(parse_driver(driver).at_least, exact))
    if answer.verdict == "fails" and not covered:
        return answer.reason
    if exact:
        reason = f"{image.cell} passed on {kind} with driver {exact[-1]}."
        return Fit(image, Evidence.EXACT, reason, answer.warnings)
    if proven:
        evidence, reason = _from_other_drivers(proven, kind, branch)
    else:
        loaded = code.best(answer.asked.archs or (), answer.asked.sm)
        evidence = Evidence.PTX if loaded and loaded.ptx else Evidence.OTHER_GPU
        reason = f"on {image.passed[0].gpu}, never on {kind}. {answer.reason}"
    condition = [f"It depends on {answer.depends_on}."] if answer.depends_on else []
    reason = f"Extrapolated: {image.cell} passed {reason}"
    return Fit(image, evidence, reason, (*answer.warnings, *condition))


def _from_other_drivers(
    proven: list[str | None], kind: str, branch: int | None
) -> tuple[Evidence, str]:
    branches = sorted(set(filter(None, map(branch_of, proven))))
    older = branch and branches and branches[0] < branch
    those = f" with driver {', '.join(map(str, branches))}" if branches else ""
    this = f"but not with driver {branch}" if branch else "but this host's driver is not known"
    return Evidence.OLDER_DRIVER if older else Evidence.OTHER_DRIVER, f"on {kind}{those}, {this}."


def _counts(failure: Failure, branch: int | None, *, proven_here: bool) -> bool:
    """Whether a failure on the same generation speaks against a host with this driver."""
    failed_on = branch_of(failure.driver)
    if branch is None or failed_on in (None, branch):
        return True
    outgrown = failure.cause in _OLD_DRIVER and failed_on is not None and failed_on < branch
    return not proven_here and not outgrown
