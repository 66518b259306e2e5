"""The control plane: its credentials, and each server's flags."""

import json
import secrets
import ssl
import subprocess
from http.client import HTTPException, HTTPSConnection


def write_credentials(folder, port):
    """Two kubeconfigs: `config` may do anything, and `limited` nothing yet."""
    server = {
        "server": f"https://127.0.0.1:{port}",
        "certificate-authority": str(folder / "apiserver.crt"),
    }
    rows = []
    for name, group in (("config", "system:masters"), ("limited", "people")):
        token = secrets.token_hex(16)
        rows.append(f"{token},{name},{name},{group}\n")
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / name).write_text(json.dumps(kubeconfig))
    (folder / "tokens").write_text("".join(rows))
    subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)


def storage_and_api(folder, port, client_port, peer_port):
    clients, peers = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    return {
        "etcd": {
            "data-dir": folder / "etcd",
            "unsafe-no-fsync": "true",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        },
        "kube-apiserver": {
            "etcd-servers": clients,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens",
            "authorization-mode": "RBAC",
            "endpoint-reconciler-type": "none",
            "kubelet-preferred-address-types": "InternalIP",
            "service-cluster-ip-range": "10.0.0.0/24",
            "service-account-issuer": f"https://127.0.0.1:{port}",
            "service-account-key-file": folder / "key",
            "service-account-signing-key-file": folder / "key",
        },
    }


def controllers(folder):
    common = {"kubeconfig": folder / "config", "leader-elect": "false", "secure-port": 0}
    wanted = "job,garbagecollector,serviceaccount,nodelifecycle,persistentvolume-binder"
    return {"kube-scheduler": common, "kube-controller-manager": {**common, "controllers": wanted}}


def start(program, flags, folder):
    with (folder / f"{str(program).rpartition('/')[2]}.log").open("wb") as log:
        command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def is_ready(folder, port):
    """Whether it has made the default namespace, and the roles that every user has."""
    binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/system:discovery"
    return all(answers(folder, port, path) for path in (binding, "/api/v1/namespaces/default"))


def answers(folder, port, path):
    """The object at `path`, or None. This costs far less than starting kubectl."""
    token = (folder / "tokens").read_text().partition(",")[0]
    try:
        trust = ssl.create_default_context(cafile=folder / "apiserver.crt")
        connection = HTTPSConnection("127.0.0.1", port, context=trust, timeout=10)
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        with connection.getresponse() as response:
            return json.load(response) if response.status == 200 else None
    except (OSError, HTTPException):
        return None
