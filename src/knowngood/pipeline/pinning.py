"""What a project knows that pins can use."""

from knowngood.evidence.records import Publication, Withdrawal
from knowngood.matrix.runners import RunnerSettings
from knowngood.matrix.target import CPU
from knowngood.pipeline.project import Project
from knowngood.results.pin.sources import Offer
from knowngood.system.registry.addresses import Address


def source(project: Project) -> Offer:
    matrix, published = project.matrix, project.known_good()
    names = {project.destination.published, project.destination.candidates}
    current = {image.digest for image in published.images}
    slurm = [runner for runner in matrix.runners.values() if runner.type == "slurm"]
    return Offer(
        published=published,
        plain_http=Address.of_registry(matrix.registry).plain_http,
        cells=tuple(id_ for cell in project.plan.cells for id_ in (cell.id, cell.target.id)),
        repositories=frozenset(names if matrix.registry else ()),
        former={d: why for d, why in _objections(project).items() if d not in current},
        gpus=matrix.gate.gpus,
        data=project.data,
        sbatch={str(r.gpu): _sbatch(r, matrix.gate.gpus) for r in reversed(slurm)},
    )


def _objections(project: Project) -> dict[str, str | None]:
    found = {}
    for record in project.store.ledger.by_id.values():
        if isinstance(record, Publication | Withdrawal):
            digest = record.image.digest if isinstance(record, Publication) else record.digest
            found[digest] = project.judge.taint(record.inputs)
    return found


def _sbatch(runner: RunnerSettings, gpus: int) -> list[str]:
    from knowngood.gate.runners.slurm import scheduler

    gres = scheduler.gres(runner.gres, 0 if runner.gpu == CPU else gpus)
    named = {"partition": runner.partition, "constraint": runner.constraint, "gres": gres}
    return [*(f"--{name}={value}" for name, value in named.items() if value), *runner.options]
