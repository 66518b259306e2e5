"""A one-node cluster, run as the first process of new namespaces: when it ends, all of it does.

    node.py FOLDER CGROUP API_PORT [REGISTRY...]

Nothing of the machine's changes. The kubelet sees a read-only /proc/sys, and the network has only
a loopback device, through which the API server and the registries are relayed.
"""

import ctypes
import hashlib
import io
import json
import os
import socket
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Thread

from tests.support.kubernetes import servers

_CLONE_NEWNET = 0x40000000
_ADDRESS = "203.0.113.1"  # reserved for documentation; a kubelet refuses 127.0.0.1
_SOCKET = "/run/containerd/containerd.sock"
_PAUSE = "localhost/pause:1"
# What a kubelet would otherwise write, for the whole machine.
_EXPECTED = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}
_CONTAINERD = """\
version = 2
root = "{folder}/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "{folder}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
restrict_oom_score_adj = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "{folder}/cni"
conf_dir = "{folder}/networks"
"""


def main(folder, cgroup, port, registries):
    assert os.getpid() == 1, "This must not run outside its own namespaces."
    Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    _own_network(port, registries)
    _own_files()
    _own_cgroup(cgroup)
    for name, flags in servers.storage_and_api(folder, port, 2379, 2380).items():
        servers.start(name, flags, folder)
    _start_containerd(folder)
    _until(lambda: servers.is_ready(folder, port))
    for name, flags in servers.controllers(folder).items():
        servers.start(name, flags, folder)
    _start_kubelet(folder, cgroup)
    for path in ("nodes/node", "namespaces/default/serviceaccounts/default"):
        _until(lambda path=path: servers.answers(folder, port, f"/api/v1/{path}"))
    _until(lambda: not servers.answers(folder, port, "/api/v1/nodes/node")["spec"].get("taints"))
    (folder / "ready").touch()
    while True:
        os.wait()  # the first process inherits every orphan


def _own_network(port, registries):
    """A namespace belongs to a thread, so one that is started first keeps the machine's."""
    outside = ThreadPoolExecutor(1)
    door = outside.submit(socket.create_server, ("127.0.0.1", port)).result()
    assert ctypes.CDLL(None).unshare(_CLONE_NEWNET) == 0
    _run("ip", "link", "set", "lo", "up")
    _run("ip", "address", "add", f"{_ADDRESS}/32", "dev", "lo")
    Thread(target=_relay, args=(door, socket.socket), daemon=True).start()
    for registry in registries:
        door = socket.create_server(("127.0.0.1", int(registry.rpartition(":")[2])))
        arguments = (door, lambda: outside.submit(socket.socket).result())
        Thread(target=_relay, args=arguments, daemon=True).start()


def _relay(door, far_socket):
    """Connects each caller to the same address in the other namespace."""

    def copy(source, target):
        with suppress(OSError):
            while chunk := source.recv(1 << 20):
                target.sendall(chunk)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    while True:
        near, far = door.accept()[0], far_socket()
        far.connect_ex(door.getsockname())
        for ends in ((near, far), (far, near)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            Thread(target=copy, args=ends, daemon=True).start()


def _own_files():
    for folder in ("/run", "/var/lib", "/var/log"):
        _run("mount", "-t", "tmpfs", "none", folder)
    _run("mount", "--bind", "-o", "ro", "/proc/sys", "/proc/sys")
    for name, value in _EXPECTED.items():
        (stand_in := Path("/run", name.replace("/", "."))).write_text(f"{value}\n")
        _run("mount", "--bind", stand_in, f"/proc/sys/{name}")
    # `unshare` has cut every mount off from the machine's, so this shares them only in here.
    _run("mount", "--make-rshared", "/")


def _own_cgroup(name):
    top = Path("/sys/fs/cgroup")
    for hierarchy in [top] if (top / "cgroup.controllers").exists() else top.iterdir():
        (hierarchy / name).mkdir(exist_ok=True)
        for setting in ("cpuset.cpus", "cpuset.mems"):
            if (hierarchy / setting).exists() and (hierarchy / name / setting).exists():
                (hierarchy / name / setting).write_text((hierarchy / setting).read_text())


def _start_containerd(folder):
    ranges = {"type": "host-local", "subnet": "198.51.100.0/24", "dataDir": "/run/addresses"}
    network = {"cniVersion": "0.4.0", "name": "none", "type": "host-local", "ipam": ranges}
    (folder / "networks").mkdir()
    (folder / "networks/none.conf").write_text(json.dumps(network))
    (folder / "containerd.toml").write_text(_CONTAINERD.format(folder=folder, pause=_PAUSE))
    servers.start("containerd", {"config": folder / "containerd.toml"}, folder)
    _until(Path(_SOCKET).exists)
    _run("ctr", "--namespace=k8s.io", "images", "import", "-", input=_pause_image(folder))


def _pause_image(folder):
    layer = _tar({"sleep": (folder / "busybox").read_bytes()})
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": ["/sleep", "999999"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [_PAUSE], "Layers": ["layer.tar"]}]
    documents = {"config.json": config, "manifest.json": manifest}
    return _tar({"layer.tar": layer, **{k: json.dumps(v).encode() for k, v in documents.items()}})


def _tar(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _start_kubelet(folder, cgroup):
    signals = ("memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available")
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "containerRuntimeEndpoint": f"unix://{_SOCKET}",
        "cgroupDriver": "cgroupfs",
        "cgroupRoot": f"/{cgroup}",
        "protectKernelDefaults": True,
        "makeIPTablesUtilChains": False,
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "imageGCHighThresholdPercent": 100,
        "evictionHard": dict.fromkeys(signals, "0%"),
        "nodeStatusUpdateFrequency": "2s",
        "volumePluginDir": str(folder / "plugins"),
    }
    (folder / "kubelet.json").write_text(json.dumps(settings))
    flags = {
        "config": folder / "kubelet.json",
        "kubeconfig": folder / "config",
        "root-dir": folder / "kubelet",
        "hostname-override": "node",
        "node-ip": _ADDRESS,
    }
    servers.start("kubelet", flags, folder)


def _run(*command, **options):
    subprocess.run(command, check=True, stdout=sys.stderr, **options)


def _until(condition):
    while not condition():
        time.sleep(0.3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4:])
