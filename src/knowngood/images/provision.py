"""Getting a fresh machine ready to build."""

import os
import shutil

from knowngood.images import bootstrap
from knowngood.images.build.frontend import find_frontend
from knowngood.system import console
from knowngood.system.engine import apt, daemon, programs
from knowngood.system.engine.client import Engine
from knowngood.system.engine.discovery import NoEngineError, connect
from knowngood.system.errors import HostError


def provision(stop_command: str) -> Engine:
    """The user's engine, or else a private one; and the tools that builds on it need."""
    try:
        engine = connect()
    except NoEngineError:
        if os.geteuid() != 0:
            raise
        engine = _start_private(stop_command)
    if not shutil.which("mmdebstrap"):
        apt.install(*bootstrap.packages())
    try:
        find_frontend(engine)
    except HostError:
        if engine.is_podman or not shutil.which("apt-get"):
            raise
        programs.install()
    return engine


def _start_private(stop_command: str) -> Engine:
    private = daemon.private()
    console.say(f"No container engine is running: starting a private one in {private.folder}.")
    private.start()
    console.say(f"It stays up afterwards. `{stop_command}` stops it and keeps its images.")
    return connect(private.host)
