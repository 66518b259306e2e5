"""One verdict over many files: which of them the training relies on, and which are optional."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from knowngood.cuda.compat import rules
from knowngood.cuda.compat.rules import DEPENDS, FAILS, WORKS, Finding
from knowngood.cuda.compat.spelling import Driver
from knowngood.cuda.compat.tables import Architecture
from knowngood.cuda.inspection import coverage
from knowngood.cuda.inspection.binary import Binary
from knowngood.cuda.inspection.contents import Contents
from knowngood.cuda.inspection.libraries import Loader

_NVIDIAS = (
    r"(^|/)(lib)?(cublas|cudadevrt|cudnn|cufft|cufile|cupti|curand|cusolver|cusparse|cutensor"
    r"|nccl|npp|nvblas|nvgraph|nvinfer|nvjpeg|nvperf|nvshmem)[^/]*$"
    r"|/(cuda(-[0-9.]+)?/(extras|samples|compute-sanitizer)|nsight[^/]*)/"
)
_SIZEABLE = 0.1  # of the largest file's containers


class Question(NamedTuple):
    gpu: Architecture
    driver: Driver | None = None
    datacentre: bool = False
    required: tuple[str, ...] = ()  # globs: each must match a file with GPU code
    optional: tuple[str, ...] = ()


class Assessment(NamedTuple):
    overall: Finding
    files: dict[str, Finding]
    warnings: tuple[str, ...]


def judge(contents: Contents, asked: Question, loader: Loader | None = None) -> Assessment:
    judged = ((p, coverage.judge(f, asked.gpu, asked.driver)) for p, f in contents.binaries.items())
    files = {path: finding for path, finding in judged if finding}
    required = {path for glob in asked.required for path in _matching(contents, glob)}
    optional = {path for glob in asked.optional for path in _matching(contents, glob)} - required
    candidates = [contents.binaries[path] for path in files if path not in optional]
    if asked.required:
        main = [file for file in candidates if file.path in required]
    else:
        main = _main_files(candidates, files, asked.gpu)
    main.sort(key=_weight, reverse=True)
    others = sorted(files.keys() - {file.path for file in main})
    doubtful = [path for path in others if files[path].verdict != WORKS]
    perhaps_used = [contents.binaries[path] for path in doubtful if path not in optional]
    overall = rules.worst(
        [
            *_required_are_there(contents, asked.required, files),
            _code(main, files, named=len(contents.binaries) > 1),
            # Of files that are only inferred to matter, the lesser ones may be unused plug-ins.
            *(_libraries(main if asked.required else main[:1], loader) if loader else ()),
            *_driver(main, asked),
            _unless_used(perhaps_used, files, asked),
            _unread(contents, asked),
        ]
    )
    warnings = [f"{path}: {files[path].reason}" for path in doubtful]
    warnings += rules.beyond_the_table(None, asked.gpu, asked.driver)
    return Assessment(overall, files, tuple(warnings))


def _matching(contents: Contents, glob: str) -> set[str]:
    """`*` also matches `/`, and a relative glob starts anywhere. A link stands for its target."""
    pattern = glob if glob.startswith("/") else f"*/{glob.removeprefix('./')}"
    names = (*contents.binaries, *contents.unreadable, *contents.links)
    matched = (name for name in names if fnmatchcase("/" + name.lstrip("/"), pattern))
    real = (contents.real_path(name) if name in contents.links else name for name in matched)
    return {path for path in real if path in contents.binaries or path in contents.unreadable}


def _weight(file: Binary) -> int:
    return coverage.groups(file).total()


def _is_for_newer(file: Binary, gpu: Architecture) -> bool:
    return all(code.sm > gpu.sm for targets in coverage.groups(file) for code in targets)


def _main_files(
    candidates: list[Binary], findings: dict[str, Finding], gpu: Architecture
) -> list[Binary]:
    """With no recipe to name them, the files that look like the framework's own."""
    linked = [file for file in candidates if _weight(file)] or candidates
    own = [file for file in linked if not file.loose and not re.search(_NVIDIAS, file.path)]
    peers = own or [file for file in linked if file.loose] or linked
    usable = [_weight(file) for file in peers if findings[file.path].verdict != FAILS]
    if not usable:
        return peers

    def matters(file: Binary) -> bool:
        if findings[file.path].verdict != FAILS:
            return _weight(file) >= _SIZEABLE * max(usable)
        if file.loose or not own or _is_for_newer(file, gpu):
            return _weight(file) > max(usable)
        return _weight(file) >= _SIZEABLE * max(usable)

    return list(filter(matters, peers))


def _required_are_there(
    contents: Contents, globs: tuple[str, ...], files: dict[str, Finding]
) -> Iterator[Finding]:
    for glob in globs:
        paths = _matching(contents, glob)
        if damaged := sorted(paths & contents.unreadable.keys()):
            reason = f"{damaged[0]}: {contents.unreadable[damaged[0]]}."
            yield Finding(FAILS, reason, "image-contents")
        elif not paths:
            yield Finding(FAILS, f"No library matches {glob}.", "image-contents")
        elif not paths & files.keys():
            reason = f"{min(paths)} holds no GPU code. Is it a CPU-only build?"
            yield Finding(FAILS, reason, "no-kernel-image")


def _code(main: list[Binary], files: dict[str, Finding], *, named: bool) -> Finding:
    """The largest of the files with the worst verdict speaks for them all."""
    if not main:
        condition = "code that is compiled at run time (NVRTC) or loaded from elsewhere"
        reason = "Only optional libraries hold GPU code." if files else "No GPU code was found."
        return Finding(DEPENDS, reason, "no-kernel-image", condition)
    path = max(main, key=lambda file: (WORKS, DEPENDS, FAILS).index(files[file.path].verdict)).path
    name = f"{posixpath.basename(path)}: " if named else ""
    return files[path]._replace(reason=name + files[path].reason)


def _libraries(main: list[Binary], loader: Loader) -> Iterator[Finding]:
    for file in main:
        if absent := [need for need in loader.closure(file.path) if not need.found_at]:
            names = ", ".join(need.library for need in absent)
            reason = f"{file.path} cannot be loaded: the image lacks {names}."
            yield Finding(FAILS, reason, "missing-library")


def _driver(main: list[Binary], asked: Question) -> Iterator[Finding | None]:
    yield rules.driver_and_gpu(asked.driver, asked.gpu)
    runtimes = [row for row in map(coverage.runtime, main) if row]
    if runtimes:
        newest = max(runtimes, key=lambda row: row.paired_branch)
        yield rules.driver_and_runtime(asked.driver, newest, datacentre=asked.datacentre)


def _unless_used(
    others: list[Binary], files: dict[str, Finding], asked: Question
) -> Finding | None:
    """A library for newer GPUs only is skipped by whatever loads it. Any other might not be."""
    failing = [
        file.path
        for file in others
        if files[file.path].verdict == FAILS and not (file.loose or _is_for_newer(file, asked.gpu))
    ]
    if not failing:
        return None
    names = ", ".join(map(posixpath.basename, failing[:3]))
    names += f" and {len(failing) - 3} more" if len(failing) > 3 else ""
    cause = files[failing[0]].cause
    return Finding(DEPENDS, f"{names} cannot run there.", cause, f"{names} not being used")


def _unread(contents: Contents, asked: Question) -> Finding | None:
    if not contents.unreadable or asked.required:
        return None
    reason = f"{len(contents.unreadable)} of the files could not be read."
    return Finding(DEPENDS, reason, None, "what the unreadable files hold")
