"""`knowngood inspect`"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from knowngood.cli import options
from knowngood.cuda import inspection
from knowngood.system import console
from knowngood.system.errors import HostError, InputError

if TYPE_CHECKING:
    from knowngood.system.engine import Engine

_IMAGE_NAME = re.compile(r"[a-zA-Z0-9][\w.:/@-]*")
_FILE_NAME = re.compile(r"[^:]*\.(so(\.[0-9.]+)?|a|o|whl|zip|conda|fatbin|cubin|ptx|dll|t?gz|tar)")


@click.command("inspect")
@click.argument("target")
@click.option("--gpu", metavar="GPU", help='Judge it for this GPU, like sm86 or "RTX 3090".')
@click.option("--driver", metavar="VERSION", help="And for this driver, like 535 or 535.104.05.")
@click.option(
    "--require",
    "required",
    multiple=True,
    metavar="GLOB",
    help="Libraries that must have code for the GPU. By default they are inferred.",
)
@click.option("--optional", multiple=True, metavar="GLOB", help="Libraries that need not.")
@options.as_json
def command(
    target: str,
    gpu: str | None,
    driver: str | None,
    required: tuple[str, ...],
    optional: tuple[str, ...],
    as_json: bool,
) -> int:
    """List the GPU code in a library, executable, folder, wheel, archive or local image.

    With --gpu the answer is `works`, `depends` or `fails`. Only `fails` exits 1.
    """
    if driver is not None and driver.lower() == "any":
        driver = None
    if os.path.lexists(target):
        found = inspection.inspect_path(
            Path(target), gpu=gpu, driver=driver, required=required, optional=optional
        )
    else:
        found = inspection.inspect_image(
            _engine_with(target),
            target,
            gpu=gpu,
            driver=driver,
            required=required,
            optional=optional,
        )
    console.result(found.to_json(), found.to_text(), as_json=as_json)
    return 1 if found.verdict == "fails" else 0


def _engine_with(target: str) -> "Engine":
    from knowngood.system.engine import connect

    if not _IMAGE_NAME.fullmatch(target) or _FILE_NAME.fullmatch(target):
        raise InputError(f"{target}: no such file or folder.")
    try:
        engine = connect()
        image = engine.image(target)
    except HostError as error:
        # Only a tag or a digest makes it plain that an image was meant.
        kind = HostError if ":" in target else InputError
        raise kind(f"{target}: no such file, and cannot look for such an image. {error}") from error
    if image is None:
        raise InputError(f"{target}: no such file, folder or local image. Images are not pulled.")
    return engine
