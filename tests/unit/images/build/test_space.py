from types import SimpleNamespace

import pytest

from knowngood.images.build import space
from knowngood.system.errors import HostError

SYSTEMS, OWN = "/run/containerd/containerd.sock", "/run/docker/containerd/containerd.sock"


@pytest.mark.parametrize(
    ("address", "has_store", "folder"),
    [(SYSTEMS, True, "containerd"), (OWN, True, "docker"), (SYSTEMS, False, "docker")],
)
def test_the_disk_that_is_checked_holds_the_images(
    address, has_store, folder, tmp_path, monkeypatch
):
    for name in ("containerd", "docker"):
        (tmp_path / name).mkdir()
    (tmp_path / "config.toml").write_text(f'version = 2\nroot = "{tmp_path}/containerd"\n[grpc]\n')
    monkeypatch.setattr(space, "CONTAINERD_SETTINGS", tmp_path / "config.toml")
    monkeypatch.delenv("KNOWNGOOD_IGNORE_FREE_SPACE", raising=False)
    info = {"DockerRootDir": f"{tmp_path}/docker", "Containerd": {"Address": address}}
    engine = SimpleNamespace(info=info, is_local=True, has_containerd_store=has_store)
    with pytest.raises(HostError, match=f"{tmp_path}/{folder} has"):
        space.check(engine, 1 << 60, None)
