"""Ordinary use of an image: train, or run a command, passing on signals and the exit code.

Standard input and output belong to the command. What we have to say goes to standard error.
"""

import contextlib
import os
import signal
import sys
import tempfile
import time
from typing import NoReturn

from supervisor import procfs, workspace
from supervisor.keeping import keep_outputs
from supervisor.settings import Image, Workload

_ENDING = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT}
_FORWARDED = _ENDING | {signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH, signal.SIGCONT}
_KEEPING_SECONDS = 60  # a container that is killed loses at most this much
HOST_UNFIT = 3


def say(message: str) -> None:
    print(f"knowngood: {message}", file=sys.stderr, flush=True)


def train(device: str, image: Image, workload: Workload) -> int:
    if not _host_fits(device, image):
        return HOST_UNFIT
    env = _environment(workload, device)
    try:
        os.chdir(_writable_folder(workload))
    except OSError as error:
        say(f"cannot make a folder to train in ({error}); give it one with --tmpfs /tmp:exec.")
        return HOST_UNFIT
    for command in (*workload.prepare, workload.command_for(device)):
        status, interrupted = _run(workspace.shell(command), env)
        status = workspace.shell_status(status, command)
        if status or interrupted:
            break
    if problem := keep_outputs(os.getcwd()):
        say(problem)
    return status or HOST_UNFIT * bool(problem)


def run_command(command: list[str], device: str, image: Image, workload: Workload) -> int:
    """The image's own commands need a host that fits. Any other, such as a shell, is warned."""
    alias = workload.aliases.get(command[0])
    wants_help = not {"-h", "--help"}.isdisjoint(command)
    if not wants_help and not _host_fits(device, image) and alias:
        return HOST_UNFIT
    env = _environment(workload, device)
    if alias:
        command = [*alias, *command[1:]]
    else:
        with contextlib.suppress(OSError):  # the command may well need to write nothing
            if os.path.samefile(".", workload.folder) and os.listdir("."):
                os.chdir(_writable_folder(workload))
    if os.getpid() != 1:  # only the first process of a container needs a stand-in parent
        _become(command, env)
    return _run(command, env)[0]


def _host_fits(device: str, image: Image) -> bool:
    if device == "cpu":
        return True
    from supervisor.gpu import startup

    finding = startup.check_here(image, os.environ)
    if finding:
        say(finding.message if finding.cause else f"warning: {finding.message}")
    return not (finding and finding.cause)


def _environment(workload: Workload, device: str) -> dict[str, str]:
    env = workspace.environment(os.environ, workload, device)
    if device == "gpu":
        from supervisor.gpu import driver

        driver.expose(env)
    if not workspace.has_home(env):
        with contextlib.suppress(OSError):
            env["HOME"] = tempfile.mkdtemp(prefix="knowngood-home-")
    return env


def _writable_folder(workload: Workload) -> str:
    if os.access(workload.folder, os.W_OK):
        return workload.folder
    folder = workspace.copy(workload, tempfile.mkdtemp(prefix="knowngood-"))
    say(f"{workload.folder} is read-only here, so this runs in a copy, {folder}.")
    return folder


def _become(command: list[str], env: dict[str, str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec would too
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, {**env, "PWD": os.getcwd()})
    except (OSError, ValueError) as error:
        say(f'cannot run "{command[0]}": {getattr(error, "strerror", error)}.')
        os._exit(127 if isinstance(error, FileNotFoundError) else 126)


def _run(command: list[str], env: dict[str, str]) -> tuple[int, bool]:
    """Run a command as an init process would. Returns its status, and whether it was told to end.

    The command gets a process group of its own, so that a signal reaches the trainer behind a
    shell script, and reaches it once.
    """
    awaited = _FORWARDED | {signal.SIGCHLD}
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited | {signal.SIGTTOU})
    foreground = _in_foreground()
    child = os.fork()
    if child == 0:
        os.setpgid(0, 0)
        if foreground:
            os.tcsetpgrp(0, os.getpid())
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        _become(command, env)
    with contextlib.suppress(OSError):  # whichever of us comes first makes the group
        os.setpgid(child, child)
    status, interrupted = None, False
    while status is None:
        received = signal.sigtimedwait(awaited, _KEEPING_SECONDS)
        if received is None:
            keep_outputs(os.getcwd())
        elif (number := received.si_signo) == signal.SIGCHLD:
            status = procfs.reap().get(child)
            if foreground and status is None:
                _follow_suspension(child)
        else:
            interrupted |= number in _ENDING
            procfs.send(-child, number)
    while interrupted and any(process.group == child for process in procfs.living()):
        procfs.reap()  # the shell went first; the trainer may still be saving a checkpoint
        time.sleep(0.05)
    if foreground:
        with contextlib.suppress(OSError):
            os.tcsetpgrp(0, os.getpgrp())
    return (128 - status if status < 0 else status), interrupted


def _follow_suspension(child: int) -> None:
    """On Ctrl-Z, stop too, so that the user's shell gets the terminal back until `fg`."""
    with contextlib.suppress(OSError):
        if os.waitid(os.P_PID, child, os.WSTOPPED | os.WNOHANG):
            os.tcsetpgrp(0, os.getpgrp())
            os.killpg(0, signal.SIGTSTP)
            if _in_foreground():
                os.tcsetpgrp(0, child)
            os.killpg(child, signal.SIGCONT)


def _in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
