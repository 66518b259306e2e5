import os
import tarfile
from pathlib import Path

import pytest

from knowngood.images import bootstrap
from knowngood.system.engine import apt, daemon, owner
from knowngood.system.errors import HostError, InputError


def test_debians_mirrors_are_told_from_other_sources(tmp_path):
    (tmp_path / "list").write_text("https://security.invalid/s\tpriority:1\n")
    targets = (
        "Vendor|https://vendor.invalid/\nDebian|cdrom://disc/\nDebian|http://main.invalid/d/\n"
        f"Debian-Security|mirror+file:{tmp_path}/list/\n"
    )
    assert apt.parse_mirrors(targets).sources("trixie") == [
        "deb http://main.invalid/d trixie main",
        "deb http://main.invalid/d trixie-updates main",
        "deb https://security.invalid/s trixie-security main",
    ]
    assert apt.parse_mirrors("Ubuntu|http://other.invalid/\n") is None


def test_without_root_the_install_command_is_given(monkeypatch, tmp_path):
    monkeypatch.setenv("KNOWNGOOD_HOME", str(tmp_path))
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(HostError, match=r"sudo apt-get install --no-install-recommends not-there$"):
        apt.install("dpkg", "not-there")


def test_with_no_mirror_of_the_hosts_mmdebstraps_default_is_used(monkeypatch, tmp_path):
    (tmp_path / "mmdebstrap").write_text(
        "#!/bin/sh\necho 'deb [signed-by=/k] http://default.invalid/d trixie main' >&2; exit 1\n"
    )
    (tmp_path / "mmdebstrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(apt, "install", lambda *packages: None)
    assert apt._main_mirror() == "http://default.invalid/d"


def test_a_packed_base_has_no_time_in_it(tmp_path, monkeypatch):
    (tmp_path / "root.tar").write_bytes(bytes(1024))
    contents = []
    for now in (1e9, 2e9):
        monkeypatch.setattr("time.time", lambda now=now: now)
        bootstrap.pack(tmp_path / "root.tar", "x:1", tmp_path / "image.tar")
        with tarfile.open(tmp_path / "image.tar") as image:
            contents.append([image.extractfile(member).read() for member in image])
    assert contents[0] == contents[1]


def test_an_unknown_suite_is_refused():
    with pytest.raises(InputError, match="bookworm"):
        bootstrap.reference("--help")


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        ({}, False),
        ({owner.PROCESS: f"{os.getpid()}:1"}, True),
        ({owner.BOOT: "earlier"}, True),
        ({owner.BOOT: "earlier", owner.MACHINE: "another"}, False),
        ({owner.PROCESS: "nonsense"}, False),
    ],
)
def test_an_owner_is_gone_only_when_that_is_certain(change, gone):
    assert owner.owner_is_gone(owner.owner_labels() | change) is gone


@pytest.mark.parametrize(("interface", "bridge"), [("eth0", "none"), ("docker0", None)])
def test_another_engines_bridge_is_not_deleted(monkeypatch, interface, bridge):
    monkeypatch.setattr("socket.if_nameindex", lambda: [(2, interface)])
    assert daemon.Daemon(Path("/x")).settings().get("bridge") == bridge


def test_a_stale_pid_is_never_signalled(tmp_path, monkeypatch):
    monkeypatch.setattr(daemon.Daemon, "runtime", tmp_path)
    (tmp_path / "started").write_text(f"{os.getpid()} 1")
    assert daemon.Daemon(tmp_path).stop() is False


def test_a_network_home_is_refused_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWNGOOD_HOME", str(tmp_path))
    monkeypatch.setattr("os.geteuid", lambda: 0)
    monkeypatch.setattr(daemon, "_mounts", lambda: [(Path("/"), "ext4"), (tmp_path, "nfs4")])
    with pytest.raises(HostError, match=r"on nfs4\. Set KNOWNGOOD_HOME"):
        daemon.private().start()
