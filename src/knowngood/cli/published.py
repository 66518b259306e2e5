"""How `pick` and `fleet` learn what is published: from a project, or from its known-good.json."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from knowngood.results import known_good
from knowngood.results.known_good import KnownGood
from knowngood.system.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from knowngood.pipeline.project import Project

source = click.option(
    "--from", "source", metavar="PATH_OR_URL", help="A known-good.json, not the matrix."
)
framework = click.option(
    "--framework", metavar="NAME", help="Consider only this framework's images."
)


def load(source: str | None, file: Path) -> tuple[KnownGood | None, Project | None]:
    """Both are None where there is no matrix, and none was asked for."""
    if source is not None:
        return known_good.load(source), None
    origin = click.get_current_context().get_parameter_source("file")
    if origin == click.core.ParameterSource.DEFAULT and not file.exists():
        return None, None
    from knowngood.pipeline.project import Project

    project = Project.open(file)
    return project.known_good(), project


def framework_named(name: str | None, known: set[str]) -> str | None:
    if name is None or not known:
        return None
    wanted = name.lower()
    if wanted not in known:
        from knowngood.matrix.layers import LayerLibrary

        wanted = LayerLibrary.load(Path()).canonical(name) or wanted
    if wanted not in known:
        hint = did_you_mean(name, known) or f" There are: {', '.join(sorted(known))}."
        raise InputError(f'No published image has the framework "{name}".{hint}')
    return wanted
