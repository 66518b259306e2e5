import hashlib
import itertools
import json
import socketserver
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from knowngood.system.engine import NoEngineError, connect, discovery
from knowngood.system.engine.faults import drain
from knowngood.system.errors import HostError

IMAGES = b'[{"Id": "sha256:1", "RepoTags": ["docker.io/library/x:a", "x-candidate:b"]}]'


class Stub(BaseHTTPRequestHandler):
    listings = itertools.cycle(
        [b'404 Gone\r\n\r\n{"message": "not found"}', b"200 OK\r\n\r\n" + IMAGES]
    )

    def do_GET(self):
        if "/images/json" in self.path:
            self.wfile.write(b"HTTP/1.0 " + next(self.listings))
            return
        self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"ApiVersion": "1.41", "Version": "20.10.0"}')


@pytest.fixture
def sockets(monkeypatch):
    """A machine whose only sockets are `dead`, which is stale, and `live`."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        for variable in ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
            monkeypatch.delenv(variable, raising=False)
        (folder / "config.json").write_text("{}")
        monkeypatch.setenv("DOCKER_CONFIG", name)
        monkeypatch.setattr(discovery, "DOCKER_SOCKET", folder / "absent")
        monkeypatch.setattr(discovery, "usual_sockets", lambda: [folder / "dead", folder / "live"])
        socketserver.UnixStreamServer(str(folder / "dead"), Stub).server_close()
        with socketserver.UnixStreamServer(str(folder / "live"), Stub) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            yield folder
            server.shutdown()


def test_a_stale_socket_is_passed_over_and_the_printed_command_names_the_host(sockets):
    assert connect().docker_command.endswith(f"docker -H unix://{sockets}/live")


def test_a_listing_that_a_removal_broke_is_asked_for_again(sockets):
    assert connect().tags("x") == {"a": "sha256:1"}


def test_a_named_engine_is_never_swapped_for_another(sockets, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{sockets}/dead")
    with pytest.raises(HostError, match=r"dead: Connection refused") as caught:
        connect()
    assert not isinstance(caught.value, NoEngineError)


@pytest.mark.parametrize("host", ["nonsense://x", "tcp://127.0.0.1:port"])
def test_a_malformed_address(sockets, host):
    with pytest.raises(HostError, match=host):
        connect(host)


def test_the_docker_context_is_followed(sockets, monkeypatch):
    meta = sockets / "contexts/meta" / hashlib.sha256(b"lab").hexdigest()
    meta.mkdir(parents=True)
    endpoints = {"docker": {"Host": f"unix://{sockets}/live"}}
    (meta / "meta.json").write_text(
        json.dumps({"Name": "lab", "Metadata": {}, "Endpoints": endpoints})
    )
    (sockets / "config.json").write_text('{"currentContext": "lab"}')
    found = connect()
    assert (found.context, found.docker_command.endswith("docker")) == ("lab", True)
    monkeypatch.setenv("DOCKER_CONTEXT", "gone")
    with pytest.raises(HostError, match='no Docker context "gone"'):
        connect()


def test_a_user_without_root_is_told_what_to_install(sockets, monkeypatch):
    (sockets / "live").unlink()
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(NoEngineError, match=r"sudo apt-get install docker\.io"):
        connect()


def test_an_error_inside_a_stream_is_raised_without_its_password():
    with pytest.raises(HostError, match=r"^Cannot push x: denied by https://\*\*\*@r/$"):
        drain(
            [{"status": "ok"}, {"errorDetail": {"message": "denied by https://u:p@r/"}}], "push x"
        )


def test_importing_does_not_import_the_sdk():
    script = "import sys, knowngood.images.build; sys.exit('docker' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
