"""The `runners` section: where cells are tested."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from knowngood.matrix.values import Driver, Duration, Gpu, Line, Many, Section, at_key

# Runner type -> the keys that it needs, and the further keys that it takes.
_KEYS = {
    "local": ((), ("gpu", "driver", "slots")),
    "docker": (("host", "gpu"), ("driver", "slots")),
    "slurm": (
        ("gpu",),
        ("driver", "slots", "partition", "gres", "constraint", "options", "queue_timeout", "cache"),
    ),
    "github": (("labels", "gpu"), ("driver", "builds")),
    "kubernetes": (
        ("gpu",),
        (
            *("driver", "slots", "queue_timeout", "context", "namespace", "node_selector"),
            *("tolerations", "runtime_class", "pull_secrets", "cpus", "volumes"),
        ),
    ),
    "sandbox": ((), ("gpu", "driver", "slots", "cache")),
    "manual": (("gpu",), ("driver", "slots")),
}
# `--runner` always takes this name: this machine's engine, with no GPU.
LOCAL_CPU = "local-cpu"

_OWN_SBATCH_OPTIONS = {
    "time": "gate.timeout",
    "mem": "gate.memory",
    "mem-per-cpu": "gate.memory",
    "mem-per-gpu": "gate.memory",
    "gres": "the runner's gres",
    "gpus": "gate.gpus",
    "gpus-per-socket": "gate.gpus",
    **dict.fromkeys(("array", "chdir", "error", "export", "job-name", "output"), "knowngood"),
    **dict.fromkeys(("nodes", "ntasks", "requeue", "test-only", "wait", "wrap"), "knowngood"),
}
# Some sites want one of these in place of a `gpu` in --gres, and sbatch refuses both together.
GPU_OPTIONS = ("--gpus-per-node=", "--gpus-per-task=")
_LETTERS = {"a": "array", "D": "chdir", "e": "error", "G": "gpus", "J": "job-name", "N": "nodes"}
_LETTERS |= {"n": "ntasks", "o": "output", "t": "time", "W": "wait"}


def _sbatch_option(text: str) -> str:
    """One argument, however it was written: `--account lab`, `-A lab` or `--account=lab`."""
    match = re.fullmatch(r"(?:--([a-z][a-z-]*)(?:=| +|$)|-([A-Za-z]) *)(.*)", text.strip())
    if not match:
        raise ValueError(f'"{text}" is not an sbatch option. Write it like --account=lab.')
    name, letter, value = match.groups()
    if re.search(r"\s--?[A-Za-z]", value):
        raise ValueError(f'"{text}" holds several options. Write them as a list.')
    option = f"-{letter}{value}" if letter else f"--{name}={value}".removesuffix("=" * (not value))
    if (owner := _OWN_SBATCH_OPTIONS.get(name or _LETTERS.get(letter, ""))) and option != "--mem=0":
        raise ValueError(f'"{text}" is set by {owner}.')
    return option


class RunnerSettings(Section, frozen=True):
    type: Literal["local", "docker", "slurm", "kubernetes", "sandbox", "manual", "github"]
    """What starts the image. [Runners](runners.md) describes each."""
    gpu: Gpu | None = None
    """The runner's GPU generation, or `cpu`. A `local` or `sandbox` runner finds its own."""
    driver: Driver = None
    """The runner's driver branch. Without it, the runner gets only cells whose driver is `any`."""
    slots: Annotated[int, Field(ge=1, le=1024)] = 1
    """How many GPUs (or CPU jobs) may be in use at once."""
    host: Line | None = None
    """`docker`: the engine's address, as in `DOCKER_HOST`."""
    partition: Line | None = None
    """`slurm`: the partition."""
    gres: Line | None = None
    """`slurm`: the generic resource, such as `gpu:a100`."""
    constraint: Line | None = None
    """`slurm`: the node features to ask for."""
    options: Many[Annotated[Line, AfterValidator(_sbatch_option)]] = ()
    """`slurm`: further `sbatch` options, such as `--account=lab`."""
    queue_timeout: Duration = 3600
    """`slurm`, `kubernetes`: how long a job may wait before its cell is `inconclusive`."""
    cache: Line | None = None
    """`slurm`, `sandbox`: a folder for converted images and output. Slurm's nodes must share it."""
    context: Line | None = None
    """`kubernetes`: the kubeconfig's context, if not the current one."""
    namespace: Line | None = None
    """`kubernetes`: the namespace, if not the context's."""
    node_selector: dict[str, Line] = Field(default_factory=dict)
    """`kubernetes`: node labels to use in place of NVIDIA's GPU Feature Discovery's."""
    tolerations: Many[Line] = ()
    """`kubernetes`: taints to tolerate, each as `KEY[=VALUE][:EFFECT]`."""
    runtime_class: Line | None = None
    """`kubernetes`: the runtime class, such as `nvidia`."""
    pull_secrets: Many[Line] = ()
    """`kubernetes`: the secrets that open the registry."""
    cpus: Annotated[float, Field(gt=0)] = 1
    """`kubernetes`: the cores to request."""
    volumes: dict[str, Line] = Field(default_factory=dict)
    """`kubernetes`: for each target of `workload.data`, `CLAIM[/FOLDER]` or a node's `/folder`."""
    labels: Many[Line] = ()
    """`github`: the labels of the self-hosted runner."""
    builds: bool = False
    """`github`: also build here, rather than on GitHub's own machines, which have small disks."""

    @model_validator(mode="after")
    def _fits_type(self) -> "RunnerSettings":
        needed, optional = _KEYS[self.type]
        for key in needed:
            if not getattr(self, key):
                raise ValueError(f'a {self.type} runner needs "{key}".')
        for key in sorted(self.model_fields_set - {"type", *needed, *optional}):
            raise at_key(key, f'"{key}" does not apply to a {self.type} runner.')
        asking = [option for option in self.options if option.startswith(GPU_OPTIONS)]
        if re.search(r"(^|,)\s*gpu(:|,|$)", self.gres or ""):
            asking.append(f"gres: {self.gres}")
        if len(asking) > 1:
            raise at_key("options", f'"{asking[0]}" and "{asking[1]}" both ask for GPUs. Keep one.')
        return self
