"""Publishing through the habits of hosted registries, in front of a real one."""

import json
import os
import ssl
import subprocess
from dataclasses import replace

import pytest

from knowngood.system.errors import HostError
from knowngood.system.registry.manifests import Manifest, Placeholder, digest_of
from knowngood.system.registry.repository import Repository
from tests.support.labs import PlannedLab
from tests.support.results import Checkout
from tests.support.services import SERVICES, USER, Habits, refusal

CPU = {"framework": "python", "gpu": "cpu"}


def clones(folder):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in ("init -q a", "-C a commit -q --allow-empty -m first", "clone -q a b"):
        subprocess.run(["git", *who, *command.split()], cwd=folder, check=True)
    return folder / "a", folder / "b"


def release(lab):
    digest = lab.build("python-cpu").digest
    lab.train("python-cpu")
    said = lab.run("publish")
    assert said.code == 0, said.err
    return digest


@pytest.mark.parametrize("name", SERVICES)
def test_publishing_withdrawing_and_a_second_checkout(name, hosted, tmp_path):
    home = hosted(SERVICES[name]).home
    lab, other = (Checkout(each, CPU, serve=True, registry=home) for each in clones(tmp_path))
    assert other.run("pin").code == 1  # nothing is there yet, which is no fault of the registry
    first = release(lab)
    lab.edit()
    second = release(lab)
    assert lab.published.image("cpu") == second
    assert second in other.run("pin").out

    for digest, left in ((second, first), (first, None)):
        said = other.run("withdraw", digest, "--reason=It leaks.")
        assert said.code == 0, said.err
        assert lab.published.image("cpu") == lab.published.image("python-cpu") == left
        assert lab.published.image(f"python-cpu-{digest[7:19]}") == digest
    assert lab.run("publish", "--json").json["cells"][0]["cause"] == "withdrawn"

    lab.edit()
    assert release(lab) == lab.published.image("cpu")


def test_a_real_image_goes_through_the_worst_of_them(engine, base_image, hosted, tmp_path):
    client = os.environ["DOCKER_CONFIG"]
    service = hosted(replace(SERVICES["quay"], deletes=(), mounts=False))
    os.symlink(f"{client}/cli-plugins", tmp_path / "docker/cli-plugins")
    lab = PlannedLab(tmp_path / "lab").plan(registry=service.home)
    try:
        digest = lab.run("run").cell["digest"]
        assert Repository(lab.repository).image("cpu") == digest
        lab.run("withdraw", "cpu", "--reason=It leaks.")
        command = ["docker", "run", "--rm", "--network=none", "--pull=always"]
        ran = subprocess.run([*command, f"{lab.repository}:cpu"], capture_output=True, text=True)
        assert ran.returncode
        assert "this-tag-was-removed-by-knowngood" in ran.stderr
    finally:
        lab.forget(engine)


def test_a_spent_quota_is_reported_and_not_waited_for(hosted):
    service = hosted(SERVICES["hub"])
    service.before = lambda *_: refusal(429, "TOOMANYREQUESTS", **{"Retry-After": "21600"})
    with pytest.raises(HostError, match=r"429.*after 21600 seconds"):
        Repository(f"{service.home}/lab").tags()
    assert len(service.requests) == 1


def test_a_manifest_that_was_met_costs_no_second_pull(hosted):
    service = hosted(SERVICES["hub"])
    repository, placeholder = Repository(f"{service.home}/lab"), Placeholder("a")
    repository.put_placeholder(placeholder)
    assert repository.manifest("a") == placeholder.manifest
    assert service.pulls == 0
    assert (
        Repository(f"{service.home}/other").as_owner().manifest(placeholder.manifest.digest) is None
    )


def test_a_refusal_keeps_the_registrys_detail(hosted):
    repository = Repository(f"{hosted(SERVICES['gitlab']).home}/lab")
    odd = Placeholder("a").manifest
    odd = Manifest(odd.content.replace(b"oci.image.config", b"odd"), odd.media_type)
    with pytest.raises(HostError, match=r"unknown media type: application/vnd\.odd"):
        repository.put_manifest("a", odd)


def test_a_denied_repository_is_never_taken_for_an_empty_one(hosted):
    service = hosted(SERVICES["quay"])
    with pytest.raises(HostError, match="docker login"):
        Repository(f"{service.home}/theirs").tags()
    assert not service.created
    service.password = "changed"
    with pytest.raises(HostError, match="docker login"):
        Repository(f"{service.home}/lab").as_owner().tags()


def test_a_repository_that_must_exist_is_named(hosted):
    service = hosted(SERVICES["ecr"])
    with pytest.raises(HostError, match=f"Create the repository {service.space}/new"):
        Repository(f"{service.home}/new").put_blob(digest_of(b""), b"")


def test_a_helper_is_asked_again_when_its_password_expires(hosted, tmp_path, monkeypatch):
    service = hosted(SERVICES["ecr"])
    helper = tmp_path / "docker-credential-test"
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    helpers = {"credHelpers": {service.address: "test"}}
    (tmp_path / "docker/config.json").write_text(json.dumps(helpers))
    for service.password in ("morning", "evening"):
        answer = json.dumps({"Username": USER, "Secret": service.password})
        helper.write_text(f"#!/bin/sh\ncat >/dev/null; echo '{answer}'\n")
        helper.chmod(0o755)
        assert Repository(f"{service.home}/lab").tags() == []


@pytest.mark.parametrize("variable", ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "REGISTRY_AUTH_FILE"])
def test_podmans_login_counts(variable, hosted, tmp_path, monkeypatch):
    service, path = hosted(Habits()), tmp_path / "containers/auth.json"
    (tmp_path / "docker/config.json").write_text("{}")
    service.login(path)
    path.write_text(path.read_text().replace(service.address, service.home))  # for one namespace
    monkeypatch.setenv(variable, str(path if variable.endswith("FILE") else tmp_path))
    assert Repository(f"{service.home}/lab").tags() == []
    with pytest.raises(HostError, match="docker login"):
        Repository(f"{service.home}-other/lab").tags()


def certificate(folder, name):
    key, crt = folder / f"{name}.key", folder / f"{name}.crt"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-addext",
    ]
    command += ["subjectAltName=IP:127.0.0.1", "-subj", f"/CN={name}", "-keyout", key, "-out", crt]
    subprocess.run(command, check=True, capture_output=True)
    return crt, key


@pytest.mark.parametrize("where", ["docker", "containers", "system", "nowhere"])
def test_it_trusts_what_the_engine_trusts_on_every_host(where, hosted, tmp_path, monkeypatch):
    ours, key = certificate(tmp_path, "ours")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(ours, key)
    service = hosted(Habits(), tls)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    folder = tmp_path / ("docker" if where == "system" else where) / "certs.d" / service.address
    folder.mkdir(parents=True)
    for name in ("a", "z"):
        certificate(folder, name)
    if where == "system":
        monkeypatch.setenv("SSL_CERT_FILE", str(ours))
    else:
        ours.rename(folder / "m.crt")
    repository = Repository(f"{service.home}/lab")
    if where == "nowhere":
        with pytest.raises(HostError, match=r"certificate.*certs\.d"):
            repository.tags()
    else:
        repository.put_blob(digest_of(b"blob"), b"blob")
        assert repository.blob(digest_of(b"blob")) == b"blob"  # from the storage host
