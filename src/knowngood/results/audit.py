"""An administrator's check of a published image. It needs no checkout and no engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from knowngood.cuda.compat import branch_of
from knowngood.publish.signing import tools
from knowngood.publish.signing.statement import KIND, AttestedPass, Statement
from knowngood.results.known_good import KnownGood
from knowngood.system.errors import InputError
from knowngood.system.registry.addresses import Address
from knowngood.system.registry.repository import Repository


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Audit:
    image: str  # by digest, once that is known
    checks: tuple[Check, ...]
    passes: tuple[AttestedPass, ...] = ()
    sbom: Any = None

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def audit(
    reference: str, public: str, gpu: str | None, branch: int | None, listed: KnownGood | None
) -> Audit:
    """A tag is read once. Everything after that is about the digest."""
    repository, wanted = _split(reference)
    digest = repository.digest(wanted)
    if digest is None:
        return Audit(reference, (Check("image", False, "The registry does not have it."),))
    image = f"{repository.name}@{digest}"
    with tools.Cosign.open(plain_http=repository.address.plain_http) as cosign:
        kinds = cosign.kinds(image, public)
        evidence, sboms = (
            cosign.predicates(image, public, kind) if kind in kinds else []
            for kind in (KIND, tools.SBOM)
        )
    statements = [each for each in map(Statement.read, evidence) if each.digest == digest]
    passes = {each.id: each for statement in statements for each in statement.passes}
    ordered = tuple(sorted(passes.values(), key=lambda each: each.at))
    is_signed = tools.SIGNATURE in kinds
    checks = [
        Check("signature", is_signed, f"{'Signed' if is_signed else 'Not signed'} by this key."),
        _trained(ordered, gpu, branch),
        _packages(sboms),
    ]
    if listed:
        checks.append(_standing(digest, listed, gpu, branch))
    return Audit(image, tuple(checks), ordered, sboms[-1] if sboms else None)


def _split(reference: str) -> tuple[Repository, str]:
    address = Address.parse(reference)
    wanted = address.digest or address.tag
    if not (wanted and address.written_host):
        raise InputError(
            f'"{reference}" does not name an image in a registry. '
            "Write it like registry.example.org/lab/ocrfix:cpu."
        )
    return Repository(address), wanted


def _trained(passes: Sequence[AttestedPass], gpu: str | None, branch: int | None) -> Check:
    if not passes:
        return Check("evidence", False, "None that this key has signed.")
    hosts = (each.gpu + f" with driver {each.driver}" * bool(each.driver) for each in passes)
    detail = f"Trained one epoch on {', '.join(dict.fromkeys(hosts))}"
    if any(each.ran_on(gpu, branch) for each in passes):
        return Check("evidence", True, f"{detail}.")
    asked = " with ".join(filter(None, (gpu, f"driver {branch}" if branch else None)))
    return Check("evidence", False, f"{detail}, but not on {asked}.")


def _packages(sboms: Sequence[Any]) -> Check:
    if not sboms:
        return Check("sbom", False, "None that this key has signed.")
    return Check("sbom", True, f"It lists {len(sboms[-1].get('components', ()))} packages.")


def _standing(digest: str, listed: KnownGood, gpu: str | None, branch: int | None) -> Check:
    """A signature outlives a later failure or a withdrawal. Only the list knows of those."""
    for revoked in listed.revoked:
        if revoked.digest == digest:
            return Check("standing", False, f"No longer good, {revoked.reason}")
    failures = (f for image in listed.images if image.digest == digest for f in image.failed)
    for failure in failures:
        theirs = branch_of(failure.driver)
        if gpu in (None, failure.gpu) and (branch is None or theirs in (None, branch)):
            detail = (
                f"It has failed on {failure.gpu} with driver {failure.driver} ({failure.cause})."
            )
            return Check("standing", False, detail)
    return Check("standing", True, f"Nothing stood against it at {listed.generated}.")
