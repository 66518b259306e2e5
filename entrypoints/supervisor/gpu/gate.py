"""The gate's GPU side: choose the GPUs, see that CUDA works on them, and judge their use."""

import atexit
import shutil
from collections.abc import MutableMapping
from dataclasses import replace
from typing import Any

from knowngood.cuda.host.machine import Gpu, Host
from knowngood.cuda.host.nvml import Nvml
from knowngood.gate.protocol import Spec
from supervisor.gpu import driver, proof, startup
from supervisor.gpu.trace import Trace
from supervisor.gpu.watch import GpuWatch
from supervisor.settings import Image
from supervisor.verdict import Verdict, inconclusive

# Failures that a GPU which breaks, or is taken, in the course of a run can bring about.
_MAYBE_THE_HOST = ("workload-error", "crash", "segfault", "no-training", "hang", "cpu-fallback")


class GpuGate:
    def __init__(self, spec: Spec, image: Image) -> None:
        self._spec, self._image = spec, image
        self._uses: dict[Gpu, proof.Use] = {}
        self.host = Host()
        self.traces: dict[Gpu, Trace] = {}

    def prepare(self, env: MutableMapping[str, str]) -> Verdict | None:
        """Set the workload's variables. Gives a verdict if it must not start."""
        nvml, self._env = Nvml(), env
        self.host = given = nvml.host.given(env)
        if objection := startup.mismatch(self._spec, given):
            return objection
        self.host = replace(given, gpus=tuple(g for g in given.gpus if g.sm == self._spec.gpu))
        if self.host != nvml.host:
            env["CUDA_VISIBLE_DEVICES"] = ",".join(gpu.selector for gpu in self.host.gpus)
            env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # NVML's order; CUDA's own is by speed
        if links := driver.expose(env):
            atexit.register(shutil.rmtree, links, ignore_errors=True)
        self._watch = GpuWatch(nvml, self.host.gpus)
        before = self._watch.listed()
        with driver.trial(env) as trial:
            if trial.cause:
                return inconclusive(trial.cause, trial.reason)
            self._watch.calibrate(before, trial.pid)
        return startup.refusal(self._spec, self._image, self.host)

    def start(self) -> None:
        self._watch.start()

    def epoch_ended(self) -> None:
        self._watch.epoch_ended()

    def busy(self) -> bool:
        return self._watch.busy()

    @property
    def lost(self) -> bool:
        return self._watch.lost

    def finish(self) -> Verdict:
        """Call it once the training command's processes are gone."""
        traces = self._watch.finish()
        if traces is None:
            return inconclusive("gpu-lost", "The GPU or its driver stopped answering.")
        self.traces = traces
        self._uses = {gpu: proof.assess(trace) for gpu, trace in traces.items()}
        given = [(gpu, self._uses[gpu]) for gpu in self.host.gpus]
        others = [(gpu, use) for gpu, use in self._uses.items() if gpu not in self.host.gpus]
        return proof.conclude(given, others, self._spec.gpus)

    def review(self, verdict: Verdict) -> Verdict:
        """A failure is the image's only if CUDA still works without it."""
        if verdict.verdict == "failed" and verdict.cause in _MAYBE_THE_HOST:
            with driver.trial(self._env) as trial:
                if trial.cause:
                    reason = f"{verdict.reason} But by then {trial.reason}"
                    return replace(inconclusive(trial.cause, reason), lines=verdict.lines)
        return verdict

    def describe(self) -> list[dict[str, Any]]:
        unknown = proof.Use()
        return [{**g.to_json(), "proof": self._uses.get(g, unknown).proof} for g in self.host.gpus]

    @property
    def unenforced(self) -> list[str]:
        return ["gpu-work"] if any(gpu["proof"] in proof.WEAK for gpu in self.describe()) else []
