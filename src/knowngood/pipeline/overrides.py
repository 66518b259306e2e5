"""A person's word on the evidence: dismissing a failure, or withdrawing an image."""

import getpass
import os
import re

from knowngood.evidence.records import Attempt, Dismissal, Publication, Withdrawal
from knowngood.pipeline.project import Project
from knowngood.system.errors import InputError


def _who() -> str:
    try:
        return os.environ.get("GITHUB_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def _stated(reason: str) -> str:
    if not reason.strip():
        raise InputError("--reason is empty. Say why, for whoever reads the evidence later.")
    return reason.strip()


def dismiss(project: Project, attempt_id: str, reason: str) -> Dismissal:
    ledger = project.store.ledger
    found = [record for id_, record in ledger.by_id.items() if id_.startswith(attempt_id)]
    if len(found) != 1 or len(attempt_id) < 4:
        raise InputError(f'"{attempt_id}" is not one attempt\'s id. `knowngood status` shows them.')
    attempt = found[0]
    if not isinstance(attempt, Attempt) or attempt.verdict != "failed":
        raise InputError(f"{attempt.id} is not a failed attempt, so there is nothing to dismiss.")
    return ledger.dismissal(attempt) or project.store.add(
        Dismissal(
            inputs=attempt.inputs,
            target=attempt.target,
            attempt=attempt.id,
            reason=_stated(reason),
            by=_who(),
        )
    )


def withdraw(project: Project, image: str, reason: str) -> Withdrawal:
    held = _published(project, image)
    return project.store.ledger.withdrawal(held.inputs) or project.store.add(
        Withdrawal(
            inputs=held.inputs,
            target=held.target,
            digest=held.image.digest,
            reason=_stated(reason),
            by=_who(),
        )
    )


def _published(project: Project, image: str) -> Publication:
    """`image` is a cell, a tag or a digest, with or without the repository in front."""
    ledger, repository = project.store.ledger, project.names.published
    name = re.split("[@:]", image)[-1]
    if held := ledger.holder(repository, name):
        return held
    found = {
        move.image.digest: move
        for tag in ledger.tags(repository)
        for move in ledger.moves(repository, tag)
        if len(name) >= 6 and move.image.digest.startswith(f"sha256:{name}")
    }
    if len(found) != 1:
        raise InputError(
            f'"{image}" does not name one published image of {repository}. '
            "Give a cell, a tag or a digest from `knowngood status --json`."
        )
    return found.popitem()[1]
