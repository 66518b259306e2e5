import secrets
from contextlib import ExitStack

import pytest

from tests.support import registry as registries
from tests.support import services


@pytest.fixture(scope="module")
def backend():
    with registries.serve() as running:
        yield running


@pytest.fixture
def hosted(backend, tmp_path, monkeypatch):
    """Starts a service with these habits, and logs in. Its `.home` is a namespace of its own."""
    with ExitStack() as stack:

        def start(habits, tls=None):
            service = stack.enter_context(services.serve(habits, backend, tls))
            service.space = f"team-{secrets.token_hex(4)}"
            service.home = f"{service.address}/{service.space}"
            if habits.must_exist:
                service.created |= {f"{service.space}/lab", f"{service.space}/lab-candidate"}
            service.login(tmp_path / "docker/config.json")
            monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
            return service

        yield start
