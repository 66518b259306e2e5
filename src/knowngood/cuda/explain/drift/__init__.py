"""Tell from a traceback that packages have drifted apart, and which one to move.

The same exceptions come from ordinary bugs. They count only where the history of a package has the
missing name, or where the failing code is not the user's and reaches into someone else's.
"""

import re
import sys
from difflib import get_close_matches
from functools import lru_cache

from knowngood.cuda.explain import history, projects, tracebacks
from knowngood.cuda.explain.drift import dating, pins, symptoms
from knowngood.cuda.explain.drift.symptoms import Kind, Symptom
from knowngood.cuda.explain.lines import Line
from knowngood.cuda.explain.projects import project
from knowngood.cuda.explain.tracebacks import Frame

_PASSES_ON = re.compile(r"\*(?:args|input)|\*\*|^raise\b|getattr|__getattribute__")
# What a model's code meets when the objects that transformers hands it have changed.
_UNEXPECTED = re.compile(r"(?:Attribute|Type|Key)Error|values to unpack")
_AT_IMPORT = re.compile(r"(?:Attribute|Type|Name|Value)Error|cannot import name|already|Duplicate")
_UNPACKED_CALL = re.compile(r"[\w, ]+,[\w ]* = (?!self\b)(\w+)\.(?!size|split|items|shape)\w+\(")
_OWN_MISTAKE = re.compile(r"circular import|partially initialized|unknown location")
_HOLD_USERS_ATTRIBUTES = ("torch", "transformers", "flax", "paddle", "omegaconf", "pandas")
_LAZY_IMPORT = (
    "Run: pip install -U transformers. If it is current, it hides a failed import of its own, most "
    "often of a torchvision that was built for another torch: reinstall those two together."
)
_MIXED = (
    "{0} lacks a name of its own, so two of its releases are mixed, as when pip replaces it under "
    "a running notebook. Restart that. If it stays, uninstall {0} and install it again; pass "
    "--no-deps for the package that replaced it."
)
_NO_VERSION = (
    "An import checked the version of another package, which reported none: it is half installed. "
    "The frame above packaging's names it; suspect the last one that you pinned or replaced. "
    "Uninstall it, install it again without the pin, and restart a running notebook."
)


@lru_cache(maxsize=64)
def advice(line: Line) -> str | None:
    """What to install, or None if nothing shows that packages are at fault."""
    frames = tracebacks.frames(line)
    symptom = symptoms.read(line.message, frames)
    caller = _caller(frames)
    involved = {each.package for each in frames if each.package}
    if symptom and (window := _inherited(symptom, caller)):
        user = caller.package if caller and caller.package != window.package else None
        return pins.advice(window, symptom, user and project(user), is_stale=True)
    if symptom and (window := dating.window(symptom, involved)):
        if symptom.kind is Kind.NAME and caller and _imports_itself(caller, symptom):
            return _MIXED.format(project(window.package))
        user = caller.package if caller and caller.package != window.package else None
        is_stale = not user and _is_stale(symptom, window.package, caller)
        return pins.advice(window, symptom, user and project(user), is_stale=is_stale)
    if symptom and symptom[:2] == (Kind.NAME, "transformers") and not is_misspelt(line):
        return _LAZY_IMPORT
    if _OWN_MISTAKE.search(line.message):
        return None
    return (
        _of_a_models_own_code(line, frames, caller)
        or (symptom and caller and _between_packages(symptom, caller, involved))
        or (symptom and _inside_a_package(line, symptom, caller, involved))
        or (symptom and caller and _refused_by_a_package(symptom, caller, frames[-1]))
        or _at_import(line, frames)
        or (_of_a_packages_own_line(line, frames[-1]) if frames else None)
    )


@lru_cache(maxsize=64)
def is_misspelt(line: Line) -> bool:
    """Whether the user's code asks a module for a name much like one that it has, or a package
    for one that has only ever been in a module of it."""
    frames = tracebacks.frames(line)
    symptom, caller = symptoms.read(line.message, frames), _caller(frames)
    if not (symptom and symptom.kind is Kind.NAME) or (caller and caller.package):
        return False
    known = history.names(symptom.owner)
    alike = get_close_matches(symptom.name.lower(), [*map(str.lower, known)], 1, cutoff=0.82)
    is_a_slip = any(abs(len(each) - len(symptom.name)) <= 2 for each in alike)
    is_misplaced = "." not in symptom.owner and dating.is_further_in(symptom)
    return symptom.name not in known and (is_a_slip or is_misplaced)


def _inherited(symptom: Symptom, caller: Frame | None) -> dating.Window | None:
    """A subclass, of any name, calls a method that its base class had in other releases."""
    is_its_own = bool(caller and caller.package and f"self.{symptom.name}(" in caller.source)
    is_inherited = symptom.kind is Kind.ATTRIBUTE and (symptom.owner == "super" or is_its_own)
    return dating.of_a_base_class(symptom.name) if is_inherited else None


def _caller(frames: list[Frame]) -> Frame | None:
    """The frame that wrote the failing call or name, rather than passed it on."""
    written = (each for each in reversed(frames) if not _is_plumbing(each))
    return next(written, None)


def _is_plumbing(frame: Frame) -> bool:
    is_call = frame.package == "torch" and frame.path.endswith(("module.py", "serialization.py"))
    return is_call or bool(frame.package and _PASSES_ON.search(frame.source))


