"""The supervisor's trace of one GPU, to and from JSON."""

from dataclasses import asdict
from typing import Any

from knowngood.cuda.host.machine import Gpu
from knowngood.cuda.host.nvml import Sample
from scripts.gpu_checks import Record
from supervisor.gpu.trace import Reading, Trace


def dump(gpu: Gpu, trace: Trace, *, given: bool) -> Record:
    readings = [{**r._asdict(), "local": sorted(r.local)} for r in (trace.before, *trace.readings)]
    fields = {**vars(trace), "readings": readings, "host_pids": sorted(trace.host_pids)}
    del fields["before"]
    return {"gpu": asdict(gpu), "given": given, "trace": fields}


def load(record: Record) -> tuple[Gpu, Trace]:
    fields = record["trace"]
    before, *readings = map(_reading, fields["readings"])
    typed = {"host_pids": frozenset(fields["host_pids"]), "trial": _by_pid(fields["trial"])}
    return Gpu(**record["gpu"]), Trace(before, **{**fields, **typed, "readings": readings})


def _reading(fields: Record) -> Reading:
    samples = fields["samples"] and [Sample(*sample) for sample in fields["samples"]]
    return Reading(**fields)._replace(
        listed=_by_pid(fields["listed"]), samples=samples, local=frozenset(fields["local"])
    )


def _by_pid(sizes: dict[str, Any] | None) -> dict[int, Any] | None:
    return None if sizes is None else {int(pid): size for pid, size in sizes.items()}
