"""The text of a Dockerfile. Packages and commands stay in files beside it, never in its lines."""

import re
from collections.abc import Mapping, Sequence

from knowngood.images.lock import Pins
from knowngood.matrix.layers import Step
from knowngood.matrix.layers.stack import (
    COMPILER,
    COMPILERS,
    INSTALLER,
    MOUNTS,
    SM,
    TOOLKIT,
    WORKLOAD_PACKAGES,
)

_NEXT = " \\\n    "
_PLAIN = re.compile(r"[\w.,:/@+-]+", re.ASCII)
_TOOL = "--mount=type=bind,from={0},source=/opt/{0},target=/opt/{0}"
_INSTALL = f"/opt/{INSTALLER}/install"
_NETWORK = (
    "--mount=type=cache,id=knowngood-downloads,target=/downloads",
    "--mount=type=secret,id=ca-bundle --mount=type=secret,id=mirrors --mount=type=secret,id=netrc",
)


def stage(step: Step, pins: Pins | None, compilers: str, *, has_files: bool) -> str:
    origin = step.parent.name if step.parent else f"${{{step.base.arg}}}"
    platform = "" if step.parent else "--platform=linux/amd64 "
    lines = [f"# {step.about or step.name}", f"FROM {platform}{origin} AS {step.name}"]
    locked = [f"--mount=type=bind,source=locked/{step.name},target=/locked"] * step.needs.installs
    if pins and pins.replaces:
        command = f"{step.prefix}/bin/python -B -m pip uninstall --yes -r /locked/replaces.txt"
        lines.append("RUN " + _NEXT.join([*locked, command]))
    if step.needs.installs and step.install:
        tools = [INSTALLER, COMPILER] if compiles(step, pins) else [INSTALLER]
        mounts = [_TOOL.format(name) for name in tools]
        command = f"{_INSTALL} {step.prefix}"
        lines.append("RUN " + _NEXT.join([*mounts, *locked, *_NETWORK, command]))
    if pins and pins.extensions:  # A step of their own, since they differ between GPUs.
        command = f"{_INSTALL} --extensions"
        lines.append("RUN " + _NEXT.join([*locked, *_NETWORK, compilers, command]))
    if step.fragment:
        own = [f"--mount=type=bind,source=layers/{step.name},target=/layer"] * has_files
        text = step.fragment.replace(MOUNTS, _NEXT.join([*own, *locked, *_NETWORK]))
        lines.append(text.replace(COMPILERS, compilers))
    return "\n".join(lines)


def compilers(steps: Sequence[Step]) -> str:
    """What follows RUN's other options, for a command that compiles with the cell's tools."""
    tools = {step.name: step for step in steps}
    words = [_TOOL.format(name) for name in (INSTALLER, COMPILER, TOOLKIT) if name in tools]
    if TOOLKIT in tools and tools[TOOLKIT].fragment:
        source = f"source=/opt/{TOOLKIT}/cuda"
        words.append(f"--mount=type=bind,from={TOOLKIT},{source},target=/usr/local/cuda")
    return _NEXT.join([*words, *[f"KNOWNGOOD_SM={SM}"] * (TOOLKIT in tools)])


def probe(steps: Sequence[Step], top: Step) -> str:
    """Stages whose image holds only what a source package says of itself."""
    given = ["--mount=type=bind,source=question,target=/question", *_NETWORK, compilers(steps)]
    run = "RUN " + _NEXT.join([*given, f"{_INSTALL} --describe /question"])
    return f"FROM {top.name} AS asked\n{run}\n\nFROM scratch\nCOPY --from=asked /answer.json /\n"


def compiles(step: Step, pins: Pins | None) -> bool:
    """Whether one of the workload's packages must be built from source."""
    return bool(step.name == WORKLOAD_PACKAGES and pins and pins.from_source)


def settings(instruction: str, values: Mapping[str, str]) -> str:
    """An ENV or LABEL instruction."""
    pairs = [f"{name}={quote(value)}" for name, value in values.items()]
    return f"{instruction} {_NEXT.join(pairs)}\n"


def quote(text: str) -> str:
    """One word that Docker reads back as this text, with control characters as spaces."""
    if _PLAIN.fullmatch(text):
        return text
    return '"' + re.sub(r'["\\$]', r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f]", " ", text)) + '"'
