"""Prints records as Markdown, each as it comes."""

from collections.abc import Iterator

from scripts.gpu_checks import Record
from scripts.gpu_checks.judging import KEPT, NOT_RUN, Row, judge

REHEARSAL = "**A rehearsal against a stand-in driver. No GPU was used.**"


def show(records: Iterator[Record]) -> int:
    """The machine's record comes first. Gives the exit code."""
    machine, rows = next(records), []
    print(_heading(machine), "| check | expected | got | evidence |\n|---|---|---|---|", sep="\n\n")
    for record in records:
        rows.append(judge(record, machine))
        print(_line(record["name"], rows[-1]), flush=True)
    wrong = sum(row.is_wrong for row in rows)
    missing, kept = (sum(row.got == got for row in rows) for got in (NOT_RUN, KEPT))
    print(f"\n{len(rows) - wrong - missing - kept} as expected, {wrong} wrong, {missing} not run.")
    if kept:
        print(f"{kept} are kept for `./dev gpu-check --replay` to judge.")
    if not machine["kit"]:
        print("With no kit (`./dev gpu-kit`), DyNet and other toolkits' code were left out.")
    return 1 if wrong else 3 if missing or not rows else 0


def _heading(machine: Record) -> str:
    return (f"{REHEARSAL}\n\n" if machine["rehearsal"] else "") + (
        f"`./dev gpu-check` on {machine['date']}: {machine['model']} ({machine['gpu']}), "
        f"driver {machine['driver']}, PyTorch {machine['torch'] or 'not found'}."
    )


def _line(name: str, row: Row) -> str:
    got = row.got if row.got in (*row.expected, KEPT) else f"**{row.got}**"
    evidence = " ".join(row.evidence.replace("|", "\\|").split())
    return f"| {name} | {' or '.join(row.expected)} | {got} | {evidence} |"
