"""The image's command line."""

import os
import signal

from knowngood.gate.protocol import Spec
from supervisor import passthrough, user, workspace
from supervisor.settings import Image, SettingsError, Workload

USAGE = """\
usage: IMAGE [--cpu]               train
       IMAGE [--cpu] COMMAND...    run another command{aliases}
       IMAGE --gate SPEC           train one epoch and judge it, as `knowngood test` does

A CUDA image uses the CPU only with --cpu or KNOWNGOOD_DEVICE=cpu."""


def main(arguments: list[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGINT):  # a container's first process would ignore them
        signal.signal(number, lambda received, _: os._exit(128 + received))
    try:
        if arguments[:1] in (["--gate"], ["--unpack"], ["--install"]):
            return _for_a_runner(*arguments)
        return _dispatch(arguments, Image.load(os.environ), Workload.load(os.environ))
    except SettingsError as error:
        passthrough.say(str(error))
        return 2


def _for_a_runner(option: str, *values: str) -> int:
    if option == "--install" and len(values) == 1:  # in an init container
        workspace.install(values[0])
        return 0
    if len(values) != 1 + (option == "--unpack"):
        raise SettingsError("--gate takes one argument, the gate's settings.")
    try:
        spec = Spec.decode(values[0])
    except ValueError as error:
        raise SettingsError(f"--gate: cannot use these settings: {error}.") from error
    workload = Workload.load(os.environ, spec.workload)
    if option == "--unpack":  # for a runner whose images are read-only
        workspace.unpack(workload, spec.data, values[1])
        return 0
    from supervisor import gate

    return gate.run(spec, values[0], Image.load({**os.environ, **(spec.image or {})}), workload)


def _dispatch(arguments: list[str], image: Image, workload: Workload) -> int:
    first = arguments[0] if arguments else ""
    if first in ("-h", "--help"):
        aliases = ", or one of: " + ", ".join(workload.aliases) if workload.aliases else ""
        print(USAGE.format(aliases=aliases))
        return 0
    command = arguments[1:] if first == "--cpu" else arguments
    if command[:1] == ["--"]:
        command = command[1:]
    elif command and command[0].startswith("-"):
        raise SettingsError(
            f'unknown option "{command[0]}". Options for the engine go before the image\'s name; '
            "--help lists the image's own."
        )
    device = "cpu" if first == "--cpu" else _device(image)
    try:
        user.settle(workload)
    except OSError as error:
        passthrough.say(f"cannot lay out the data and the working folder: {error}.")
        return passthrough.HOST_UNFIT
    if command:
        return passthrough.run_command(command, device, image, workload)
    return passthrough.train(device, image, workload)


def _device(image: Image) -> str:
    default = "cpu" if image.gpu == "cpu" else "gpu"
    device = os.environ.get("KNOWNGOOD_DEVICE", "").strip().lower() or default
    if device not in ("cpu", "gpu"):
        raise SettingsError(f'KNOWNGOOD_DEVICE is "{device}"; it must be cpu or gpu.')
    if device == "gpu" and image.gpu == "cpu":
        raise SettingsError("KNOWNGOOD_DEVICE is gpu, but this image is built for the CPU only.")
    return device
