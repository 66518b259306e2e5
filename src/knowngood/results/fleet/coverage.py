"""Which kinds of node have a proven image. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from knowngood.cuda.host.machine import Host
from knowngood.matrix.target import CPU
from knowngood.results.fleet.nodes import Node
from knowngood.results.known_good import Image, KnownGood
from knowngood.results.pick.choose import Choice, choose
from knowngood.results.pick.fit import Evidence, Fit

_NO_DRIVER = "Its driver is not known, so nothing is proven there. Name it with --driver."


@dataclass(frozen=True)
class Kind:
    """Nodes with the same GPUs and driver. Unlike `pick`, it counts no extrapolation as proof."""

    names: tuple[str, ...]
    choice: Choice
    today: Choice  # the same, but for --driver

    @property
    def host(self) -> Host:
        return self.choice.host

    @property
    def generation(self) -> str | None:
        """Like "sm86", "sm70,sm86" or "cpu"."""
        found = dict.fromkeys(gpu.sm for gpu in self.host.gpus)
        return None if self.host.fault or None in found else ",".join(map(str, found)) or CPU

    @property
    def image(self) -> Image | None:
        return _proven(self.choice.fit)

    @property
    def reason(self) -> str:
        if self.choice.fit and self.host.gpus and not self.host.driver:
            return _NO_DRIVER
        return self.choice.reason

    @property
    def is_lost(self) -> bool:
        return self.image is None and _proven(self.today.fit) is not None

    @property
    def unproven(self) -> list[str]:
        """Its generations that have no proven image, even alone."""
        found = dict.fromkeys(gpu.sm for gpu in self.host.gpus if gpu.sm)
        if self.generation == CPU:
            return [] if self.image else [CPU]
        return [sm for sm in found if not _proven(self.choice.each.get(sm))]

    def to_json(self) -> dict[str, Any]:
        guess = None if self.image else self.choice.fit
        return {
            "gpu": self.generation,
            "models": [gpu.name for gpu in self.host.gpus],
            "driver": self.host.driver,
            "image": self.image and self.image.reference,
            "cell": self.image and self.image.cell,
            "extrapolated": guess and guess.image.reference,
            "lost": self.is_lost,
            "reason": self.reason,
            "notes": list(self.choice.notes),
        }


def kinds_of(
    nodes: Iterable[Node], published: KnownGood | None, framework: str | None, driver: str | None
) -> list[Kind]:
    """`driver` takes the place of the driver on every node that has a GPU."""
    groups: dict[Host, list[str]] = {}
    for node in nodes:
        groups.setdefault(_alike(node.host), []).append(node.name)
    kinds = []
    for host, names in groups.items():
        today = choose(host, published, framework)
        upgraded = replace(host, driver=driver) if driver and host.gpus else host
        kinds.append(Kind(tuple(names), choose(upgraded, published, framework), today))
    return kinds


def all_covered(kinds: Iterable[Kind]) -> bool:
    """Beside GPU nodes, the others are login and control nodes, which need no image."""
    kinds = list(kinds)
    return all(kind.image for kind in [k for k in kinds if k.generation != CPU] or kinds)


def _alike(host: Host) -> Host:
    models = sorted({replace(gpu, index=0) for gpu in host.gpus}, key=lambda gpu: gpu.name)
    return replace(host, gpus=tuple(models))


def _proven(fit: Fit | None) -> Image | None:
    return fit.image if fit and fit.evidence == Evidence.EXACT else None
