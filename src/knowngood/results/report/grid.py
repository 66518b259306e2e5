"""One framework's cells, laid out as CUDA against GPU generation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from knowngood.cuda.compat import tables
from knowngood.cuda.compat.spelling import sm_number
from knowngood.matrix.target import CPU
from knowngood.results.report.model import CellReport, Report

# The cards by which people know each generation.
_CARDS = {
    "sm35": "K40",
    "sm37": "K80",
    "sm50": "GTX 750",
    "sm52": "GTX 980, M60",
    "sm60": "P100",
    "sm61": "GTX 1080, P40",
    "sm70": "V100",
    "sm75": "RTX 2080, T4",
    "sm80": "A100, A30",
    "sm86": "RTX 3090, A40",
    "sm89": "RTX 4090, L40",
    "sm90": "H100, H200",
    "sm100": "B200",
    "sm103": "B300",
    "sm120": "RTX 5090",
}


@dataclass(frozen=True)
class Grid:
    name: str
    entries: Sequence[CellReport]
    cpu: CellReport | None
    gpus: Sequence[str]
    rows: Mapping[str, Sequence[Sequence[CellReport]]]  # by CUDA version, then GPU, then driver


def grids(report: Report) -> list[Grid]:
    return [_grid(name, entries) for name, entries in report.by_name.items()]


def sorted_gpus(entries: Iterable[CellReport]) -> list[str]:
    return sorted({entry.view.cell.target.gpu for entry in entries} - {CPU}, key=sm_number)


def sorted_cudas(entries: Iterable[CellReport]) -> list[str]:
    found = {entry.view.cell.target.cuda for entry in entries}
    return sorted(filter(None, found), key=tables.version)


def generation(gpu: str) -> str:
    """Such as "Ampere". Empty for a GPU newer than the tables."""
    row = tables.architecture(sm_number(gpu))
    return row.generation if row.listed else ""


def cards(gpu: str) -> str:
    return _CARDS.get(gpu, "")


def _grid(name: str, entries: Sequence[CellReport]) -> Grid:
    places: dict[tuple[str | None, str], list[CellReport]] = {}
    for entry in sorted(entries, key=lambda each: each.view.cell.driver or 0):
        target = entry.view.cell.target
        places.setdefault((target.cuda, target.gpu), []).append(entry)
    gpus = sorted_gpus(entries)
    rows = {cuda: [places.get((cuda, gpu), []) for gpu in gpus] for cuda in sorted_cudas(entries)}
    return Grid(name, entries, next(iter(places.get((None, CPU), ())), None), gpus, rows)
