"""The program that builds on an engine. The Docker SDK has no BuildKit."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from knowngood.images import bootstrap
from knowngood.system.engine import programs
from knowngood.system.engine.client import Engine
from knowngood.system.errors import HostError

_BUILDX_VERSION = (0, 10)  # The first with --provenance.
_COMMON = (
    "--platform=linux/amd64",
    # A private engine has no bridge, and a proxy or mirror may listen on the host's loopback.
    "--network=host",
    f"--build-arg=SOURCE_DATE_EPOCH={bootstrap.EPOCH}",
)


@dataclass(frozen=True)
class Frontend:
    command: tuple[str, ...]
    """A build command that lacks only its secrets, output and context."""
    env: Mapping[str, str]
    exports_layouts: bool = False


def find_frontend(engine: Engine) -> Frontend:
    env = {**os.environ, "DOCKER_BUILDKIT": "1", "NO_COLOR": "1", "BUILDX_GIT_INFO": "0"}
    for name in ("DOCKER_HOST", "DOCKER_CONTEXT", "BUILDX_BUILDER"):
        env.pop(name, None)
    if engine.is_podman:
        if not shutil.which("podman"):
            raise HostError("Building on Podman needs the `podman` command. Install it.")
        podman = ("podman", "--url", engine.host, "build", "--layers", "--force-rm")
        return Frontend((*podman, "--format=docker", *_COMMON), env)
    env.update(
        {"DOCKER_CONTEXT": engine.context} if engine.context else {"DOCKER_HOST": engine.host}
    )
    for buildx in (("docker", "buildx"), (str(programs.find("docker-buildx") or "docker-buildx"),)):
        if (version := _version(*buildx, "version")) >= _BUILDX_VERSION:
            # The engine's own builder: another would not see the engine's base images.
            builder = f"--builder={engine.context or 'default'}"
            command = (*buildx, "build", builder, "--provenance=false", "--progress=plain")
            layouts = engine.has_containerd_store and version >= (0, 13)
            return Frontend((*command, *_COMMON), env, layouts)
    if (18, 9) <= _version("docker", "--version") < (23, 0):  # These have BuildKit built in.
        return Frontend(("docker", "build", "--progress=plain", *_COMMON), env)
    raise HostError(
        "Building needs the `docker` command with its buildx plugin. Install the package "
        "docker-buildx (docker-buildx-plugin from Docker's own repository). On Debian, "
        f"`{programs.START}` unpacks a private copy, without root."
    )


def _version(*command: str) -> tuple[int, int]:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError:
        return (0, 0)
    found = re.search(r"(\d+)\.(\d+)\.\d", done.stdout) if done.returncode == 0 else None
    return (int(found[1]), int(found[2])) if found else (0, 0)
