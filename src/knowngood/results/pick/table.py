"""`judge`, worked out ahead for every GPU and driver, so that a web page can answer as `pick` does.

An answer changes only at a few drivers, so it is stored once for each stretch between them.
"""

from collections.abc import Iterator
from typing import Any

from knowngood.cuda import compat
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.spelling import parse_driver, sm_number
from knowngood.cuda.compat.tables import Version, version
from knowngood.matrix.target import CPU
from knowngood.results.known_good import Image
from knowngood.results.pick.fit import Fit, judge
from knowngood.system.errors import InputError

DRIVER = "{driver}"  # in a sentence, the reader's own
_OLDEST = (100,)

# A rank of `Evidence` and its warnings; or why there is no fit; or None, if that goes unsaid.
Answer = tuple[int, tuple[str, ...]] | str | None


def answers(image: Image, kind: str) -> dict[str, Any]:
    """`steps` holds each answer from a driver onwards.

    `named` comes first. It is for no driver, and for a branch like 450 that straddles a step.
    """
    steps: list[tuple[Version, Answer]] = []
    turns = _turns(image, kind)
    for turn in turns:
        answer = _ask(image, kind, _spelled(turn))
        if not steps or steps[-1][1] != answer:
            steps.append((turn, answer))
    named = {"": _ask(image, kind, None)}
    for start in sorted({turn[:n] for turn in turns for n in range(1, len(turn))}):
        answer = _ask(image, kind, name := ".".join(map(str, start)))
        usual = [each for turn, each in steps if turn <= start][-1]
        if answer != usual and tuple in (type(answer), type(usual)):
            named[name] = answer
    return {"named": named, "steps": steps}


def driver_turns(cuda: str, ptx_cuda: str | None, kind: str) -> set[Version]:
    """The drivers at which the compatibility model may change its verdict."""
    gpu = tables.architecture(sm_number(kind))
    found = {_OLDEST, version(compat.min_driver(cuda)), (int(compat.ptx_driver(ptx_cuda or cuda)),)}
    found |= {(gpu.first_driver,)} if gpu.first_driver else set()
    found |= {(next(filter(gpu.dropped_by, range(1000))),)} if gpu.last_driver else set()
    return found


def _turns(image: Image, kind: str) -> list[Version]:
    if kind == CPU or image.cuda is None:
        return [_OLDEST]
    try:
        found = driver_turns(image.cuda, image.ptx_cuda, kind)
    except InputError:  # which `judge` then gives as its reason
        return [_OLDEST]
    return sorted({*found, *_witnessed(image, kind), (tables.newest_toolkit().paired_branch + 1,)})


def _witnessed(image: Image, kind: str) -> Iterator[Version]:
    drivers = [each.driver for each in image.passed if each.gpu == kind]
    drivers += [each.driver for each in image.failed if each.gpu == kind]
    for driver in drivers:
        if driver and (branch := compat.branch_of(driver)):
            yield from ((branch,), parse_driver(driver).version, (branch + 1,))


def _spelled(turn: Version) -> str:
    """In full, and unlike any driver that a sentence names for another reason."""
    branch, minor, patch = (*turn, 0, 0)[:3]
    return f"{branch}.{minor:04}.{patch:04}"


def _ask(image: Image, kind: str, driver: str | None) -> Answer:
    def general(text: str) -> str:
        return text.replace(driver, DRIVER) if driver and driver.count(".") == 2 else text

    found = judge(image, kind, driver)
    if isinstance(found, Fit):
        return int(found.evidence), tuple(map(general, found.warnings))
    # What follows the first sentence holds for single branches only.
    return f"{general(found).partition('. ')[0].rstrip('.')}." if kind == image.gpu else None
