"""What the commands that work on cells have in common: how they start, and how they end."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from knowngood.evidence.records import AWAITING_REPORT, Attempt
from knowngood.gate.run_line import run_line
from knowngood.gate.runners.base import Runner
from knowngood.matrix.plan import Cell
from knowngood.pipeline.project import Project
from knowngood.results.status import table
from knowngood.results.status.view import View, exit_code
from knowngood.system import console
from knowngood.system.engine import remove_orphans
from knowngood.system.errors import HostError, InputError, KnownGoodError


@dataclass
class Session:
    project: Project
    cells: Sequence[Cell]
    errors: list[KnownGoodError] = field(default_factory=list)

    @classmethod
    def open(cls, file: Path, patterns: Sequence[str] = ()) -> "Session":
        project = Project.open(file)
        return cls(project, project.plan.select(patterns))

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work with the registry's evidence merged in, and leave ours there afterwards.

        A host error ends the work but not the command, which still shows where the cells stand.
        """
        with self.project.exclusive():
            self.project.pull_evidence()
            try:
                yield
            except HostError as error:
                self.errors.append(error)
            self.errors += self._hidden_faults()
            try:
                self.project.push_evidence()
            except HostError as error:
                self.errors.append(error)

    def _hidden_faults(self) -> Iterator[HostError]:
        """A retest that could not run leaves a cell `passed`, but is no success."""
        added = self.project.store.added
        last = {each.cell: each for each in added if isinstance(each, Attempt) and each.cell}
        for cell in self.cells:
            attempt = last.get(cell.id)
            if not attempt or attempt.verdict != "inconclusive" or attempt.cause == AWAITING_REPORT:
                continue
            if self.project.standing(cell).attempt != attempt:
                yield HostError(f"{cell.id}: not tested again ({attempt.cause}). {attempt.reason}")

    def build(
        self,
        bootstrap: bool | None,
        *,
        locked: bool,
        rebuild: bool,
        retest: bool = False,
        refetch: bool = False,
        runners: Sequence[Runner] = (),
    ) -> None:
        """Nothing is built for a GPU that `runners` have, and cannot hand to a container."""
        from knowngood.pipeline import candidates, locking

        project = self.project
        remove_orphans(project.engine)
        bootstrap = project.bootstraps(bootstrap)
        ready = locking.prepare(project, self.cells, bootstrap=bootstrap, locked=locked)
        if any(slot.index for runner in runners for slot in runner.slots):
            from knowngood.pipeline import preflight

            faults = preflight.faults(project, ready, runners, bootstrap=bootstrap)
            self.errors += faults.values()
            ready = [cell for cell in ready if cell.target.gpu not in faults]
        candidates.ensure(project, ready, bootstrap=bootstrap, rebuild=rebuild, retest=retest)
        self._fetch(again=refetch)

    def _fetch(self, *, again: bool = False) -> None:
        if self.project.workload.fetch:
            from knowngood.pipeline import fetching

            fetching.ensure(self.project, self.cells, again=again)

    def runners(self, only: Sequence[str]) -> list[Runner]:
        from knowngood.gate.runners import roster

        project, matrix = self.project, self.project.matrix
        if project.workload.epoch_done is None:
            raise InputError(
                f'{project.file.where("workload")}: a test needs "epoch_done". '
                "`knowngood try --write` finds it."
            )
        return roster.assemble(
            matrix.runners, only, lambda: project.engine, project.state, matrix.registry
        )

    def test(self, runners: Sequence[Runner], *, retest: bool) -> None:
        from knowngood.pipeline import testing

        self._fetch()
        testing.run(self.project, self.cells, runners, retest=retest)

    def publish(self, *, retarget: bool, rollback: bool) -> None:
        from knowngood.pipeline import publishing

        self.errors += publishing.run(
            self.project, self.cells, retarget=retarget, rollback=rollback
        )

    def finish(self, *, as_json: bool, strict: bool = False, advise: bool = False) -> int:
        """Show the cells, and return the exit code. A failure outranks a host's fault."""
        views = self.project.views(self.cells)
        errors = list(dict.fromkeys(map(str, self.errors)))
        text = table.describe(views, self.project.store, self.project.destination.reference)
        if advise:
            text += self._run_line(views)
        for error in errors:
            console.say(error)
        if as_json:
            console.say(text)
        document = {"cells": [view.to_json() for view in views], "errors": errors}
        console.result(document, text, as_json=as_json)
        codes = {exit_code(views, strict=strict), *(error.exit_code for error in self.errors)}
        return min(codes - {0}, default=0)

    def _run_line(self, views: Sequence[View]) -> str:
        published = [view for view in views if view.tags]
        if not published:
            return ""
        view = min(published, key=lambda each: each.cell.target.cuda is None)
        project = self.project
        job = project.job(view.cell, view.tags[0])
        outputs = project.state / "outputs" / view.cell.id
        if job.workload.outputs:  # an engine would make it as root
            outputs.mkdir(parents=True, exist_ok=True)
        line = run_line(job, view.tags[0], engine=project.engine, outputs=outputs)
        return f"\n\nRun it:\n{line}"
