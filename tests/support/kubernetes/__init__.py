"""Real Kubernetes: an API server on loopback, or a whole cluster in namespaces of its own."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from knowngood.system.engine import programs as docker
from knowngood.system.engine.daemon import remove_mounted
from tests.support import engines, tools
from tests.support.kubernetes import servers
from tests.support.registry import free_port
from tests.support.waiting import wait_until

_PACKAGES = ("kubernetes-server=1.34", "kubernetes-client=1.34", "kubernetes-node=1.34", "etcd")
_NAMESPACES = ("--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child", "--mount-proc")
_CGROUPS = Path("/sys/fs/cgroup")


def _programs():
    return tools.conda("kubernetes", *_PACKAGES)


@dataclass(frozen=True)
class Kubectl:
    """Runs kubectl as the administrator, whose kubeconfig is `config` in the folder.

    The user of `limited` there has no rights until a test binds a role to the name `limited`.
    """

    folder: Path
    programs: Path

    def __call__(self, *arguments, stdin=""):
        ours = [f"--kubeconfig={self.folder}/config", f"--cache-dir={self.folder}/cache"]
        command = [self.programs / "kubectl", *ours, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True)

    def must(self, *arguments, stdin=""):
        done = self(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@contextmanager
def api_server(folder):
    """A Kubectl for a cluster that has no nodes."""
    kubectl, port = Kubectl(folder, _programs()), free_port()
    servers.write_credentials(folder, port)
    with ExitStack() as stack:
        running = []
        for name, flags in servers.storage_and_api(folder, port, free_port(), free_port()).items():
            running.append(servers.start(kubectl.programs / name, flags, folder))
            stack.callback(running[-1].wait)
            stack.callback(running[-1].kill)
        _wait(lambda: servers.is_ready(folder, port), running, folder)
        yield kubectl


@contextmanager
def cluster(*registries):
    """A Kubectl for a cluster with one real node, `node`, which reaches only these registries."""
    tools.apt("runc", "mount", "iproute2")
    folder, cgroup = engines.scratch_folder(), f"knowngood-test-{secrets.token_hex(4)}"
    kubectl, port = Kubectl(folder, _programs()), free_port()
    servers.write_credentials(folder, port)
    (folder / "cni").symlink_to(
        tools.unpacked("cni", "containernetworking-plugins") / "usr/lib/cni"
    )
    (folder / "busybox").symlink_to(
        next(tools.unpacked("busybox", "busybox-static").rglob("bin/busybox"))
    )
    path = [kubectl.programs, docker.install() / "usr/bin", *os.get_exec_path(), "/usr/sbin"]
    module = [sys.executable, "-m", "tests.support.kubernetes.node"]
    with ExitStack() as stack:
        stack.callback(remove_mounted, folder)
        stack.callback(wait_until, lambda: _remove_cgroups(cgroup))
        node = subprocess.Popen(
            ["unshare", *_NAMESPACES, *module, folder, cgroup, str(port), *registries],
            env={"PATH": os.pathsep.join(map(str, path)), "HOME": str(folder)},
            cwd=Path(__file__).parents[3],
            stdin=subprocess.PIPE,  # it ends when this closes, even if the test is killed
            stderr=stack.enter_context((folder / "node.log").open("wb")),
            start_new_session=True,
        )
        stack.callback(node.communicate)
        _wait((folder / "ready").exists, [node], folder)
        yield kubectl


def _wait(is_ready, processes, folder):
    with suppress(AssertionError):
        wait_until(lambda: is_ready() or any(each.poll() is not None for each in processes))
    if not is_ready():
        logs = (f"{log.name}:\n{log.read_text()[-2000:]}" for log in folder.glob("*.log"))
        raise RuntimeError("\n".join(logs))


def _remove_cgroups(name):
    """True once they are gone. One that still holds a dying process cannot be removed."""
    roots = [_CGROUPS / name, *_CGROUPS.glob(f"*/{name}")]
    for root in roots:
        for folder, _, _ in os.walk(root, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
    return not any(root.exists() for root in roots)
