import functools
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from knowngood.results import known_good
from knowngood.results.known_good import Failure, Image, KnownGood, Pass, Revoked
from knowngood.system.errors import HostError, InputError

AT = "2026-01-01T00:00:00Z"
IMAGE = Image(
    cell="dynet-cuda11.1-sm86",
    framework="dynet",
    cuda="11.1",
    gpu="sm86",
    archs=("sm_86",),
    digest="sha256:aa",
    reference="lab/ocrfix@sha256:aa",
    passed=(Pass("sm86", "NVIDIA A40", "535.104.05", AT),),
    failed=(Failure("sm86", "455.23", "hang", AT),),
)
PUBLISHED = KnownGood(AT, "ocrfix", (IMAGE,), (Revoked("sha256:bb", "wrong data"),))


def test_it_comes_back_from_a_file_or_its_folder(tmp_path):
    (tmp_path / "known-good.json").write_text(known_good.dumps(PUBLISHED), encoding="utf-16")
    assert known_good.load(tmp_path / "known-good.json") == known_good.load(tmp_path) == PUBLISHED


def test_added_keys_are_ignored():
    assert known_good.loads(json.dumps({**PUBLISHED.to_json(), "later": 1})) == PUBLISHED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html>", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a known-good.json"),
        ('{"version": 2}', "version 2 is newer"),
        ('{"version": 1, "generated": "", "name": "", "images": [{"cell": 1}]}', "images.0.cell"),
    ],
    ids=lambda value: value[:12],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        known_good.loads(text)


def test_from_an_address(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "known-good.json").write_text(known_good.dumps(PUBLISHED))
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://me:secret@127.0.0.1:{server.server_port}"
        assert known_good.load(f"{address}/known-good.json") == PUBLISHED
        with pytest.raises(InputError, match="404") as absent:
            known_good.load(f"{address}/other.json")
        monkeypatch.setattr(known_good, "SIZE_LIMIT", 10)
        with pytest.raises(InputError, match="larger than the limit"):
            known_good.load(f"{address}/known-good.json")
        server.shutdown()
    with pytest.raises(HostError, match="Cannot fetch") as down:
        known_good.load(f"{address}/known-good.json")
    assert "secret" not in f"{absent.value} {down.value}"
