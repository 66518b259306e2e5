"""The scripts that run inside builds, tried here against a server of our own."""

import functools
import hashlib
import http.server
import runpy
import threading

import pytest

from knowngood.images.lock import uv
from knowngood.resources import LAYERS
from knowngood.system import mirrors
from tests.support.recipes import write

CONTENT = b"a package"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
versions = runpy.run_path(str(LAYERS / "versions/versions.py"))


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        status = self.server.answers.pop(0)
        self.send_response(200 if status == "short" else status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[:3] if status == "short" else CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.logins, server.url = [], f"http://127.0.0.1:{server.server_port}/a-1-0.conda"
        threading.Thread(target=functools.partial(server.serve_forever, 0.01)).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(LAYERS / "installer")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    import download

    monkeypatch.setattr(download, "CACHE", tmp_path)
    monkeypatch.setattr(download.time, "sleep", lambda _: None)
    return download


def test_a_download_is_retried_and_then_kept(download, mirror):
    mirror.answers = [503, "short", 200]
    assert download.fetch(mirror.url, SHA256).read_bytes() == CONTENT
    assert download.fetch(mirror.url, SHA256).read_bytes() == CONTENT
    assert len(mirror.logins) == 3


@pytest.mark.parametrize(
    ("answers", "sha256", "message"),
    [
        ([404], SHA256, "a-1-0.conda has vanished .* `knowngood lock --upgrade`"),
        ([200], "0" * 64, "is not the file that was locked"),
        ([503] * 4, SHA256, "network error: .* 503"),
    ],
)
def test_a_failed_download_says_why(download, mirror, tmp_path, answers, sha256, message):
    mirror.answers = answers
    with pytest.raises(download.InstallError, match=message):
        download.fetch(mirror.url, sha256)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_mirror_gets_the_netrc_login(download, mirror, tmp_path, monkeypatch):
    write(tmp_path, {"netrc": "machine 127.0.0.1 login a password b"})
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    mirror.answers = [200]
    download.fetch(mirror.url, SHA256)
    assert mirror.logins == ["Basic YTpi"]


@pytest.mark.parametrize(
    ("label", "actual", "agrees"),
    [
        ("11.1", "11.1.74", True),
        ("11.1", "11.10.1", False),
        ("2.5.1", "2.5.1+cu124", True),
        ("2.5.1", "2.5.1.post303", True),
        ("2.5.0", "2.5", True),
        ("12.4", "12.8.90", False),
    ],
)
def test_labels_are_compared_by_whole_parts(label, actual, agrees):
    assert versions["agrees"](label, actual) == agrees


def test_the_runtime_inside_an_old_torch_wheel_is_found(tmp_path):
    write(tmp_path, {"opt/env/lib/python3.9/site-packages/torch/version.py": "cuda = '10.2'"})
    assert versions["cuda_runtimes"](tmp_path) == ["10.2"]


def test_the_runtime_is_read_from_the_real_file(tmp_path):
    write(tmp_path, {"etc/os-release": 'PRETTY_NAME="A"', "opt/env/lib/libcudart.so.11.2.152": ""})
    (tmp_path / "opt/env/lib/libcudart.so.11.0").symlink_to("libcudart.so.11.2.152")
    found = versions["collect"](tmp_path, {}, "11.0")
    assert versions["disagreements"](found, {"cuda_runtime": "11.0"}) == [
        "the image would be labelled cuda runtime 11.0, but holds 11.2.152"
    ]


@pytest.mark.parametrize(
    ("code", "varies"),
    [
        ("def f(a): return a in {None, 'b'}", True),
        ("a in {(1, ...), 2}", True),
        ("a in {'b', 1} or a in (None, 1)", False),
    ],
)
def test_bytecode_that_no_two_builds_would_share_is_noticed(code, varies):
    bytecode = runpy.run_path(str(LAYERS / "installer/bytecode.py"))
    assert bytecode["varies"](compile(code, "a.py", "exec")) == varies


def test_building_tells_uv_all_that_locking_does():
    script = (LAYERS / "installer/pip_packages.py").read_text()
    assert all(f'"{theirs}": "{own}"' in script for theirs, own in uv.UV_NAMES.items())
    assert f'"{mirrors.TORCH_INDEX}"' in script
    assert f'"{mirrors.TORCH_INDEX_SETTING}"' in script
