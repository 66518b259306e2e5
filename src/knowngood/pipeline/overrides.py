"""A person's word on the evidence: dismissing a failure, or withdrawing an image."""

import getpass
import os
import re
from collections.abc import Callable

from knowngood.evidence.records import Attempt, Dismissal, Publication, Record, Withdrawal
from knowngood.pipeline.project import Project
from knowngood.publish.tag_stores import TagStore
from knowngood.system import console
from knowngood.system.errors import InputError
from knowngood.system.registry.addresses import Address

_DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{6,64})")


def who() -> str:
    try:
        return os.environ.get("GITHUB_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def _stated(reason: str) -> str:
    if not reason.strip():
        raise InputError("--reason is empty. Say why, for whoever reads the evidence later.")
    return reason.strip()


def _record(project: Project, prefix: str) -> Record:
    found = [each for id_, each in project.store.ledger.by_id.items() if id_.startswith(prefix)]
    if len(found) != 1 or len(prefix) < 4:
        raise InputError(f'"{prefix}" is not one attempt\'s id. `knowngood status` shows them.')
    return found[0]


def dismiss(project: Project, attempt_id: str, reason: str) -> Dismissal:
    attempt = _record(project, attempt_id)
    if not isinstance(attempt, Attempt) or attempt.verdict != "failed":
        raise InputError(f"{attempt.id} is not a failed attempt, so there is nothing to dismiss.")
    return project.store.ledger.dismissal(attempt) or project.store.add(
        Dismissal(
            inputs=attempt.inputs,
            target=attempt.target,
            attempt=attempt.id,
            reason=_stated(reason),
            by=who(),
        )
    )


def outgrow(project: Project, record_id: str, reason: str) -> Dismissal:
    """Say what an old record cannot: that the work has changed since. Its own image stays bad."""
    record = _record(project, record_id)
    objections = project.store.ledger.objections(record.inputs)
    objection = next((each for each in objections if each.id == record.id), None)
    if objection is None:
        raise InputError(f"{record.id} is neither a failed training nor a withdrawal.")
    if not project.judge.reach.cannot_tell(objection):
        raise InputError(
            f"{record.id} says what its image held, so a change that can matter lifts it by "
            "itself. `knowngood status` shows what has changed."
        )
    return project.store.add(
        Dismissal(
            inputs=record.inputs,
            target=record.target,
            attempt="",
            outgrown=record.id,
            reason=_stated(reason),
            by=who(),
        )
    )


def withdraw(project: Project, image: str, reason: str, tags: Callable[[], TagStore]) -> Withdrawal:
    """`image` is a cell, a tag or a digest, with or without the repository in front."""
    reason, name = _stated(reason), _without_repository(project, image.strip())
    moves = project.store.ledger.moves(project.destination.published, name.lower())
    if not moves:
        held = _by_digest(project, name)
    elif name.endswith(moves[-1].image.short):
        held = moves[-1]
    else:
        held = _by_moving_tag(project, name.lower(), tags())
    return project.store.ledger.withdrawal(held.inputs) or project.store.add(
        Withdrawal(
            inputs=held.inputs,
            target=held.target,
            digest=held.image.digest,
            reason=reason,
            by=who(),
        )
    )


def _without_repository(project: Project, image: str) -> str:
    if _DIGEST.fullmatch(image) or not re.search("[:@/]", image):
        return image
    address, destination = Address.parse(image), project.destination
    ours = [destination.published, project.matrix.image, f"localhost/{project.matrix.image}"]
    if address.digest:
        ours.append(destination.candidates)
    if address.name and not any(address.is_same_repository(Address.parse(each)) for each in ours):
        raise InputError(
            f'"{image}" is not in {destination.published}, this project\'s repository.'
        )
    return address.digest or address.tag or image


def _by_digest(project: Project, name: str) -> Publication:
    ledger, repository = project.store.ledger, project.destination.published
    digits = _DIGEST.fullmatch(name.lower())
    found = {
        move.image.digest: move
        for tag in ledger.tags(repository)
        for move in ledger.moves(repository, tag)
        if digits and move.image.digest.startswith(f"sha256:{digits[1]}")
    }
    if len(found) != 1:
        raise InputError(
            f'"{name}" does not name one published image of {repository}. '
            "Give a cell, a tag or a digest from `knowngood status --json`."
        )
    return found.popitem()[1]


def _by_moving_tag(project: Project, tag: str, tags: TagStore) -> Publication:
    """What the tag names; or, if it only fell back to that, the image that it fell back from."""
    ledger, reference = project.store.ledger, f"{tags.name}:{tag}"
    moves = ledger.moves(tags.name, tag)
    held, current = moves[-1], tags.look(tag)
    if current not in (None, held.image.digest):
        raise InputError(
            f"{reference} names {current}, which this checkout did not put there. Withdraw it "
            f"from the checkout that did. This one's last was {held.image.digest}."
        )
    if not (project.judge.is_ours(held.origin) or project.judge.reach.is_present(held.inputs)):
        raise InputError(
            f"{reference} names another project's image. To withdraw it all the same, give its "
            f"digest, {held.image.digest}."
        )
    others = [move for move in moves if move.image.digest != held.image.digest]
    first = next(move for move in moves if move.image.digest == held.image.digest)
    withdrawal = project.judge.withdrawal
    fell_back = others and first.order < others[-1].order and withdrawal(others[-1].inputs)
    if fell_back and not withdrawal(held.inputs):
        console.say(
            f"{reference} has already gone back to an earlier image. To withdraw that one too, "
            f"give its digest, {held.image.digest}."
        )
        return others[-1]
    return held
