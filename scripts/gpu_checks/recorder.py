"""The supervisor, with a record of what NVML told it: `python -m ... FILE --gate SPEC`."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pynvml

from scripts.gpu_checks import trace_file
from supervisor import cli
from supervisor.gpu import gate

_CALLS = (
    "nvmlDeviceGetComputeRunningProcesses",
    "nvmlDeviceGetMPSComputeRunningProcesses",
    "nvmlDeviceGetProcessUtilization",
    "nvmlDeviceGetUtilizationRates",
    "nvmlDeviceGetMemoryInfo",
)


def _plain(answer: Any) -> Any:
    if isinstance(answer, list):
        return list(map(_plain, answer))
    if hasattr(answer, "_fields_"):
        return {name: getattr(answer, name) for name, *_ in answer._fields_}
    return vars(answer)


def _logged(name: str, log: list[dict[str, Any]]) -> Callable[..., Any]:
    function = getattr(pynvml, name)

    def call(handle: Any, *arguments: Any) -> Any:
        entry: dict[str, Any] = {"at": time.time(), "call": name, "arguments": arguments}
        log.append(entry)
        try:
            answer = function(handle, *arguments)
        except Exception as error:
            entry["error"] = type(error).__name__
            raise
        entry["answer"] = _plain(answer)
        return answer

    return call


def main(file: str, *arguments: str) -> int:
    raw: list[dict[str, Any]] = []
    gates: list[gate.GpuGate] = []

    class Kept(gate.GpuGate):
        def start(self) -> None:
            gates.append(self)
            super().start()

    vars(pynvml).update({name: _logged(name, raw) for name in _CALLS})
    vars(gate)["GpuGate"] = Kept
    code = cli.main(list(arguments))
    traces = [
        trace_file.dump(gpu, trace, given=gpu in each.host.gpus)
        for each in gates
        for gpu, trace in each.traces.items()
    ]
    Path(file).write_text(json.dumps({"traces": traces, "nvml": raw}))
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
