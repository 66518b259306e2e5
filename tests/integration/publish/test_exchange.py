"""Evidence in a registry: cheap to read however much there is, and never lost."""

import gzip
import json
import random
import secrets
from dataclasses import replace

import pytest

from knowngood.evidence import bookmarks, exchange
from knowngood.system.errors import HostError
from knowngood.system.registry.manifests import Blob, Manifest, Placeholder
from knowngood.system.registry.repository import Repository
from tests.support.exchanges import Job
from tests.support.services import SERVICES, refusal


@pytest.fixture
def scene(hosted, tmp_path, monkeypatch):
    """Bookmarks and layers turn over after a few uploads, as they would after many."""
    monkeypatch.setattr(exchange, "_BUNDLES_PER_BOOKMARK", 3)
    monkeypatch.setattr(exchange, "_SMALL", 1500)

    def start(name, **habits):
        service = hosted(replace(SERVICES[name], refuses_every=0, **habits))
        service.repository = Repository(f"{service.home}/lab-candidate")
        return service, lambda: Job(tmp_path, service.repository.name)

    return start


def upload_as_released(repository, files):
    """One bundle, under a bare hash, by a machine that knows of no summary."""
    texts = {name: content.decode() for name, content in files.items()}
    packed = gzip.compress(json.dumps({"version": 1, "files": texts}).encode())
    for content in (b"{}", packed):
        repository.put_blob(Blob.of(content).digest, content)
    tag = bookmarks.PREFIX + Blob.of(packed).digest[7:39]
    repository.put_manifest(tag, Manifest.of(Blob.of(b"{}"), [Blob.of(packed)], {}))


@pytest.mark.parametrize("name", ["ghcr", "quay"])
def test_a_fresh_job_costs_the_same_however_long_the_history(name, scene):
    service, job = scene(name, page=25)
    writer, costs = job().pull(), []
    for _ in range(2):
        for _ in range(15):
            service.repository.put_placeholder(Placeholder(f"torch-{secrets.token_hex(4)}"))
            writer.record(secrets.token_hex(500)).push()
        service.requests.clear()
        assert job().pull().files == writer.files
        costs.append(len(service.requests))
    assert costs[1] <= min(costs[0], 6)


@pytest.mark.parametrize("name", ["ghcr", "quay", "ecr"])
def test_uploads_that_overtake_each_other_at_any_request_are_all_kept(name, scene):
    service, job = scene(name, page=10)
    chance, expected = random.Random(name), {}
    waiting = [job().pull().record() for _ in range(20)]

    def overtake(method, path):
        while method == "PUT" and waiting and chance.random() < 0.3:
            upload(waiting.pop())

    def upload(each):
        expected.update(each.push().files)

    service.before = overtake
    while waiting:
        upload(waiting.pop())
        assert job().pull().files == expected
    assert len(expected) == 20


def test_a_slow_upload_is_not_left_behind_a_bookmark(scene):
    service, job = scene("quay")
    slow, busy = job().pull().record(), job().pull()
    for _ in range(8):
        busy.record().push()
    service.before = lambda method, path: (
        method == "PUT" and exchange.SUMMARY in path and refusal(400, "TAG_INVALID")
    )
    slow.push()
    assert job().pull().files == slow.files | busy.files


@pytest.mark.parametrize("name", ["ghcr", "harbor"])
def test_an_earlier_releases_bundles_load_whenever_they_come(name, scene):
    service, job = scene(name)
    early, late = job().record("a log").files, job().record().files
    upload_as_released(service.repository, early)
    busy = job().pull()
    for _ in range(8):
        busy.record().push()
    upload_as_released(service.repository, late)
    assert job().pull().files == early | late | busy.files


def test_the_summary_can_be_lost(scene):
    service, job = scene("gitlab")
    busy = job().pull()
    for _ in range(8):
        busy.record().push()
    lost = service.repository.manifest(exchange.SUMMARY).layers[-1]
    service.before = lambda method, path: lost in path and refusal(404, "BLOB_UNKNOWN")
    assert job().pull().files == busy.files
    service.before = lambda *_: None
    assert service.repository.delete(exchange.SUMMARY)
    job().pull().push()
    service.requests.clear()
    assert job().pull().files == busy.files
    assert service.pulls == 0


def test_a_damaged_copy_does_not_displace_a_sound_one(scene):
    _, job = scene("harbor")
    sound, damaged = job().record(), job()
    (name,) = sound.files
    damaged.store.receive(name, b"{")
    damaged.push()
    sound.push()
    assert job().pull().files == sound.files


def test_a_bundle_that_cannot_be_read_stops_the_reader(scene):
    service, job = scene("harbor")
    service.repository.put_placeholder(Placeholder(bookmarks.PREFIX + "f" * 32))
    with pytest.raises(HostError, match="may hide a failure"):
        job().pull()
