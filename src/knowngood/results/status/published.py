"""The published images as the evidence knows them, whatever the checkout holds now. Pure."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone

from knowngood.evidence.judge import Judge
from knowngood.evidence.records import Publication
from knowngood.matrix.plan import Cell
from knowngood.publish.tags import with_driverless
from knowngood.results import known_good as formats


def tags_of(cell: Cell, held: Publication, judge: Judge) -> list[str]:
    """The tags that name this publication's image for the cell, shortest first."""
    names = [cell.target.hardware] if cell.driver is None else []
    names += [cell.id, f"{cell.id}-{held.image.short}"]
    holders = ((name, judge.ledger.holder(held.repository, name)) for name in names)
    return [
        f"{held.repository}:{name}"
        for name, holder in holders
        if holder and holder.image.digest == held.image.digest
    ]


def known_good(
    cells: Sequence[Cell], judge: Judge, repository: str, name: str
) -> formats.KnownGood:
    good: dict[str, list[tuple[Cell, Publication]]] = {}
    for cell in with_driverless(cells, cells):
        held = judge.holder(repository, cell.id)
        if held and not judge.taint(held.inputs, cell):
            good.setdefault(held.image.digest, []).append((cell, held))
    revoked = {
        digest: reason for digest, reason in _tainted(judge, repository) if digest not in good
    }
    return formats.KnownGood(
        generated=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        name=name,
        images=tuple(_image(holders, judge) for holders in good.values()),
        revoked=tuple(formats.Revoked(*entry) for entry in revoked.items()),
    )


def _tainted(judge: Judge, repository: str) -> Iterator[tuple[str, str]]:
    for tag in judge.ledger.tags(repository):
        for move in judge.ledger.moves(repository, tag):
            if reason := judge.taint(move.inputs):
                yield move.image.digest, reason


def _image(holders: list[tuple[Cell, Publication]], judge: Judge) -> formats.Image:
    cell, held = holders[0]
    subject = held.subject  # Today's recipe may say something else.
    in_registry = held.image.kind == "manifest"
    fixed = f"{held.repository}:{cell.id}-{held.image.short}"
    passes = {
        attempt.id: formats.Pass(
            cell.target.gpu,
            next((gpu.name for gpu in attempt.gpus if gpu.proof), None),
            attempt.driver,
            attempt.at,
        )
        for each, _ in holders
        for attempt in judge.passes(each, held.inputs, held.image)
    }
    return formats.Image(
        cell=cell.id,
        framework=subject.settings["framework"] if subject else cell.target.framework,
        cuda=cell.target.cuda,
        gpu=cell.target.gpu,
        archs=subject.archs if subject else (),
        ptx_cuda=subject.ptx_cuda if subject else None,
        digest=held.image.digest,
        reference=f"{held.repository}@{held.image.digest}" if in_registry else fixed,
        tags=tuple(tag for each, move in holders for tag in tags_of(each, move, judge)),
        passed=tuple(passes.values()),
        failed=tuple(
            formats.Failure(
                attempt.gpu or cell.target.gpu, attempt.driver, attempt.cause, attempt.at
            )
            for attempt in judge.doubts(None, held.inputs)
        ),
    )
