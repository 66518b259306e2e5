"""A framework's builds on one GPU, judged by the planner so that `check` and `plan` agree."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import InvalidVersion, Version

from knowngood.cuda import builds, catalogue, compat
from knowngood.cuda.catalogue import FrameworkBuild
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.answer import COMPILED_AHEAD
from knowngood.cuda.compat.archs import parse_archs
from knowngood.cuda.compat.code import best
from knowngood.cuda.compat.known_bad import is_release
from knowngood.cuda.compat.rules import DEPENDS, FAILS, UNSUPPORTED, WORKS
from knowngood.matrix.file import load
from knowngood.matrix.layers import LayerLibrary, Unavailable
from knowngood.matrix.plan import Cell, Planner
from knowngood.matrix.target import Target
from knowngood.matrix.workload import Workload
from knowngood.results import known_good
from knowngood.results.check import evidence
from knowngood.system.errors import InputError, did_you_mean

# The question is about the user's own code. With none, a cell would have to suit the sample's.
_ANY_WORKLOAD = Workload(command="train", epoch_done="done", outputs=("model",))
_AS_FOR_PIP = re.compile(r"\[[\w,-]+\]$|[-_]gpu$|(?<=jax)lib$")


class Question(NamedTuple):
    gpu: str
    driver: str | None
    command: str | None = None
    compiler: str | None = None


@dataclass(frozen=True)
class Judged:
    answer: compat.Answer
    release: str | None = None
    published: FrameworkBuild | None = None  # None where a layer makes the build
    is_on_offer: bool = True  # not if no layer installs it

    @property
    def is_promising(self) -> bool:
        """Not where only PTX could serve, and nothing says that the build has any."""
        return self.answer.verdict != FAILS and self.answer.cause != UNSUPPORTED

    def __str__(self) -> str:
        answer = self.answer
        how = self.published.install if self.published else "built by `knowngood run`"
        marks = ["trained"] * answer.is_observed + [DEPENDS] * (answer.verdict == DEPENDS)
        marks += ["with warnings"] * (not answer.is_sound)
        remark = f"  # {', '.join(marks)}" if marks else ""
        return f"{self.release or '':7} CUDA {answer.asked.cuda}  {how}{remark}"

    def to_json(self) -> dict[str, Any]:
        return {
            "release": self.release,
            "cuda": self.answer.asked.cuda,
            "install": self.published and self.published.install,
            "source": self.published and self.published.source,
            "pythons": list(self.published.pythons) if self.published else [],
            "verdict": self.answer.verdict,
            "depends_on": self.answer.depends_on,
            "warnings": list(self.answer.warnings),
            "observed": self.answer.is_observed,
        }


class Builds:
    """Of one framework, with the layers, rows and known faults of a matrix if one is given."""

    def __init__(
        self, named: str, question: Question, file: Path | None, source: str | None
    ) -> None:
        library = LayerLibrary.load(file.parent if file else Path())
        self.name, self.release = _parse(named, library)
        matrix = load(file, library).matrix if file else None
        self._question = question
        self._published = known_good.load(source) if source else None
        self._known_bad = [each.known_bad() for each in matrix.known_bad] if matrix else []
        self._own = tuple(row.build() for row in matrix.catalogue) if matrix else ()
        workload = matrix.workload if matrix else _ANY_WORKLOAD
        self._planner = Planner(library, workload, self._known_bad, own_builds=self._own)
        self._resolve = partial(library.resolve, workload=workload, own_builds=self._own)

    def judge(self, cuda: str, release: str | None, source: str | None = None) -> Judged:
        judged = self._before_the_catalogue(cuda, release) or self._predict(cuda, release, source)
        if judged.answer.cause == "no-framework-build":
            judged = self._from_the_publisher(cuda, release) or judged
        if self._published is None:
            return judged
        return replace(judged, answer=evidence.weigh(judged.answer, self._published, release))

    def within(self, major: str) -> str:
        """The best CUDA version of those that one package serves, as jax[cuda12] does."""
        cudas = [each.answer.asked.cuda for each in self.fitting(self.release)]
        cudas += sorted((each[0] for each in self._candidates(self.release)), key=Version)[::-1]
        return next((cuda for cuda in cudas if is_release(cuda, major)), f"{major}.0")

    def best(self, fitting: list[Judged]) -> Judged:
        """For a question that names no CUDA version."""
        return next(iter([*self._trained.values(), *fitting]), None) or self._no_build()

    def _before_the_catalogue(self, cuda: str | None, release: str | None) -> Judged | None:
        """The best of its documented builds. With none, its CUDA is at best the oldest row's."""
        rows = [row for row in self._rows if row.cuda]
        if not (release and rows) or any(is_release(row.release, release) for row in rows):
            return None
        oldest = min((row.release for row in rows), key=Version)
        if Version(release) >= Version(oldest):
            return None
        cudas = [row.cuda for row in rows if row.cuda and row.release == oldest]
        known = catalogue.unplanned(self.name, release)
        is_complete = known and self.name in COMPILED_AHEAD
        tried = [*known] if is_complete else [*known, max(cudas, key=tables.version)]
        start = f"The catalogue starts at {self.name} {oldest}"
        cudas = [cuda] if cuda else tried
        return self._best_unplanned(release, {each: known.get(each) for each in cudas}, start)

    def _from_the_publisher(self, cuda: str | None, release: str | None) -> Judged | None:
        """Of a framework that has no catalogue, a build that no layer makes."""
        known = catalogue.unplanned(self.name, release) if release and not self._rows else {}
        asked = {each: archs or None for each, archs in known.items() if cuda in (None, each)}
        start = "No layer makes this build"
        return self._best_unplanned(release, asked, start) if release and asked else None

    def _best_unplanned(
        self, release: str, archs: Mapping[str, tuple[str, ...] | None], start: str
    ) -> Judged:
        answers = [self._unplanned(cuda, release, code, start) for cuda, code in archs.items()]
        ranked = (
            each for verdict in (WORKS, DEPENDS) for each in answers if each.verdict == verdict
        )
        return Judged(next(ranked, answers[-1]), release, is_on_offer=False)

    def _unplanned(
        self, cuda: str, release: str, archs: tuple[str, ...] | None, start: str
    ) -> compat.Answer:
        gpu = compat.parse_gpu(self._question.gpu)
        code = best(parse_archs(",".join(archs)), compat.sm_number(gpu)) if archs else None
        has_code, is_targeted = bool(code and not code.ptx), compat.can_target(cuda, gpu)
        if not (is_targeted or has_code):
            reason = f"{self.name} {release} is for a CUDA that cannot compile for {gpu}."
            return self._failure(cuda, "no-framework-build", reason)
        answer = self.model(cuda, archs, release=release)
        if not archs and answer.verdict != FAILS:
            build = f"{self.name} {release}" + f" for CUDA {cuda}" * (not self._rows)
            reason = f"{build}: {start}, so `plan` has no image."
            return replace(_unless_it_holds(answer, gpu), reason=reason)
        if answer.verdict == WORKS and not has_code:
            answer = _unless_it_holds(answer, gpu)
        elif answer.verdict == WORKS and not is_targeted:
            condition = f"the libraries of CUDA {cuda}, which are older than {gpu}, running on it"
            answer = replace(answer, verdict=DEPENDS, cause="no-kernel-image", depends_on=condition)
        unplanned = (f"{start}, so `plan` has no image for this one.",) * (answer.verdict != FAILS)
        reason = f"{self.name} {release} for CUDA {cuda}: {answer.reason}"
        return replace(answer, reason=reason, warnings=(*answer.warnings, *unplanned))

    @cached_property
    def _trained(self) -> dict[str, Judged]:
        """By CUDA version, where evidence shows that the framework trains."""
        images = self._published.images if self._published else ()
        judged = {each.cuda: self.judge(each.cuda, self.release) for each in images if each.cuda}
        return {
            cuda: each
            for cuda, each in judged.items()
            if each.answer.is_observed and each.answer.verdict == WORKS
        }

    def _no_build(self) -> Judged:
        older = self._before_the_catalogue(None, self.release)
        if unplanned := older or self._from_the_publisher(None, self.release):
            return unplanned
        asked = self._question
        name = f"{self.name} {self.release}" if self.release else self.name
        driver = f" with driver {asked.driver}" if asked.driver else ""
        reason = f"No build of {name} is known to suit {compat.parse_gpu(asked.gpu)}{driver}."
        if self._rows and not any(self._candidates(self.release)):
            left_out = self.release and catalogue.left_out(self.name, self.release)
            reason = left_out or f"The catalogue has no CUDA build of {name}."
        elif self._rows and self.release:
            reason += f" {self._predict(*next(self._candidates(self.release))).answer.reason}"
        answer = self._failure(tables.newest_toolkit().name, "no-framework-build", reason)
        return Judged(replace(answer, warnings=self._beyond_the_layers(answer.cause)))

    def _failure(self, cuda: str, cause: str | None, reason: str | None) -> compat.Answer:
        return compat.Answer(self.model(cuda).asked, FAILS, cause, reason or "", None, (), 1)

    def _predict(self, cuda: str, release: str | None, source: str | None) -> Judged:
        asked, gpu = self._question, compat.parse_gpu(self._question.gpu)
        target = Target(self.name, self.name, release, cuda, gpu, source=source)
        cell = self._planner.cell(target, compat.branch_of(asked.driver))
        if cell.recipe is None:
            return self._excluded(target, cell)
        recipe, stack = cell.recipe, cell.recipe.stack
        answer = self.model(cuda, recipe.archs, recipe.ptx_cuda, stack.release or None)
        build = f"{self.name} {stack.release} for CUDA {cuda}" if stack.release else self.name
        warnings = tuple(dict.fromkeys((*answer.warnings, *cell.warnings)))
        answer = replace(answer, reason=f"{build}: {answer.reason}", warnings=warnings)
        is_unknown = not recipe.archs or (stack.published and stack.published.guessed)
        if answer.verdict == WORKS and is_unknown and self.name in COMPILED_AHEAD:
            answer = _unless_it_holds(answer, gpu)
        release = stack.published.release if stack.published else stack.release
        return Judged(answer, release or None, stack.published)

    def _excluded(self, target: Target, cell: Cell) -> Judged:
        """The planner's reason, with the release that it had chosen."""
        release, reason = target.version, cell.reason
        if release and cell.cause == "no-framework-build":
            reason = catalogue.left_out(self.name, release) or reason
        with suppress(Unavailable):
            release = self._resolve(target).stack.release or None
            reason = (
                f"{self.name} {release} for CUDA {target.cuda}: {reason}" if release else reason
            )
        answer = self._failure(target.cuda or "", cell.cause, reason)
        warnings = (*self._on_windows(answer, release), *self._beyond_the_layers(cell.cause))
        return Judged(replace(answer, warnings=warnings), release)

    def _beyond_the_layers(self, cause: str | None) -> tuple[str, ...]:
        if cause != "no-framework-build" or self._rows:
            return ()
        return (
            f"Only the builds of {self.name} that knowngood's layers make are known here. For one "
            "from elsewhere, ask with --cuda and --archs in place of --framework.",
        )

    def _on_windows(self, failure: compat.Answer, release: str | None) -> tuple[str, ...]:
        """The verdict is for Linux, as images are."""
        cuda = failure.asked.cuda
        if failure.cause != "no-kernel-image" or not release:
            return ()
        archs = catalogue.archs_of(self.name, release, cuda, catalogue.PYTORCH, windows=True)
        if not archs or self.model(cuda, archs).verdict == FAILS:
            return ()
        return ("That is the build for Linux. The one for Windows has code for this GPU.",)

    def model(
        self,
        cuda: str,
        archs: tuple[str, ...] | None = None,
        ptx_cuda: str | None = None,
        release: str | None = None,
    ) -> compat.Answer:
        """What the tables alone say."""
        asked = self._question
        return compat.check(
            *(cuda, asked.gpu, asked.driver, archs),
            framework=self.name,
            command=asked.command,
            known_bad=self._known_bad,
            ptx_cuda=ptx_cuda,
            compiler=asked.compiler,
            release=release,
        )

    def fitting(self, release: str | None, cuda: str | None = None) -> list[Judged]:
        """Best first. Where one command serves several CUDA versions, only the best is kept."""
        candidates = (each for each in self._candidates(release) if cuda in (None, each[0]))
        promising = [judged for each in candidates if (judged := self.judge(*each)).is_promising]
        kept: dict[str, Judged] = {}
        for each in sorted(promising, key=self._rank, reverse=True):
            kept.setdefault(each.published.install if each.published else str(each), each)
        return list(kept.values())

    def nearest(self) -> Judged | None:
        """A build with nothing against it, of the release that is closest to the one named."""
        sound = [
            each
            for each in self.fitting(None)
            if each.answer.verdict == WORKS and each.answer.is_sound
        ]
        wanted = builds.closest([each.release for each in sound if each.release], self.release)
        return next((each for each in sound if each.release == wanted), None)

    @cached_property
    def _rows(self) -> list[FrameworkBuild]:
        own = (row for row in self._own if row.framework == self.name)
        return [*own, *catalogue.builds(self.name)]

    def _candidates(self, release: str | None) -> Iterator[tuple[str, str | None, str | None]]:
        """Each as a CUDA version, a release and a source."""
        if not self._rows:
            released = (row.name for row in tables.toolkits().values() if row.released)
            yield from ((cuda, release, None) for cuda in released)
            return
        wanted, _, variant = (release or "").partition("+")
        rows = [*self._rows, *(catalogue.guessed(self.name, wanted) if wanted else ())]
        yield from dict.fromkeys(
            (row.cuda, row.release, row.source)
            for row in rows
            if row.cuda
            and variant in ("", row.variant)
            and (not wanted or is_release(row.release, wanted))
        )

    def _rank(self, judged: Judged) -> tuple[object, ...]:
        answer = judged.answer
        proof = answer.is_observed, answer.asked.cuda in self._trained
        if judged.published:
            return *proof, *builds.rank(judged.published, [answer], self._question.driver)
        return *proof, answer.verdict == WORKS, answer.is_sound, tables.version(answer.asked.cuda)


def _unless_it_holds(answer: compat.Answer, gpu: str) -> compat.Answer:
    condition = f"this build holding code for {gpu}, which `knowngood inspect` tells"
    return replace(answer, verdict=DEPENDS, cause="no-kernel-image", depends_on=condition)


def _parse(named: str, library: LayerLibrary) -> tuple[str, str | None]:
    found = re.fullmatch(r"(.+?)(?:(?:\s*(?:==?|@)\s*|[ -])v?(\d[\w.+]*))?", named.strip())
    word, release = found.groups() if found else (named, None)
    if re.search("[<>~!=]", word):
        raise InputError(f'"{named}" is not a framework. Write it like torch or torch==2.5.1.')
    name = library.canonical(word) or library.canonical(_AS_FOR_PIP.sub("", word))
    if name is None:
        known = library.frameworks
        hint = did_you_mean(word, known) or f" There are: {', '.join(known)}."
        raise InputError(f'Unknown framework "{word}".{hint}')
    try:
        return name, release and str(Version(release))
    except InvalidVersion:
        raise InputError(f'"{release}" is not a release of {name}, such as 2.5.1.') from None
