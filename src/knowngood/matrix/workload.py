"""The `workload` section: the user's own training code."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from knowngood.matrix.values import (
    Day,
    Line,
    Many,
    Python,
    Regex,
    Scalar,
    Section,
    Text,
    at_key,
    matching,
)


def _mount_target(text: str) -> str:
    path = PurePosixPath(text)
    reserved = ("/opt/knowngood", "/proc", "/sys", "/dev")
    if ".." in path.parts or str(path) in ("/", ".", "/tmp", "/opt", "/workload"):
        raise ValueError(f'data cannot be mounted at "{text}". Name a folder such as data.')
    if any(map(path.is_relative_to, reserved)):
        raise ValueError(f'"{text}" belongs to the image. Name a folder such as /data.')
    return str(path.relative_to("/workload") if path.is_relative_to("/workload") else path)


class Mount(Section, frozen=True):
    source: Line
    """A file or folder on the host, relative to the matrix file."""
    target: Annotated[Line, AfterValidator(_mount_target)]
    """Where the code finds it: absolute, or relative to the code's folder."""
    version: Line | None = None
    """Replaces the fingerprint, for data that only the runners see. Change it with the data."""
    writable: bool = False
    """Whether the code may write there. The original is never changed."""


class DependencyFile(Section, frozen=True):
    file: Line
    """Relative to the workload's `path`."""
    extras: Many[Line] = ()
    """The project's optional dependencies to add."""
    groups: Many[Line] = ()
    """Its dependency groups to add."""


def _dependency_file(given: Any) -> Any:
    match = isinstance(given, str) and re.fullmatch(r"(.+?)\s*\[([\w\s,.-]+)\]", given)
    if match:
        return {"file": match[1], "extras": match[2].replace(",", " ").split()}
    return {"file": given} if isinstance(given, str) else given


def _mount(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    source, _, target = given.removesuffix(":ro").partition(":")
    inside = not source.startswith(("..", "~"))
    return {
        "source": source,
        "target": target or (source if inside else PurePosixPath(source).name),
    }


_Mount = Annotated[Mount, BeforeValidator(_mount, json_schema_input_type=Mount | str)]
_Dependencies = Annotated[
    DependencyFile, BeforeValidator(_dependency_file, json_schema_input_type=DependencyFile | str)
]
_Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "a variable name")]


class Workload(Section, frozen=True):
    path: Line = "."
    """The code's folder, relative to the matrix file; with `git`, to the repository's root."""
    git: Line | None = None
    """A git URL to take the code from."""
    revision: Line | None = None
    """The commit, tag or branch to take. Required with `git`."""
    python: Python | None = None
    """The Python version, for blocks that name none."""
    requirements: Many[_Dependencies] = ()
    """The project's dependency files: `FILE`, `FILE[EXTRA,...]` or a mapping."""
    pip: Many[Line] = ()
    """PyPI packages."""
    conda: Many[Line] = ()
    """conda-forge packages."""
    apt: Many[Line] = ()
    """Debian packages."""
    as_of: Day | None = None
    """Take no package that is newer than this day."""
    compiler: bool = False
    """Keep a C and C++ compiler in the image, for `torch.compile` and Triton."""
    build: Many[Text] = ()
    """Shell commands run once, in the image, with the cell's compilers and no network."""
    fetch: Many[Text] = ()
    """Shell commands run once, with the network. What they write is data."""
    prepare: Many[Text] = ()
    """Shell commands run before `command`, each time the image starts training."""
    command: Text
    """The shell command that trains."""
    cpu_command: Text | None = None
    """Replaces `command` for `cpu` cells and the rehearsal."""
    rehearse: bool = True
    """Whether to try CUDA images on the CPU first. Turn it off for code that needs a GPU."""
    env: dict[_Variable, Scalar] = Field(default_factory=dict)
    """Environment variables. They are stored in the image, so keep secrets out."""
    data: Many[_Mount] = ()
    """Data to mount, read-only unless it says otherwise: `SOURCE`, `SOURCE:TARGET` or a mapping."""
    logs: Many[Line] = ()
    """Globs of log files to watch as well as stdout and stderr."""
    epoch_done: Regex | None = None
    """A regular expression for the line that ends an epoch. Testing needs it; `try` finds it."""
    loss: Regex | None = None
    """A regular expression whose first group is a loss. Every loss must be finite."""
    loss_falls: bool = False
    """Whether the loss must also fall during the epoch."""
    throughput: Regex | None = None
    """A regular expression whose first group is a rate. Without it, epoch times are compared."""
    outputs: Many[Line] = ()
    """Globs of files that this run must write."""
    verify: Text | None = None
    """A shell command that must succeed after the epoch, such as loading the model."""

    @model_validator(mode="before")
    @classmethod
    def _one_home(cls, given: Any) -> Any:
        """Downloads go under HOME, which must then be the same on every kind of runner."""
        if (
            isinstance(given, dict)
            and given.get("fetch")
            and isinstance(given.get("env", {}), dict)
        ):
            return given | {"env": {"HOME": "/tmp", **given.get("env", {})}}
        return given

    @model_validator(mode="after")
    def _consistent(self) -> "Workload":
        if self.git and not self.revision:
            raise at_key("git", '"git" needs a "revision": a commit, tag or branch.')
        if self.revision and not self.git:
            raise at_key("revision", '"revision" needs a "git" URL.')
        if self.epoch_done is not None and re.search(self.epoch_done, ""):
            raise at_key("epoch_done", '"epoch_done" matches an empty line, so it proves nothing.')
        for key, pattern in (("loss", self.loss), ("throughput", self.throughput)):
            if pattern and not re.compile(pattern).groups:
                raise at_key(key, rf'"{key}" needs a group round the number, like: {key} (\S+)')
        if self.loss_falls and not self.loss:
            raise at_key("loss_falls", '"loss_falls" needs a "loss" pattern.')
        targets = [mount.target for mount in self.data]
        if len(set(targets)) < len(targets):
            raise at_key("data", 'two entries of "data" have the same target.')
        return self


OCRFIX = Workload(
    command="ocrfix demo --model model",
    epoch_done=r"^epoch 1 done",
    loss=r"\bloss (\S+)",
    loss_falls=True,
    # On a GPU the epoch is drawn out so that it can be sampled, so its time says nothing of speed.
    throughput=r"(\d+) characters/s",
    outputs=("model/*",),
    verify="ocrfix verify --model model",
)
