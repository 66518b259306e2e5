"""From what was observed to a verdict. Pure: nothing here looks at the machine."""

import enum
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from knowngood.gate.protocol import Spec
from supervisor.crashes import FAULTS, Crash
from supervisor.errors import Error
from supervisor.progress import Training

LOG_LIMIT = 256 * 1024**2  # bytes of watched log files


class Ending(enum.Enum):
    EXITED = enum.auto()
    STOPPED = enum.auto()  # by us, with the epoch done and the outputs at rest
    ABANDONED = enum.auto()  # by us, after a crash or a bad loss
    HUNG = enum.auto()
    TIMED_OUT = enum.auto()
    OUT_OF_MEMORY = enum.auto()
    FLOODED = enum.auto()
    OUT_OF_DISK = enum.auto()
    INTERRUPTED = enum.auto()


@dataclass(frozen=True)
class Step:
    """How one command ended."""

    role: str  # "prepare", "command" or "verify"
    ending: Ending
    status: int | None = None  # its exit code or minus its signal, if it ended by itself
    crash: Crash | None = None
    tail: tuple[str, ...] = ()
    stack: str | None = None
    left_running: bool = False
    first_error: Error | None = None

    @property
    def clean(self) -> bool:
        ended_well = self.ending is Ending.STOPPED or self.ending is Ending.EXITED
        return ended_well and not self.status and self.crash is None


@dataclass(frozen=True)
class Verdict:
    verdict: str  # "passed", "failed" or "inconclusive"
    cause: str | None
    reason: str
    lines: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    steps: tuple[Step, ...] = ()
    training: Training = field(default_factory=Training)
    output_problems: tuple[str, ...] = ()
    gpu: Verdict | None = None  # of the proof of GPU use


def failed(cause: str, reason: str, lines: Sequence[str] = ()) -> Verdict:
    return Verdict("failed", cause, reason, tuple(lines))


def inconclusive(cause: str, reason: str) -> Verdict:
    return Verdict("inconclusive", cause, reason)


def judge(spec: Spec, run: Run) -> Verdict:
    """A pass needs positive evidence of every criterion; the first that is lacking decides."""
    objection = judge_training(spec, run) or _judge_verification(spec, run)
    if objection:
        return _with_first_error(replace(objection, unmatched=_unmatched(spec, run)), run)
    lines = (run.training.epoch_line or "",)
    if spec.device == "cpu":
        return Verdict("passed", None, "It trained one epoch on the CPU.", lines)
    gpu = run.gpu or inconclusive("gpu-unproven", "The GPU was not observed.")
    return Verdict("passed", None, gpu.reason, lines) if gpu.verdict == "passed" else gpu


def _with_first_error(verdict: Verdict, run: Run) -> Verdict:
    error = run.steps[-1].first_error if run.steps else None
    if verdict.verdict != "failed" or error is None:
        return verdict
    reason = f"{verdict.reason} The first error, in `{error.command}`: {error.lines[-1][:300]}"
    is_last = error.lines[-1] in verdict.lines[-3:]
    return replace(verdict, reason=reason, lines=verdict.lines if is_last else error.lines)


def _unmatched(spec: Spec, run: Run) -> tuple[str, ...]:
    """The patterns that never matched, where nothing else is known to be wrong."""
    *earlier, last = run.steps or (Step("prepare", Ending.INTERRUPTED),)
    ran_on = last.ending is Ending.TIMED_OUT and not last.crash
    is_sound = last.role == "command" and (last.clean or ran_on) and not last.first_error
    if not is_sound or not all(step.clean for step in earlier) or run.training.bad_loss_line:
        return ()
    missing = {"epoch_done": run.training.epoch_line is None}
    missing["loss"] = bool(spec.loss) and not run.training.losses
    return tuple(key for key in missing if missing[key])


def judge_training(spec: Spec, run: Run) -> Verdict | None:
    """What is wrong with the run up to the end of the training command, if anything."""
    training = run.training
    if run.gpu and run.gpu.cause == "gpu-lost":
        return run.gpu
    if training.bad_loss_line is not None:
        return failed("nan-loss", "A reported loss is not finite.", [training.bad_loss_line])
    for step in run.steps:
        if step.role != "verify" and not step.clean:
            return _judge_step(spec, run, step)
    command = next((step for step in run.steps if step.role == "command"), None)
    if command is None:
        return inconclusive("runner-error", "The training command was never started.")
    lacking = _lacking(spec, run)
    if lacking:
        hint = " It left processes in the background; end it with `wait`." * command.left_running
        return failed("no-training", f"The command ended, but {lacking}.{hint}", command.tail)
    if run.gpu and run.gpu.verdict == "failed":
        return run.gpu
    return _judge_losses(training) if spec.loss_falls else None


