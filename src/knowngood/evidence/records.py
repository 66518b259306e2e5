"""The records that evidence is made of. Each is about one set of build inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from knowngood.cuda.compat import branch_of

VERSION = 1

Stage = Literal["build", "push", "inspection", "rehearsal", "training"]
Verdict = Literal["passed", "failed", "inconclusive"]

# The cause of an attempt that only records a request to a manual runner.
AWAITING_REPORT = "awaiting-report"


@dataclass(frozen=True)
class Identity:
    """An image: by manifest digest in a registry, or by image ID in an engine."""

    kind: Literal["manifest", "engine"]
    digest: str
    config: str

    def is_same(self, other: "Identity") -> bool:
        """Evidence crosses from one kind to the other only on equal config digests."""
        return self.config == other.config and (
            self.kind != other.kind or self.digest == other.digest
        )

    @property
    def short(self) -> str:
        return self.digest.partition(":")[2][:12]


@dataclass(frozen=True)
class Limits:
    timeout: float
    stall: float
    memory: int
    grace: float = 0


@dataclass(frozen=True)
class Gpu:
    name: str
    sm: str
    uuid: str | None = None
    proof: str | None = None  # how it is known that the workload computed on it


@dataclass(frozen=True)
class Subject:
    """What an image was made from, as the user gave it. Long lists are named by their hashes."""

    settings: dict[str, str]
    labels: dict[str, str]  # settings that name the image, and cannot change how it trains
    layers: dict[str, str]  # the files of the user's own layers
    packages: str
    files: str
    release: str | None = None  # the framework's
    archs: tuple[str, ...] = ()  # its GPU code; empty if unknown
    ptx_cuda: str | None = None

    @property
    def target(self) -> str:
        return self.labels["id"]

    @property
    def footing(self) -> str:
        """Subjects with the same footing differ at most in files and labels."""
        return f"{self.packages} {sorted(self.settings.items())}"


@dataclass(frozen=True, kw_only=True)
class _Header:
    version: int = VERSION
    id: str = ""  # a hash of the file; like `at`, it is set when the record is stored
    at: str = ""
    after: str | None = None  # takes the place of `at` in the order, if a known record is later
    inputs: str
    target: str

    @property
    def order(self) -> tuple[str, str]:
        """Effects follow their causes in this order, whatever the clocks said."""
        return self.after or self.at, self.id


@dataclass(frozen=True, kw_only=True)
class Attempt(_Header):
    """One try at one stage."""

    kind: Literal["attempt"] = "attempt"
    stage: Stage
    verdict: Verdict
    image: Identity | None = None
    repository: str | None = None  # push: where the candidate went
    size: int | None = None
    subject: Subject | None = None  # build
    cause: str | None = None
    reason: str | None = None
    fix: str | None = None
    lines: tuple[str, ...] = ()
    stack: str | None = None
    replay: str | None = None
    criteria: str | None = None
    limits: Limits | None = None
    cell: str | None = None  # the cell it ran for; a verdict counts wherever its hardware matches
    runner: str | None = None
    gpu: str | None = None  # as observed: "cpu", a generation, or None if nothing was seen
    driver: str | None = None
    gpus: tuple[Gpu, ...] = ()
    losses: tuple[float | None, ...] = ()
    seconds: float | None = None
    epoch_seconds: float | None = None
    throughput: float | None = None  # in the workload's own unit, or else in epochs a second
    speedup: float | None = None  # this throughput over the CPU rehearsal's
    peak_memory: int | None = None
    versions: dict[str, str] = field(default_factory=dict)
    stopped: bool | None = None  # the gate ended a program that would have gone on
    unenforced: tuple[str, ...] = ()  # limits and isolation that the runner could not give
    carried_by: str | None = None  # who brought the report in by hand, if no runner saw the run
    request: str | None = None  # a manual runner's request: the one made, or the one answered
    unmatched: tuple[str, ...] = ()  # the patterns that never matched, if nothing else was wrong

    @property
    def branch(self) -> int | None:
        return branch_of(self.driver)


@dataclass(frozen=True)
class Origin:
    """Which checkout is behind an image, and how old it is."""

    built: str  # when its inputs were first built
    commit: str | None = None
    committed: int | None = None
    project: tuple[str, ...] = ()  # marks, of which any two checkouts of a project share one


@dataclass(frozen=True, kw_only=True)
class Publication(_Header):
    """These tags were read back naming this image. With `removed`, they no longer exist."""

    kind: Literal["publication"] = "publication"
    cell: str
    workload: str
    repository: str
    tags: tuple[str, ...]
    image: Identity
    origin: Origin
    subject: Subject | None = None
    removed: bool = False


@dataclass(frozen=True, kw_only=True)
class Dismissal(_Header):
    """A person's word that one failed attempt does not count.

    With `outgrown`, it says only that the work has changed since that failure or withdrawal.
    """

    kind: Literal["dismissal"] = "dismissal"
    attempt: str
    outgrown: str | None = None
    reason: str
    by: str


@dataclass(frozen=True, kw_only=True)
class Withdrawal(_Header):
    """A person's word that an image must not be used. It also covers any rebuild of its inputs."""

    kind: Literal["withdrawal"] = "withdrawal"
    digest: str
    reason: str
    by: str


Objection = Attempt | Withdrawal  # of attempts, only failed trainings
Record = Attempt | Publication | Dismissal | Withdrawal


def caveats(attempts: Iterable[Attempt]) -> list[str]:
    """What must be said wherever these results are shown."""
    found = []
    for attempt in attempts:
        if attempt.carried_by:
            found.append(f"report carried in by {attempt.carried_by}")
        if attempt.unenforced:
            found.append(f"not enforced: {', '.join(attempt.unenforced)}")
    return list(dict.fromkeys(found))
