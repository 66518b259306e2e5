from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.gate.runners import volumes
from knowngood.images import build
from knowngood.pipeline import pruning
from knowngood.pipeline.project import Project
from knowngood.system import console
from knowngood.system.text import human_size


@click.command()
@options.matrix_file
@click.option("--dry-run", is_flag=True, help="List, and remove nothing.")
@click.option("--keep-caches", is_flag=True, help="Remove only superseded candidates.")
@options.as_json
def command(file: Path, dry_run: bool, keep_caches: bool, as_json: bool) -> int:
    """List, then remove, knowngood's build caches and this project's superseded candidates.

    Evidence, published images and candidates that wait for a GPU are never removed.
    """
    project = Project.open(file)
    with project.exclusive():
        images = pruning.superseded(project)
        caches = [] if keep_caches else build.caches(project.engine)
        for image in images:
            console.say(f"{human_size(image.size):>8}  {image.references[0]}")
        for cache in caches:
            console.say(f"{human_size(cache.size):>8}  {cache.description}")
        if not dry_run:
            for reference in (name for image in images for name in image.references):
                project.engine.untag(reference)
            if not keep_caches:
                volumes.remove_old_supervisors(project.engine)
            if caches:
                build.remove_caches(project.engine, caches)
    document = {
        "removed": not dry_run,
        "candidates": [asdict(image) for image in images],
        "caches": [asdict(cache) for cache in caches],
    }
    text = f"{'Would remove' if dry_run else 'Removed'} {len(images)} images, {len(caches)} caches."
    console.result(document, text, as_json=as_json)
    return 0
