"""Finding the engine that the user means."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from knowngood.system.engine import daemon, programs
from knowngood.system.engine.client import Engine
from knowngood.system.engine.faults import translate_errors
from knowngood.system.errors import HostError

DOCKER_SOCKET = Path("/var/run/docker.sock")
_FIRST_ANSWER_SECONDS = 20
# Creating the first container of a CUDA image unpacks gigabytes before the engine answers.
_ANSWER_SECONDS = 1800


class NoEngineError(HostError):
    """None is running, and the user has named none."""


def connect(host: str | None = None) -> Engine:
    """The engine named here, by DOCKER_HOST or by the Docker context; or the first one running.

    A named engine that does not answer is an error: falling back would publish somewhere else.
    """
    from docker.utils import kwargs_from_env

    if named := host or os.environ.get("DOCKER_HOST"):
        with translate_errors("read DOCKER_CERT_PATH"):
            tls = None if named.startswith("unix://") else kwargs_from_env().get("tls")
        return _open(named, tls=tls, is_default=named == f"unix://{DOCKER_SOCKET}")
    return _from_context() or _first_running()


def usual_sockets() -> list[Path]:
    """Docker, rootless Docker and Podman; then our own engine."""
    user = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")
    return [
        DOCKER_SOCKET,
        user / "docker.sock",
        user / "podman/podman.sock",
        Path("/run/podman/podman.sock"),
        daemon.private().socket,
    ]


def _from_context() -> Engine | None:
    from docker.context import ContextAPI
    from docker.context.config import get_current_context_name

    name = os.environ.get("DOCKER_CONTEXT") or get_current_context_name()
    if name in ("", "default"):
        return None
    with translate_errors(f'read the Docker context "{name}"'):
        context = ContextAPI.get_context(name)
    if context is None or not context.Host:
        raise HostError(f'There is no Docker context "{name}". See `docker context ls`.')
    return _open(context.Host, tls=context.TLSConfig, is_default=True, context=name)


def _first_running() -> Engine:
    problems = []
    for socket in usual_sockets():
        if os.path.exists(socket):
            try:
                return _open(f"unix://{socket}", is_default=socket == DOCKER_SOCKET)
            except HostError as error:
                problems.append(str(error))
    raise NoEngineError("\n".join([*problems, _advice()]))


def _advice() -> str:
    if DOCKER_SOCKET.exists() and not os.access(DOCKER_SOCKET, os.W_OK):
        return 'To use Docker, run `sudo usermod -aG docker "$USER"` and log in again.'
    if os.geteuid() == 0:
        return (
            "No container engine is running. Start Docker or Podman, or set DOCKER_HOST. "
            f"On Debian, `{programs.START}` starts a private one."
        )
    return (
        "No container engine is running. On Debian or Ubuntu, install one and log in again:\n"
        '    sudo apt-get install docker.io mmdebstrap uidmap && sudo usermod -aG docker "$USER"\n'
        "Or set DOCKER_HOST to an engine that you can use."
    )


def _open(host: str, *, is_default: bool, tls: Any = None, context: str | None = None) -> Engine:
    from docker import APIClient

    with translate_errors(f"reach the container engine at {host}"):
        try:
            api = APIClient(host, tls=tls, timeout=_FIRST_ANSWER_SECONDS, use_ssh_client=True)
        except ValueError as error:
            raise HostError(f"{host} is not an engine's address: {error}.") from error
        about = api.version()
    api.timeout = _ANSWER_SECONDS
    is_podman = any("Podman" in part["Name"] for part in about.get("Components") or ())
    return Engine(api, host, about["Version"], is_podman, is_default, context)
