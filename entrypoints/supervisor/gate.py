"""The gate: check the host, prepare, train, verify, and send one report."""

import errno
import os
import shutil
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from knowngood.gate.protocol import EXIT_CODES, FORMAT, LOGIC, Spec, spec_digest
from supervisor import user, workspace
from supervisor.events import Events, shorten
from supervisor.goal import Goal
from supervisor.settings import Image, Workload
from supervisor.verdict import Ending, Run, Step, Verdict, inconclusive, judge, judge_training
from supervisor.watchdog import Signals, Watchdog

if TYPE_CHECKING:
    from supervisor.gpu.gate import GpuGate


def run(spec: Spec, as_given: str, image: Image, workload: Workload) -> int:
    events = Events(sys.stdout, unbounded=spec.exploring)
    gate = _Gate(spec, image, workload, events)
    try:
        verdict = gate.decide()
    except OSError as error:  # ours, not the workload's: a full or read-only /tmp, no more forks
        cause = "disk-full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "runner-error"
        verdict = inconclusive(cause, f"The supervisor could not go on: {error}.")
    except Exception as error:
        events.log(traceback.format_exc().splitlines())
        verdict = inconclusive("runner-error", f"The supervisor has a bug: {error!r}.")
    events.report(**gate.report(verdict), spec=spec_digest(as_given))
    return EXIT_CODES[verdict.verdict]


class _Gate:
    def __init__(self, spec: Spec, image: Image, workload: Workload, events: Events) -> None:
        self._spec, self._image, self._workload, self._events = spec, image, workload, events
        self._started = time.monotonic()
        self._signals = Signals()  # from the start, so that even an early stop gets a report
        self._run = Run()
        self._gpus: GpuGate | None = None
        self._watchdog: Watchdog | None = None
        self._epoch_seconds: float | None = None

    def decide(self) -> Verdict:
        user.settle(self._workload)
        self._env = workspace.environment(os.environ, self._workload, self._spec.device)
        objection = self._choose_gpus() if self._spec.device == "gpu" else None
        host = self._gpus.host if self._gpus else None
        gpus = [gpu.to_json() for gpu in host.gpus] if host else []
        self._events.send("host", driver=host and host.driver, gpus=gpus)
        if missing := [path for path in self._spec.data if not os.path.exists(path)]:
            objection = inconclusive("runner-error", f"No data is mounted at {missing[0]}.")
        if objection:
            return objection
        scratch = tempfile.mkdtemp(prefix="knowngood-")
        try:
            self._watchdog = Watchdog(
                self._spec, self._events, self._signals, scratch, self._started
            )
            self._run_steps(self._watchdog, scratch)
        finally:
            if self._watchdog:
                self._watchdog.tree.kill()
            shutil.rmtree(scratch, ignore_errors=True)
        verdict = judge(self._spec, self._run)
        return self._gpus.review(verdict) if self._gpus else verdict

    def _choose_gpus(self) -> Verdict | None:
        from supervisor.gpu.gate import GpuGate  # slow to import, and the CPU needs none of it

        self._gpus = GpuGate(self._spec, self._image)
        return self._gpus.prepare(self._env)

    def _run_steps(self, watchdog: Watchdog, scratch: str) -> None:
        spec, env, folder = self._spec, self._env, self._workload.folder
        is_foreign = spec.workload is not None  # it runs as `docker run` would have it, or fails
        if not (spec.in_place and (is_foreign or os.access(folder, os.W_OK))):
            folder = workspace.copy(self._workload, scratch)
        keeps_home = "HOME" in self._workload.env or (spec.in_place and workspace.has_home(env))
        if not keeps_home:  # so that no cache carries over between attempts
            env["HOME"] = tempfile.mkdtemp(prefix="home-", dir=scratch)
        for command in self._workload.prepare:
            if not self._add(watchdog.run("prepare", command, folder, env)).clean:
                return
        self._train(watchdog, folder)
        if spec.verify and judge_training(spec, self._run) is None:
            self._add(watchdog.run("verify", spec.verify, folder, env))

    def _train(self, watchdog: Watchdog, folder: str) -> None:
        if self._gpus:
            self._gpus.start()
        goal = Goal(self._spec, folder, self._gpus)
        command = self._workload.command_for(self._spec.device)
        self._add(watchdog.run("command", command, folder, self._env, goal))
        goal.update()
        self._epoch_seconds = goal.epoch_seconds
        self._run = replace(
            self._run,
            training=goal.progress.training(),
            output_problems=goal.written.problems,
            gpu=self._gpus.finish() if self._gpus else None,
        )

    def _add(self, step: Step) -> Step:
        self._run = replace(self._run, steps=(*self._run.steps, step))
        return step

    def report(self, verdict: Verdict) -> dict[str, Any]:
        run, watchdog = self._run, self._watchdog
        gpus = self._gpus
        bad_loss = [] if run.training.bad_loss_line is None else [None]
        epoch = self._epoch_seconds
        return {
            "version": FORMAT,
            "logic": LOGIC,
            "verdict": verdict.verdict,
            "cause": verdict.cause,
            "reason": verdict.reason,
            "lines": [shorten(line) for line in verdict.lines],
            "device": self._spec.device,
            "driver": gpus.host.driver if gpus else None,
            "gpus": gpus.describe() if gpus else [],
            "losses": [*run.training.losses, *bad_loss][-200:],
            "seconds": {
                "total": round(time.monotonic() - self._started, 3),
                "epoch": None if epoch is None else round(epoch, 3),
            },
            "peak_memory": watchdog.memory.peak if watchdog else 0,
            "stack": run.steps[-1].stack if run.steps else None,
            "versions": self._image.versions,
            "unenforced": (_unenforced(watchdog) if watchdog else [])
            + (gpus.unenforced if gpus else []),
            "unmatched": verdict.unmatched,
            "stopped": any(step.ending is Ending.STOPPED for step in run.steps),
            "inputs": self._image.inputs,
        }


def _unenforced(watchdog: Watchdog) -> list[str]:
    held = {
        "kernel-memory-limit": watchdog.memory.has_kernel_limit(),
        "orphan-adoption": watchdog.tree.adopts,
        "process-tracing": watchdog.tree.tracer.works,
    }
    return [name for name, enforced in held.items() if not enforced]
