"""From a record to a row of the table, by today's rules and not those of the day it was made."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from knowngood.cuda import compat
from knowngood.cuda.compat.code import Code
from knowngood.cuda.compat.spelling import sm_number
from knowngood.cuda.host.machine import Gpu
from scripts.gpu_checks import Record, trace_file
from supervisor.gpu import proof

NOT_RUN = "not run"
KEPT = "kept"  # for `--replay` to judge, where knowngood's own packages are installed
_BY_PROOF = ("passed", "cpu-fallback", "gpu-unproven")
_GENERAL = ("workload-error", "crash", "segfault", "no-training")
_REFUSALS = {**dict.fromkeys((200, 209, 218), "no-kernel-image"), 222: "ptx-too-new"}


class Row(NamedTuple):
    expected: Sequence[str]
    got: str
    evidence: str

    @property
    def is_wrong(self) -> bool:
        return self.got not in (*self.expected, NOT_RUN, KEPT)


def judge(record: Record, machine: Record) -> Row:
    return _JUDGES[record["kind"]](record, machine)


def deviation(ours: float, right: float) -> float:
    """Up to 1, two results agree as well as sums of float32 in another order can."""
    allowed = max(1e-3, 2e-3 * max(abs(ours), abs(right)))
    return abs(ours - right) / allowed if math.isfinite(ours - right) else math.inf


def _gate(record: Record, machine: Record) -> Row:
    report, log, expected = record["report"], record["log"], record["expected"]
    if report is None:
        return Row(expected, "runner-error", f"The supervisor gave no report. {_last(log)}")
    got, reason = report["cause"] or "passed", report["reason"]
    if got in _GENERAL:
        return Row(expected, _refusal("\n".join(log)) or got, f"{reason} {_last(log)}")
    if got in _BY_PROOF and record.get("traces"):
        got, reason = _prove(record["traces"])
    epoch = report["seconds"]["epoch"]
    return Row(expected, got, reason if epoch is None else f"{reason} Epoch: {epoch:.1f} s.")


def _prove(traces: list[Record]) -> tuple[str, str]:
    given: list[tuple[Gpu, proof.Use]] = []
    others: list[tuple[Gpu, proof.Use]] = []
    for each in traces:
        gpu, trace = trace_file.load(each)
        (given if each["given"] else others).append((gpu, proof.assess(trace)))
    verdict = proof.conclude(given, others, 1)
    proofs = [f"`{use.proof}`" for _, use in given if use.proof]
    return verdict.cause or "passed", " ".join([verdict.reason, *proofs])


def _refusal(log: str) -> str | None:
    """In the words of `gpu_kernel.py`. `explain` knows them too, but may not be here."""
    found = re.search(r"CUDA error (\d+):", log)
    return _REFUSALS.get(int(found[1])) if found else None


def _code(record: Record, machine: Record) -> Row:
    answer = compat.check(record["cuda"], machine["gpu"], machine["driver"], [record["target"]])
    code = Code.parse(record["target"])
    assert code
    refusals = sorted(set(_REFUSALS.values()))
    if not code.runs_on(sm_number(machine["gpu"])):  # it may be too new as well
        expected = refusals if code.ptx else ["no-kernel-image"]
    elif answer.cause == "driver-too-old":  # for the toolkit's runtime, which the kernel skips
        expected = ["runs", *refusals]
    else:
        expected = [str(answer.cause) if answer.verdict == "fails" else "runs"]
    if record["exit"] == 0:
        return Row(expected, "runs", "")
    return Row(expected, _refusal(record["log"]) or "error", _last(record["log"].splitlines()))


def _operations(record: Record, machine: Record) -> Row:
    for device, run in record["runs"].items():
        if run["exit"] != 0:
            evidence = f"The run on the {device.upper()} ended with {run['exit']}."
            return Row(["agree"], "error", f"{evidence} {_last(run['log'])}")
    if not any("Device(s) selected" in line for line in record["runs"]["gpu"]["log"]):
        return Row(["agree"], "cpu-fallback", "DyNet chose no GPU.")
    pairs = record["furthest"]
    worst = {name: max(deviation(*pair) for pair in pairs[name].values()) for name in pairs}
    if differing := [*record["missing"], *(name for name in worst if worst[name] > 1)]:
        return Row(["agree"], "differ", f"{len(differing)}, such as {', '.join(differing[:5])}.")
    count = len({name.split()[0] for name in worst})
    evidence = f"{count} operations in {len(worst)} cases, at most {max(worst.values()):.0%}"
    return Row(["agree"], "agree", f"{evidence} of the tolerance apart.")


def _log(record: Record, machine: Record) -> Row:
    lines = record["log"].splitlines()
    try:
        from knowngood.cuda.explain import explain_lines
    except ImportError:
        return Row(record["expected"], KEPT, _last(lines))
    found = explain_lines(lines, gpu=machine["gpu"], driver=machine["driver"])
    # With no more exact cause in the log, the gate calls a failure the workload's.
    return Row(record["expected"], found.cause or "workload-error", _last([found.line or ""]))


def _last(lines: Sequence[str]) -> str:
    return next((f"`{line.strip()[:200]}`" for line in reversed(lines) if line.strip()), "")


_JUDGES: dict[str, Callable[[Record, Record], Row]] = {
    "gate": _gate,
    "code": _code,
    "operations": _operations,
    "log": _log,
    "not run": lambda record, machine: Row([], NOT_RUN, record["why"]),
    "broke": lambda record, machine: Row([], "error", _last(record["traceback"].splitlines())),
}
