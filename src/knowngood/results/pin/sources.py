"""Where `pin` learns what is good: a project, or the known-good.json of one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from knowngood.results import known_good
from knowngood.system.registry.addresses import Address

if TYPE_CHECKING:
    from knowngood.gate.job import Data


@dataclass(frozen=True)
class Offer:
    """Only a project knows the fields after `plain_http`."""

    published: known_good.KnownGood
    plain_http: bool = False
    cells: tuple[str, ...] = ()
    repositories: frozenset[str] = frozenset()
    # The digests that are no longer on offer, and what stands against each, if anything.
    former: Mapping[str, str | None] = field(default_factory=dict)
    gpus: int = 1
    data: tuple[Data, ...] = ()
    sbatch: Mapping[str, list[str]] = field(default_factory=dict)  # a runner's options, by GPU

    def holds(self, repository: str, digest: str) -> bool:
        from knowngood.system.registry.repository import Repository

        address = replace(Address.parse(repository), plain_http=self.plain_http)
        return Repository(address).digest(digest) is not None
