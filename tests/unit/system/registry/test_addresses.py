import pytest

from knowngood.system.registry.addresses import Address


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("debian:12", ("docker.io", "library/debian", "12", None, False)),
        ("lab/train", ("docker.io", "lab/train", None, None, False)),
        ("index.docker.io/lab/train:v1", ("docker.io", "lab/train", "v1", None, False)),
        ("localhost/train", ("localhost", "train", None, None, False)),
        ("http://box:5000/a/b:v1@sha256:00", ("box:5000", "a/b", "v1", "sha256:00", True)),
        ("[::1]:5000/a@sha256:00", ("[::1]:5000", "a", None, "sha256:00", False)),
    ],
)
def test_an_address_is_read_as_docker_reads_it(text, parts):
    address = Address.parse(text)
    assert (address.host, address.path, address.tag, address.digest, address.plain_http) == parts
    assert str(address) == text


def test_a_registry_gives_its_repositories_their_names():
    assert (Address.of_registry(None) / "train").name == "train"
    assert (Address.of_registry("http://box:5000") / "train").name == "box:5000/train"
    assert str(Address.of_registry("http://box:5000/lab") / "train") == "http://box:5000/lab/train"
