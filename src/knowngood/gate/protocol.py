"""What the host and the supervisor say to each other. Both import this module.

The host sends a `Spec` as an argument. The supervisor answers on standard output, one JSON event
a line: `host`, then any of `log`, `note` and `wrote`, and last a `report`.
"""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal

LOGIC = 2  # raise it when a run that passed before might not pass now: old passes then lapse
FORMAT = 1  # of a spec, a report and an image's workload.json
EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 3}

MOUNT = "/.knowngood"  # where a runner puts the supervisor
STAGING = "/.knowngood-data"  # data mounted at STAGING/x is copied to /x, to be written there
OUTPUTS = "/outputs"  # ordinary training copies the files that KNOWNGOOD_OUTPUTS names to here

_JSON = json.JSONEncoder(allow_nan=False)


@dataclass(frozen=True)
class Spec:
    """The gate's settings. Times are in seconds and memory is in bytes."""

    device: str
    epoch_done: str
    timeout: float
    stall: float
    grace: float
    memory: int
    gpu: str | None = None
    driver: int | None = None
    gpus: int = 1
    logs: tuple[str, ...] = ()
    loss: str | None = None
    loss_falls: bool = False
    outputs: tuple[str, ...] = ()
    verify: str | None = None
    in_place: bool = False  # the sandbox is thrown away, so the code needs no working copy
    data: tuple[str, ...] = ()  # the paths at which data must be found
    nonce: str | None = None  # makes one request differ from every other
    exploring: bool = False  # no verdict is wanted: show everything, and let it run on
    # What an image of someone else's does not hold: a workload.json and our variables.
    workload: Mapping[str, Any] | None = None
    image: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        if self.device not in ("cpu", "gpu"):
            raise ValueError("device must be cpu or gpu")
        if self.device == "gpu" and not (self.gpu and self.gpus >= 1):
            raise ValueError("a GPU gate needs a generation and at least one GPU")
        if not (self.timeout > 0 and self.stall > 0 and self.memory > 0 and self.grace >= 0):
            raise ValueError("timeout, stall and memory must be above zero, and grace not below")
        if re.search(self.epoch_done, ""):
            raise ValueError("epoch_done matches an empty line, so it would match anything")
        if self.loss is not None:
            re.compile(self.loss)
        elif self.loss_falls:
            raise ValueError("loss_falls needs a loss pattern")

    def encode(self) -> str:
        """As URL-safe base64 of JSON, which survives any shell or job file."""
        defaults = {each.name: each.default for each in fields(self)}
        given = {k: v for k, v in asdict(self).items() if v != defaults.get(k, MISSING)}
        packed = json.dumps({"version": FORMAT, **given}, separators=(",", ":")).encode()
        return base64.urlsafe_b64encode(packed).decode()

    @classmethod
    def decode(cls, text: str) -> "Spec":
        """Raises ValueError."""
        try:
            document = json.loads(base64.urlsafe_b64decode(text + "=" * (-len(text) % 4)))
            return cls(**known_fields(cls, document))
        except (TypeError, re.error, RecursionError) as error:
            raise ValueError(error) from error


@dataclass(frozen=True)
class SeenGpu:
    name: str
    sm: str
    uuid: str | None = None
    proof: str | None = None  # how its use was shown


@dataclass(frozen=True, kw_only=True)
class Hardware:
    driver: str | None = None
    gpus: tuple[SeenGpu, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Report(Hardware):
    __pydantic_config__: ClassVar[Any] = {"allow_inf_nan": False}  # the host validates it

    version: Literal[1]
    logic: int
    verdict: Literal["passed", "failed", "inconclusive"]
    device: Literal["cpu", "gpu"]
    cause: str | None = None
    reason: str | None = None
    lines: tuple[str, ...] = ()
    stack: str | None = None
    losses: tuple[float | None, ...] = ()
    seconds: Mapping[str, float | None] = field(default_factory=dict)
    peak_memory: int | None = None
    versions: Mapping[str, str | None] = field(default_factory=dict)
    unenforced: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()  # the keys whose patterns never matched, if that was all
    stopped: bool = False  # by the gate, with the epoch done
    spec: str | None = None  # the `spec_digest` of what it answers
    inputs: str | None = None  # of an image of ours, as the image itself gives them


def spec_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def event(kind: str, **values: Any) -> str:
    return _JSON.encode({"event": kind, **values}) + "\n"


def known_fields(kind: Any, document: Any) -> dict[str, Any]:
    """A versioned document as arguments. An unknown key could be a check we would skip."""
    if not isinstance(document, Mapping):
        raise ValueError("expected a JSON object")
    if document.get("version") != FORMAT:
        raise ValueError(
            f"format version {document.get('version')}, but this image reads version {FORMAT}; "
            "rebuild it"
        )
    values = {key: value for key, value in document.items() if key != "version"}
    unknown = sorted(set(values) - {item.name for item in fields(kind)})
    if unknown:
        raise ValueError(f'unknown key "{unknown[0]}"')
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}
