"""What a project's dependency files ask for, with the place where each asks."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.images.lock import names

_NAME = re.compile(r"\s*([A-Za-z0-9_][\w.-]*)")
_URL_NAME = re.compile(r"#egg=([\w.-]+)|/([\w.]+)-[^/]+\.whl\b")
_OLD_RANGE = re.compile(r"([<>]=?\s*[\d.]*\d)\.\*")
_OF_ONE_BUILD = re.compile(
    r"pytorch\.org/whl|/pytorch-wheels|(pyg\.org|geometric\.com)/whl|/jax-releases/"
)
_LOCAL_VERSION = re.compile(r"(?<=[0-9])\+[\w.]+")


@dataclass(frozen=True)
class Wanted:
    """One requirement: pip's, or with `conda` a name and a version such as `numpy=1.26`."""

    text: str
    where: str  # "environment.yml:7"
    conda: bool = False
    recorded: bool = False  # a tool wrote down what one machine had; nobody chose it
    editable: bool = False

    @cached_property
    def parsed(self) -> Requirement | None:
        """As pip would have it, without a build such as +cu118. None for a bare URL."""
        text = _conda_to_pip(self.text) if self.conda else self.text
        if "://" not in text:
            text = _OLD_RANGE.sub(r"\1", _LOCAL_VERSION.sub("", text))
        try:
            return Requirement(text)
        except InvalidRequirement:
            return None

    @property
    def written_name(self) -> str:
        if self.parsed and not self.conda:
            return self.parsed.name
        if "://" in self.text:
            found = _URL_NAME.search(self.text)
            return (found[1] or found[2]) if found else ""
        return found[1] if (found := _NAME.match(self.text)) else ""

    @property
    def name(self) -> str:
        """pip's normalised name, with a framework's variants under the framework's own."""
        name = self.parsed.name if self.parsed else self.written_name
        return names.framework_of(canonicalize_name(name))

    @property
    def specifier(self) -> SpecifierSet:
        return self.parsed.specifier if self.parsed else SpecifierSet()

    @property
    def pin(self) -> str | None:
        exact = [each.version for each in self.specifier if each.operator in ("==", "===")]
        return exact[0] if exact and "*" not in exact[0] else None

    def for_pip(self) -> "Wanted":
        return replace(self, text=str(self.parsed or self.written_name), conda=False)

    def unpinned(self) -> "Wanted":
        if self.conda or not self.parsed:
            return replace(self, text=self.written_name)
        extras = f"[{','.join(sorted(self.parsed.extras))}]" if self.parsed.extras else ""
        marker = f"; {self.parsed.marker}" if self.parsed.marker else ""
        return replace(self, text=f"{self.parsed.name}{extras}{marker}")


@dataclass(frozen=True)
class Computed:
    """A project whose setup.py works its dependencies out, so that only running it tells."""

    shown: str  # its folder, from the code's
    extras: tuple[str, ...]
    where: str
    digest: str  # of the files that say how


@dataclass(frozen=True)
class Requirements:
    packages: tuple[Wanted, ...] = ()
    constraints: tuple[Wanted, ...] = ()
    options: tuple[Wanted, ...] = ()  # such as the user's own extra index
    conda: tuple[Wanted, ...] = ()
    computed: tuple[Computed, ...] = ()
    python: Wanted | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Comments, order and line ends change nothing."""
        lists = [
            sorted(each.text for each in self.packages),
            sorted(each.text for each in self.constraints),
            [each.text for each in self.options],
        ]
        if self.conda or self.computed:
            lists.append(sorted(each.text for each in self.conda))
            lists.append([" ".join([each.digest, *each.extras]) for each in self.computed])
        return hashlib.sha256(json.dumps(lists).encode()).hexdigest()

    def options_for(self, build: FrameworkBuild | None) -> tuple[Wanted, ...]:
        """Without the indexes that serve one build of a framework, if the cell has its own."""
        return tuple(o for o in self.options if not (build and _OF_ONE_BUILD.search(o.text)))

    def named(self) -> dict[str, Wanted]:
        """By name. Of several that name one package, the most exact."""
        asked = [*self.conda, *self.packages]
        present = {each.name for each in asked} - {""}
        found = [each for each in (*asked, *self.constraints) if each.name in present]
        found.sort(key=lambda each: (each.pin is not None, bool(each.specifier)))
        return {each.name: each for each in found}

    @property
    def cuda(self) -> str:
        """The CUDA version that the files were written for, if they show it."""
        return next(self._cudas(), "")

    def _cudas(self) -> Iterator[str]:
        for each in (*self.conda, *self.packages, *self.constraints, *self.options):
            version = re.search(r"=\s*(\d+\.\d+)", each.text)
            if version and names.CUDA_RUNTIME.fullmatch(each.name):
                yield version[1]
            elif build := names.cuda_of_build(each.text):
                yield build


def _conda_to_pip(text: str) -> str:
    """conda's `=1.7` means 1.7.*. What pip cannot say, such as `1.2|1.4`, is left out."""
    name = found[1] if (found := _NAME.match(text)) else text
    clauses = []
    for clause in filter(None, text[len(name) :].replace(" ", "").split(",")):
        version = clause.lstrip("<>=!~")
        operator = clause[: len(clause) - len(version)]
        stem = version.rstrip(".*")
        if operator in ("", "=") or (operator == "==" and stem != version):
            is_whole = stem == version and (stem.count(".") > 1 or not operator)
            clauses.append(f"=={stem}" if is_whole else f"=={stem}.*" if stem else "")
        else:
            clauses.append(clause if operator == "!=" else operator + stem)
    try:
        specifier = SpecifierSet(",".join(clauses))
    except InvalidSpecifier:
        specifier = SpecifierSet()
    return f"{names.on_pypi(name)}{specifier}"
