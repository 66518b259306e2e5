"""A fleet, for a terminal."""

from collections.abc import Iterator, Sequence

from knowngood.results.fleet.coverage import Kind
from knowngood.results.fleet.lines import Advice
from knowngood.results.fleet.nodes import fold
from knowngood.system.text import some


def describe(kinds: Sequence[Kind], advice: Advice, driver: str | None) -> str:
    return "\n".join([*_table(kinds), "", *_tally(kinds, driver), *_advice(advice)])


def _table(kinds: Sequence[Kind]) -> Iterator[str]:
    rows = [("NODES", "GPU", "DRIVER", "PROVEN IMAGE"), *map(_row, kinds)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row, kind in zip(rows, [None, *kinds], strict=True):
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
        if kind:
            yield f"    {kind.image.reference if kind.image else kind.reason}"
            yield from (f"    {note}" for note in kind.choice.notes if kind.host.gpus)


def _row(kind: Kind) -> tuple[str, str, str, str]:
    host, before = kind.host, kind.today.host.driver
    gpus = " + ".join(f"{gpu.name} ({gpu.sm or '?'})" for gpu in host.gpus)
    driver = f"{before} -> {host.driver}" if before not in (None, host.driver) else host.driver
    return (
        some(fold(kind.names), 3),
        gpus or ("?" if host.fault else "none"),
        driver or ("?" if gpus or host.fault else "-"),
        kind.image.cell if kind.image else "none" + " (lost)" * kind.is_lost,
    )


def _tally(kinds: Sequence[Kind], driver: str | None) -> Iterator[str]:
    proven = sum(len(kind.names) for kind in kinds if kind.image)
    yield f"Nodes with a proven image: {proven} of {sum(len(kind.names) for kind in kinds)}."
    if driver:
        lost = fold(name for kind in kinds if kind.is_lost for name in kind.names)
        yield f"No longer proven with driver {driver}: {some(lost) or 'none'}."


def _advice(advice: Advice) -> Iterator[str]:
    if advice.waiting:
        yield f"In the matrix, but not proven: {some(advice.waiting)}. `knowngood status` says why."
    for hardware in advice.hopeless:
        yield f"No build of these frameworks works on {hardware}. `knowngood check` says why."
    if advice.blocks:
        yield "\nTo cover the rest, add this under `matrix:`, and run it on those nodes:"
        yield from advice.lines