def _lacking(spec: Spec, run: Run) -> str | None:
    if run.training.epoch_line is None:
        return f"no line matched epoch_done ({spec.epoch_done})"
    if run.output_problems:
        return "its outputs were not written: " + "; ".join(run.output_problems)
    if spec.loss and not run.training.losses:
        return f"no line gave a number for loss ({spec.loss})"
    return None


def _judge_losses(training: Training) -> Verdict | None:
    """Compares the first quarter with the last, since single batches are noisy."""
    losses = training.losses
    if len(losses) < 2:
        return failed("loss-did-not-fall", "Only one loss was reported, so none can have fallen.")
    count = max(1, len(losses) // 4)
    first, last = sum(losses[:count]) / count, sum(losses[-count:]) / count
    if last < first:
        return None
    reason = f"The loss did not fall: it began near {first:.4g} and ended near {last:.4g}."
    return failed("loss-did-not-fall", reason, [training.epoch_line or ""])


def _judge_verification(spec: Spec, run: Run) -> Verdict | None:
    if not spec.verify:
        return None
    step = next((step for step in run.steps if step.role == "verify"), None)
    if step is None:
        return inconclusive("runner-error", "The verify command was never started.")
    if step.clean:
        return None
    verdict = _judge_step(spec, run, step)
    if verdict.cause == "workload-error":
        return failed("bad-outputs", verdict.reason, verdict.lines)
    return verdict


def _judge_step(spec: Spec, run: Run, step: Step) -> Verdict:
    who = {"prepare": "A prepare step", "verify": "The verify command"}.get(step.role, "Training")
    if step.ending is Ending.OUT_OF_MEMORY:
        reason = f"{who} ran out of memory; gate.memory is {spec.memory / 1024**2:,.0f} MiB."
        return failed("host-out-of-memory", reason, step.tail)
    died = _judge_death(who, step)
    if died:
        return died
    if step.ending is Ending.INTERRUPTED:
        return inconclusive("runner-error", "The gate was told to stop before it had a verdict.")
    if step.ending is Ending.OUT_OF_DISK:
        reason = f"{who} was stopped before the disk that holds its working folder filled up."
        return inconclusive("disk-full", reason + " Free some space, or have it write less.")
    if step.ending is Ending.FLOODED:
        reason = f"{who} wrote more than {LOG_LIMIT // 1024**2} MiB to its log files."
        return failed("workload-error", reason, step.tail)
    state = ""
    if step.role == "command":
        state = f" By then {_lacking(spec, run) or 'its outputs had not come to rest'}."
    if step.ending is Ending.HUNG:
        reason = f"{who} printed nothing and did no work for {spec.stall:g} s (gate.stall)."
        return failed("hang", reason + state, step.tail)
    reason = f"{who} was still running after {spec.timeout:g} s (gate.timeout)."
    return failed("timeout", reason + state, step.tail)


def _judge_death(who: str, step: Step) -> Verdict | None:
    status, crash = step.status or 0, step.crash
    lines = step.tail
    if crash and crash.line and crash.line not in lines:
        lines = (crash.line, *lines)
    number = -status if status < 0 else status - 128  # a shell adds 128 to its child's signal
    if not (status < 0 or number in FAULTS or number == signal.SIGKILL):
        number = 0
    if crash and crash.signal and crash.signal != number:
        who, number = f"{who} had a process that", crash.signal
    if number:
        cause = "segfault" if number == signal.SIGSEGV else "crash"
        return failed(cause, f"{who} died of {_signal_name(number)}.", lines)
    if status:
        return failed("workload-error", f"{who} exited with code {status}.", lines)
    if crash and crash.command:
        reason = f"{who} went on after `{crash.command}` exited with code {crash.status}."
        return failed("workload-error", reason, lines)
    if crash:
        reason = f"{who} had a process that died of an uncaught exception."
        return failed("workload-error", reason, lines)
    return None


def _signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"signal {number}"
