"""What `inspect` found, as JSON and as text."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from knowngood.cuda.compat import tables
from knowngood.cuda.inspection import coverage
from knowngood.cuda.inspection.binary import Binary
from knowngood.cuda.inspection.fatbin import Container
from knowngood.cuda.inspection.libraries import Unresolved
from knowngood.cuda.inspection.verdict import Assessment, Question

_CUDAS = ("libcublas", "libcud", "libcufft", "libcurand", "libcuso", "libcusp", "libnccl", "libnv")
_MOST_LINES = 10  # of each kind of remark, in text


class Inspection(NamedTuple):
    target: str
    files: tuple[Binary, ...]  # only those with GPU code
    asked: Question | None
    judged: Assessment | None
    unresolved: tuple[Unresolved, ...]
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> str | None:
        """`works`, `depends` or `fails`; None if no GPU was named."""
        return self.judged.overall.verdict if self.judged else None

    @property
    def cause(self) -> str | None:
        return self.judged.overall.cause if self.judged else None

    @property
    def reason(self) -> str | None:
        return self.judged.overall.reason if self.judged else None

    def to_json(self) -> dict[str, Any]:
        drivers = [_ptx_driver(file) for file in self.files]
        return {
            "target": self.target,
            "gpu": f"sm{self.asked.gpu.sm}" if self.asked else None,
            "driver": self.asked.driver.name if self.asked and self.asked.driver else None,
            "verdict": self.verdict,
            "cause": self.cause,
            "reason": self.reason,
            "depends_on": self.judged.overall.depends_on if self.judged else None,
            "ptx_driver": max(filter(None, drivers), key=int, default=None),
            "files": [self._file_json(file) for file in self.files],
            "unresolved": [need._asdict() for need in self.unresolved],
            "warnings": list(self.warnings),
        }

    def _file_json(self, file: Binary) -> dict[str, Any]:
        found = self.judged.files.get(file.path) if self.judged else None
        groups = Counter(each._replace(toolkit=None) for each in file.containers.elements())
        return {
            "path": file.path,
            **_targets(file.containers),
            "ptx_version": file.isa and ".".join(map(str, file.isa)),
            "ptx_driver": _ptx_driver(file),
            "containers": file.containers.total(),
            "groups": [
                {"count": count, **_targets([container]), "empty": container.empty}
                for container, count in groups.most_common()
            ],
            "relocatable": _targets(file.relocatable),
            **(found._asdict() if found else {}),
        }

    def to_text(self) -> str:
        lines = [line for file in self.files for line in self._file_lines(file)]
        if not self.files and not self.judged:
            lines.append(f"{self.target} holds no GPU code.")
        with_code = {file.path for file in self.files}
        needs = [
            need
            for need in self.unresolved
            if need.needed_by in with_code
            or (not need.found_at and need.library.startswith(_CUDAS))
        ]
        lines += _some(map(_unresolved_line, sorted(needs, key=lambda need: bool(need.found_at))))
        lines += _some(f"warning: {warning}" for warning in self.warnings)
        if self.judged:
            found = self.judged.overall
            cause = f" ({found.cause})" if found.verdict == "fails" else ""
            lines.append(f"{found.verdict}{cause}: {found.reason}")
            if found.depends_on:
                lines.append(f"It depends on {found.depends_on}.")
        return "\n".join(lines)

    def _file_lines(self, file: Binary) -> list[str]:
        lines = [file.path]
        sets = coverage.groups(file).most_common()
        lines += _some(f"  {count:5} x {coverage.spell(targets)}" for targets, count in sets)
        if empty := file.containers.total() - sum(count for _, count in sets):
            lines.append(f"  {empty:5} x no kernels")
        if codes := [entry.code for found in file.relocatable for entry in found.entries]:
            lines.append(f"        relocatable: {coverage.spell(codes)}")
        if file.isa:
            newer = "or newer" if tables.ptx_toolkit(file.isa).listed else "at the very least"
            isa = ".".join(map(str, file.isa))
            lines.append(f"        PTX {isa} needs driver {_ptx_driver(file)} {newer}")
        return lines


def _targets(containers: Iterable[Container]) -> dict[str, list[str]]:
    codes = sorted({entry.code for found in containers for entry in found.entries})
    return {
        "sass": [code.gpu for code in codes if not code.ptx],
        "ptx": [code.gpu for code in codes if code.ptx],
    }


def _ptx_driver(file: Binary) -> str | None:
    return str(tables.ptx_toolkit(file.isa).paired_branch) if file.isa else None


def _unresolved_line(need: Unresolved) -> str:
    where = f"off the search path, at {need.found_at}" if need.found_at else "not in the image"
    return f"unresolved: {need.needed_by} needs {need.library}, which is {where}"


def _some(lines: Iterable[str]) -> list[str]:
    listed = list(lines)
    if len(listed) <= _MOST_LINES + 1:
        return listed
    return [*listed[:_MOST_LINES], f"        and {len(listed) - _MOST_LINES} more; see --json"]
