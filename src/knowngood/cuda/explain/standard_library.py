"""Tell that code is for another Python, from a name that the standard library added or dropped."""

import re
from functools import lru_cache

from packaging.version import Version

from knowngood.cuda.explain import history, projects, tracebacks
from knowngood.cuda.explain.drift import symptoms
from knowngood.cuda.explain.drift.symptoms import Kind, Symptom
from knowngood.cuda.explain.history import ITSELF, PYTHON
from knowngood.cuda.explain.lines import Line

# These few are likelier to be the user's own.
_MODULE = re.compile(
    r"module named '(?!(?:parser|formatter|symbol|chunk|profiling|compression)')(\w+)'"
)


@lru_cache(maxsize=64)
def advice(line: Line) -> str | None:
    frames = tracebacks.frames(line)
    module = _MODULE.search(line.message)
    symptom = Symptom(Kind.MODULE, module[1], "") if module else symptoms.read(line.message, frames)
    if symptom is None or symptom.kind not in (Kind.MODULE, Kind.NAME):
        return None
    span = history.span(PYTHON, symptom.owner, symptom.name or ITSELF)
    # A module of the user's own, or from PyPI, may have the name of one in the library.
    is_a_namesake = tracebacks.installed_in(line.message) or "circular import" in line.message
    if span is None or not (span.first or span.gone) or is_a_namesake:
        return None
    name = ".".join(filter(None, (symptom.owner, symptom.name)))
    package = frames[-1].package if frames else None
    user = projects.project(package) if package else "the package that uses it"
    if span.gone:
        last = f"3.{Version(span.gone).minor - 1}"
        return (
            f"Python {span.gone} dropped {name}. Use Python {last} (conda create -n NAME "
            f"python={last}). Or upgrade {user}, or replace the name."
        )
    return (
        f"{name} is new in Python {span.first}. Use that or a newer one (conda create -n NAME "
        f"python={span.first}). Or install an older release of {user}, or use a backport."
    )
