"""Fixtures for tests that need an engine or a registry. Without one they fail; none skips."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from knowngood.images import bootstrap
from knowngood.system.engine import connect, daemon
from tests.support import engines, tools
from tests.support import registry as registries


def pytest_configure(config):
    """The first worker that needs the engine starts it; the controlling process stops it."""
    # A cancelled CI job must stop its engines just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A background job starts with SIGINT ignored, and so would the programs that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not hasattr(config, "workerinput"):
        folder = engines.scratch_folder()
        os.environ[engines.FOLDER_VARIABLE] = str(folder)
        config.add_cleanup(daemon.Daemon(folder).destroy)


def _find_engine():
    if os.environ.get("DOCKER_HOST") or os.geteuid() != 0:
        return connect()
    own = daemon.Daemon(Path(os.environ[engines.FOLDER_VARIABLE]))
    own.start()
    return connect(own.host)


@pytest.fixture(scope="session")
def engine():
    """A connected Engine. Subprocesses reach it too, with a `docker` that has buildx."""
    found = _find_engine()
    if not shutil.which("mmdebstrap"):
        tools.apt(*bootstrap.packages())
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        client = engines.client_folder(Path(name))
        patch.setenv("DOCKER_HOST", found.host)
        patch.setenv("DOCKER_CONFIG", str(client))
        patch.setenv("PATH", str(client / "bin"), prepend=os.pathsep)
        patch.setenv("KNOWNGOOD_BOOTSTRAP_BASE", "1")
        yield found
    found.api.close()


@pytest.fixture(scope="session")
def base_image(engine):
    """The reference of a slim Debian 12 in `engine`."""
    return bootstrap.ensure(engine, "bookworm")


@pytest.fixture(scope="session")
def registry():
    """The address of an open registry: `127.0.0.1:PORT`."""
    with registries.serve() as running:
        yield running.address