def _imports_itself(caller: Frame, symptom: Symptom) -> bool:
    return caller.is_import and caller.package == symptom.owner.partition(".")[0]


def _is_stale(symptom: Symptom, package: str, caller: Frame | None) -> bool:
    """Whether the package itself wants the name, of an older subclass or a pickled object."""
    if symptom.kind not in (Kind.ATTRIBUTE, Kind.ARGUMENT) or not symptom.owner[0].isupper():
        return False
    if not history.span(package, symptom.owner.partition(".")[0]):
        return not symptom.owner.endswith("__init__")  # which passes its arguments up
    is_its_own_call = caller.package == package if caller else package == "torch"
    return symptom.kind is Kind.ATTRIBUTE and is_its_own_call


def _of_a_models_own_code(line: Line, frames: list[Frame], caller: Frame | None) -> str | None:
    if not (caller and _UNEXPECTED.search(line.message)):
        return None
    is_inside = caller.package == "transformers" and any(f.is_a_models_own for f in frames)
    if not (caller.is_a_models_own or is_inside):
        return None
    return (
        "The model's own code was written for an older transformers. Downgrade to the release that "
        'its config.json names: pip install "transformers==RELEASE". Or take the model\'s latest '
        "code, or load it without trust_remote_code if transformers has it built in."
    )


def _between_packages(symptom: Symptom, caller: Frame, involved: set[str]) -> str | None:
    provider = _provider(symptom, caller, involved)
    if not (provider and caller.package) or provider == caller.package:
        return None
    return _apart(project(caller.package), project(provider))


def _refused_by_a_package(symptom: Symptom, caller: Frame, last: Frame) -> str | None:
    """One package asks for an attribute, and another's `__getattr__` says that there is none."""
    is_refusal = symptom.kind is Kind.ATTRIBUTE and last.source.startswith("raise AttributeError")
    if not (is_refusal and caller.package and last.package):
        return None
    if last.package in (caller.package, *_HOLD_USERS_ATTRIBUTES):
        return None
    return _apart(project(caller.package), project(last.package))


def _apart(user: str, used: str) -> str:
    if {user, used} == {"torch", "triton"}:
        return "Install the triton that this torch requires (pip check names it)."
    return (
        f"{user} was written for another release of {used}, most often an older one. Install the "
        f"{used} of its time, or upgrade both: pip install -U {user} {used}."
    )


def _provider(symptom: Symptom, caller: Frame, involved: set[str]) -> str | None:
    """The package that lacks the name, unless the user chose what the caller was given."""
    if symptom.kind in (Kind.MODULE, Kind.NAME):
        module = symptom.owner.partition(".")[0]
        is_written = caller.is_import or not caller.source or f".{symptom.name}" in caller.source
        is_unpickled = symptom.kind is Kind.MODULE and not caller.is_import
        is_a_package = module not in {*sys.stdlib_module_names, "__main__"}
        return module if is_written and is_a_package and not is_unpickled else None
    home = dating.home(symptom.owner, involved)
    is_data = home in ("torch", "datasets") or symptom.owner.startswith("Batch")
    return None if is_data or symptom.kind is Kind.MODEL else home


def _inside_a_package(
    line: Line, symptom: Symptom, caller: Frame | None, involved: set[str]
) -> str | None:
    """No user passes in a class, or calls what is private, so another package wrote the call."""
    head, _, method = symptom.owner.partition(".")
    is_private = bool(re.match(r"_[A-Za-z]", method or head)) and head[:2].strip("_")[:1].isupper()
    is_of_a_class = "type object" in line.message and bool(caller and head in caller.source)
    if symptom.kind in (Kind.MODULE, Kind.NAME, Kind.MODEL) or (caller and not caller.package):
        return None
    used = dating.home(head, involved)
    if not ((is_private and used) or (is_of_a_class and caller and caller.package)):
        return None
    user = project(caller.package) if caller and caller.package else "The code"
    return (
        f"{user} was written for another release of {used or f'the package that defines {head}'}, "
        "most often an older one. Install the release that it pins, or upgrade both."
    )


def _at_import(line: Line, frames: list[Frame]) -> str | None:
    """Nothing of the user's runs while an installed package is being imported."""
    start = max((index for index, each in enumerate(frames) if not each.package), default=0)
    is_importing = any(each.is_import for each in frames[start:])
    packages = list(dict.fromkeys(project(f.package) for f in frames[start:] if f.package))
    if not (is_importing and packages and _AT_IMPORT.search(line.message)):
        return None
    if packages[-1] == "packaging" and frames[-1].path.endswith("version.py"):
        return _NO_VERSION
    return (
        f"{packages[-1]} fails as it is imported, so it does not suit a package that it uses. Run: "
        f"pip install -U {' '.join(packages[-2:])}. If they are current, one is too new for the "
        "rest: go back to its last major release. pip check names unmet requirements."
    )


def _of_a_packages_own_line(line: Line, last: Frame) -> str | None:
    """Mistakes that no argument of the user's can cause, and that a release would not ship."""
    if not last.package:
        return None
    user = project(last.package)
    if line.message.startswith("NameError: name"):
        return (
            f"{user} uses a name that it failed to import, or that went with another release of a "
            f"package. Run: pip install -U {user}. If it stays, install what has the name."
        )
    call = _UNPACKED_CALL.match(last.source)
    if call and "values to unpack" in line.message and projects.is_known(call[1]):
        return _apart(user, project(call[1]))
    return None
