"""What really happened on a GPU outranks what the tables predict."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from knowngood.cuda import compat
from knowngood.cuda.compat.known_bad import is_release
from knowngood.cuda.compat.rules import FAILS, WORKS
from knowngood.results.known_good import Failure, Image, KnownGood, Pass

_Run = TypeVar("_Run", Pass, Failure)
# A workload's own bug, or its lack of memory, says nothing of the combination.
_OF_THE_COMBINATION = {
    *("no-kernel-image", "ptx-too-new", "driver-too-old", "driver-dropped-gpu", "known-bad"),
    *("arch-unsupported-by-toolkit", "missing-library", "library-version-mismatch"),
    *("hang", "segfault", "crash"),
}


def weigh(
    answer: compat.Answer,
    published: KnownGood,
    release: str | None = None,
) -> compat.Answer:
    """Where a release is asked about, only an image that is known to hold it counts."""
    asked = answer.asked
    images = [
        image
        for image in published.images
        if image.cuda == asked.cuda
        and asked.framework in (None, image.framework)
        and (release is None or is_release(_release(image), release))
    ]
    revoked = {entry.digest for entry in published.revoked}
    failures = [(image, run) for image in images for run in _failures(image, asked)]
    passes = [(i, run) for i in images if i.digest not in revoked for run in _passes(i, asked)]
    said = [f"{_words(image, 'failed', run)} ({run.cause})." for image, run in failures]
    seen = replace(answer, depends_on=None, is_observed=True)
    if passes:
        reason = f"{_words(passes[0][0], 'trained', passes[0][1])}."
        return replace(
            seen, verdict=WORKS, cause=None, reason=reason, warnings=(*said, *answer.warnings)
        )
    if failures and asked.driver:
        return replace(seen, verdict=FAILS, cause=failures[0][1].cause, reason=said[0])
    return replace(answer, warnings=(*said, *answer.warnings))


def _failures(image: Image, asked: compat.Combination) -> list[Failure]:
    return [run for run in _here(image.failed, asked) if run.cause in _OF_THE_COMBINATION]


def _passes(image: Image, asked: compat.Combination) -> list[Pass]:
    """Those on a driver branch on which it never failed."""
    failed = {compat.branch_of(run.driver) for run in _failures(image, asked)}
    return [run for run in _here(image.passed, asked) if compat.branch_of(run.driver) not in failed]


def _here(runs: Iterable[_Run], asked: compat.Combination) -> list[_Run]:
    branch = asked.driver and asked.driver.branch
    return [
        run
        for run in runs
        if run.gpu == f"sm{asked.sm}" and branch in (None, compat.branch_of(run.driver))
    ]


def _release(image: Image) -> str | None:
    named = re.match(rf"{re.escape(image.framework)}-?(\d+(?:\.\d+)+)-", image.cell)
    return named[1] if named else None


def _words(image: Image, what: str, run: Pass | Failure) -> str:
    return f"{image.cell} {what} on {run.gpu} with driver {run.driver} on {run.at[:10]}"
