"""Where `pin` learns what is good: a project, or the known-good.json of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from knowngood.results import known_good
from knowngood.system.registry.addresses import Address


@dataclass(frozen=True)
class Offer:
    """Only a project knows the fields after `plain_http`."""

    published: known_good.KnownGood
    plain_http: bool = False
    cells: tuple[str, ...] = ()
    repositories: frozenset[str] = frozenset()
    # The digests that are no longer on offer, and what stands against each, if anything.
    former: Mapping[str, str | None] = field(default_factory=dict)
    # By a mount's target: where the data is on this machine, and where on Kubernetes.
    paths: Mapping[str, str] = field(default_factory=dict)
    claims: Mapping[str, str] = field(default_factory=dict)
    cpus: float = 1
    sbatch: Mapping[str, list[str]] = field(default_factory=dict)  # a runner's options, by GPU
    in_engine: Callable[[str], bool | None] | None = None  # with no registry; None if unknown

    @property
    def has_registry(self) -> bool:
        images = (*self.published.images, *self.published.fallbacks)
        return bool(self.repositories) or any("@" in image.reference for image in images)

    def holds(self, repository: str, digest: str) -> bool:
        from knowngood.system.registry.repository import Repository

        address = replace(Address.parse(repository), plain_http=self.plain_http)
        return Repository(address).digest(digest) is not None
