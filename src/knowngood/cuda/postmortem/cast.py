"""The installed packages that a failure involves."""

import re
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from knowngood.cuda.doctor.setup import Package, Setup
from knowngood.cuda.explain import projects, tracebacks
from knowngood.cuda.explain.lines import Line

# How an error names a module: 'torch.jit', or a path into it.
_NAMED = re.compile(r"(?:module|from|named) '(\w+)|-packages[/\\]+(\w+)")


@dataclass(frozen=True)
class Cast:
    running: tuple[Package, ...]  # those in the traceback, outermost first
    named: tuple[Package, ...]  # those that the error speaks of
    is_accident: bool  # a package's own line broke, rather than refused what it was given

    @property
    def all(self) -> tuple[Package, ...]:
        return tuple(dict.fromkeys((*self.running, *self.named)))

    def before(self, package: Package) -> tuple[Package, ...]:
        return self.running[: self.running.index(package)]


def of(line: Line, setup: Setup) -> Cast:
    frames = tracebacks.frames(line)
    named = ("".join(found) for found in _NAMED.findall(line.message))
    last = frames[-1] if frames else None
    return Cast(
        _owners([each.package for each in frames if each.package], setup),
        _owners(list(named), setup),
        bool(last and last.package and not re.match(r"(?:raise|assert)\b|$", last.source)),
    )


def owner(module: str, setup: Setup) -> Package | None:
    """A pasted list does not say what each package is imported as."""
    usual = setup.packages.get(canonicalize_name(projects.project(module)))
    return usual or next((each for each in setup.packages.values() if module in each.modules), None)


def _owners(modules: list[str], setup: Setup) -> tuple[Package, ...]:
    return tuple(filter(None, dict.fromkeys(owner(each, setup) for each in modules)))
