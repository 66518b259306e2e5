"""A real Slurm cluster on loopback, with Apptainer. Nothing is installed on the machine."""

import os
import secrets
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from knowngood.system.engine.daemon import remove_mounted
from tests.support import engines, tools
from tests.support.registry import free_port
from tests.support.waiting import wait_until

_PACKAGES = (
    *("slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins"),
    *("munge", "libmunge2", "libhwloc15", "libnuma1"),
)
_SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.sock
PluginDir={libraries}/slurm-wlm
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000 Features=a100 Gres=gpu:a100:1
PartitionName=open Nodes={host} Default=YES State=UP
PartitionName=closed Nodes={host} State=DOWN
"""


@dataclass(frozen=True)
class Cluster:
    folder: Path
    node: str
    env: dict  # what a client needs

    def call(self, *command):
        env = {**os.environ, **self.env}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    def jobs(self, states="PENDING,RUNNING,COMPLETING"):
        return self.call("squeue", "--noheader", f"--states={states}", "--format=%i").split()

    def is_idle(self):
        return self.call("sinfo", "--noheader", "--partition=open", "--format=%T") == "idle"


@contextmanager
def cluster():
    """One node, with the feature `a100` and a GPU that is only a name. `closed` starts no job."""
    root = tools.unpacked("slurm", *_PACKAGES)
    libraries = root / "usr/lib/x86_64-linux-gnu"
    apptainer = tools.conda("apptainer", "apptainer=1.4")
    folder, host = engines.scratch_folder(), socket.gethostname().partition(".")[0]
    _configure(folder, host, libraries)
    env = {
        "SLURM_CONF": str(folder / "slurm.conf"),
        "LD_LIBRARY_PATH": f"{libraries}:{libraries}/slurm-wlm",
        "PATH": f"{root}/usr/bin:{os.environ['PATH']}:{apptainer}",
    }
    running, programs = Cluster(folder, host, env), root / "usr/sbin"
    with ExitStack() as stack:
        stack.callback(remove_mounted, folder)

        def start(name, *arguments):
            log = stack.enter_context((folder / f"{name}.log").open("wb"))
            daemon = subprocess.Popen(
                [name.removesuffix("-wlm"), *arguments],  # under Debian's name, it reads no GRES
                executable=programs / name,
                env={**os.environ, **env},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            stack.callback(daemon.wait)
            stack.callback(os.killpg, daemon.pid, signal.SIGKILL)

        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", "-f", *(f"--{k}={folder}/munge.{v}" for k, v in files.items()))
        wait_until((folder / "munge.sock").exists)
        start("slurmctld-wlm", "-D", "-c")
        start("slurmd-wlm", "-D", "-d", programs / "slurmstepd-wlm")
        try:
            wait_until(running.is_idle, 60)
        except AssertionError:
            raise RuntimeError("".join(log.read_text() for log in folder.glob("*.log"))) from None
        stack.callback(wait_until, lambda: not running.jobs())
        stack.callback(running.call, "scancel", "--user=root")
        yield running


def _configure(folder, host, libraries):
    ports = (free_port(), free_port())
    settings = _SETTINGS.format(host=host, ports=ports, folder=folder, libraries=libraries)
    (folder / "spool").mkdir()
    (folder / "slurm.conf").write_text(settings)
    (folder / "gres.conf").write_text("Name=gpu Type=a100 File=/dev/null\n")
    # No cgroup is used, but slurmd loads a plugin, and the one for v2 would call on systemd.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "munge.key").write_bytes(secrets.token_bytes(128))
    (folder / "munge.key").chmod(0o600)
