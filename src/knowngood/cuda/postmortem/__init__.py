"""Explain a log together with the Python environment that wrote it.

The log says what broke, and `doctor` what is installed. `cast` finds the packages that a failure
involves, and `conflicts` those of them that do not suit each other.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from packaging.utils import canonicalize_name

from knowngood.cuda import doctor
from knowngood.cuda.doctor.setup import CPU, Setup
from knowngood.cuda.explain import Explanation, judging, study
from knowngood.cuda.explain.lines import Line
from knowngood.cuda.postmortem import calendar, cast, conflicts

_CONFLICT, _MISSING = "package-conflict", "missing-python-package"
# What code raises when an object has changed under it.
_SURPRISE = re.compile(r"(?:Attribute|Type|Key|Name|UnboundLocal|Import)Error|.*values to unpack")
_MODULE = re.compile(r"No module named '(\w+)'")
_INSTALL = re.compile(r"""pip install (?:-U )?((?:"[^"]+" ?|[\w-]+==[\d.]*\d ?)+)""")
_PIN = re.compile(r"([\w-]+)(?:\[\w+\])?([<>=][<>=,\d.*]*[\d*])")
_PIP = re.compile(r"(?:uv |python -m )?(?<!same )\bpip (?=(?:un)?install (?!--exclude-newer))")


def explain(pieces: Iterable[str], setup: Setup, cuda: str | None = None) -> Explanation:
    diagnosis = doctor.examine(setup)
    studied = study(pieces, _known(diagnosis) | {"cuda": cuda})
    found = studied.explanation
    if studied.line is not None:
        found = _of_the_packages(found, studied.line, setup)
    return _with_findings(_aimed(found, setup) if setup.is_whole else found, diagnosis)


def _aimed(found: Explanation, setup: Setup) -> Explanation:
    """With commands for this environment. A pasted list does not say how to reach it."""
    fix, *notes = (_PIP.sub(lambda _: f"{setup.pip} ", x) for x in (found.fix or "", *found.notes))
    return replace(found, fix=fix or None, notes=tuple(notes))


def _known(diagnosis: doctor.Diagnosis) -> dict[str, str | None]:
    setup = diagnosis.setup
    known = {"python": setup.python, "driver": setup.host.driver}
    known["gpu"] = next((gpu.sm for gpu in setup.host.gpus), None)
    for torch in (each for each in diagnosis.frameworks if each.name == "torch"):
        known |= {"release": torch.release, "torch_cuda": None if torch.cuda == CPU else torch.cuda}
    return known


def _of_the_packages(found: Explanation, line: Line, setup: Setup) -> Explanation:
    if found.cause == _MISSING:
        return _of_a_missing_module(found, line, setup)
    involved = cast.of(line, setup)
    is_suspect = involved.is_accident and bool(_SURPRISE.match(line.message))
    if found.cause != _CONFLICT and (found.cause or not is_suspect):
        return found
    notes = tuple(note for note in found.notes if line.message not in note)
    if fix := conflicts.unmet(involved, setup):
        return Explanation(_CONFLICT, line.text, fix, notes, found.rule or "requirement-not-met")
    gap = conflicts.gap(involved, setup)
    if found.fix and _INSTALL.search(found.fix):
        afresh = [f"{gap.describe()} If more errors follow, {_afresh(gap)}"] if gap else []
        return replace(found, fix=_with_room(found.fix, setup), notes=(*afresh, *notes))
    if gap is None or (not found.cause and conflicts.is_vouched_for(gap, setup)):
        return found
    if not (found.cause or gap.is_seen):  # a wrong argument to an old package looks just the same
        perhaps = f"If the call is right, suspect age. {_closing(gap)}"
        return replace(found, notes=(*found.notes, perhaps))
    notes = (
        (f"From the log alone: {found.fix}", *notes) if found.fix else (judging.LIKELIEST, *notes)
    )
    fix = _with_room(_closing(gap), setup)
    return Explanation(_CONFLICT, line.text, fix, notes, found.rule or "packages-years-apart")


def _closing(gap: conflicts.Gap) -> str:
    old = gap.old
    is_last = calendar.newest(old.name) == old.release
    upgrade = "" if is_last else f" Or upgrade it: pip install -U {old.name}."
    if not gap.pins:
        return f"{gap.describe()} To go back, {_afresh(gap)}{upgrade}"
    back = f"Go back: pip install {' '.join(gap.pins)}."
    return f"{gap.describe()} {back}{upgrade} If more errors follow, {_afresh(gap)}"


def _afresh(gap: conflicts.Gap) -> str:
    return f"make a new environment of its day, with your other packages: {gap.whole_environment}."


def _with_room(fix: str, setup: Setup) -> str:
    """pip moves only what it is asked for, and leaves any other package broken that needed it."""

    def widened(command: re.Match[str]) -> str:
        pins = {canonicalize_name(name): bound for name, bound in _PIN.findall(command[1])}
        others = {each for pin in pins.items() for each in conflicts.in_the_way(*pin, setup)}
        written = command[0].rstrip()
        return " ".join([written, *sorted(others - set(pins))]) + command[0][len(written) :]

    is_for_the_cpu = setup.is_whole and not any("jax-cuda" in name for name in setup.packages)
    return _INSTALL.sub(widened, fix.replace("jax[cuda12]", "jax") if is_for_the_cpu else fix)


def _of_a_missing_module(found: Explanation, line: Line, setup: Setup) -> Explanation:
    module = _MODULE.search(line.message)
    present = cast.owner(module[1], setup) if module else None
    if not (module and present) or (setup.is_whole and module[1] not in present.modules):
        return found
    fix = (
        f"This environment has {module[1]}, from {present}, so the program ran with another "
        "Python. Activate this one, or make it the notebook's kernel; restart a running notebook."
    )
    return replace(found, fix=fix, notes=tuple(set(found.notes) - {judging.LIKELIEST}))


def _with_findings(found: Explanation, diagnosis: doctor.Diagnosis) -> Explanation:
    """A finding of the log's own cause has the exact mend. Any other may have no part in it."""
    findings = list(diagnosis.findings)
    same = next((each for each in findings if each.cause == found.cause != _CONFLICT), None)
    others = [
        f"Also {each.cause}: {each.reason} Fix: {each.fix}" for each in findings if each != same
    ]
    if same is None:
        return replace(found, notes=(*found.notes, *others))
    notes = (f"From the log alone: {found.fix}", *found.notes, *others)
    return replace(found, fix=f"{same.reason} Fix: {same.fix}", notes=notes)
