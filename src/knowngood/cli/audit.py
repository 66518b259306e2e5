import json
from dataclasses import asdict
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.cuda import compat
from knowngood.matrix.target import CPU
from knowngood.results import known_good
from knowngood.results.audit import audit
from knowngood.system import console
from knowngood.system.errors import InputError
from knowngood.system.files import write_atomically


@click.command()
@click.argument("image")
@click.option("--key", required=True, help="The cosign public key: a file, or a KMS reference.")
@click.option("--gpu", help="Require a pass on this GPU generation.")
@click.option("--driver", help="Require a pass under this driver branch.")
@click.option(
    "--from",
    "source",
    metavar="PATH_OR_URL",
    help="A known-good.json, which knows of later failures and withdrawals.",
)
@click.option("--sbom", type=click.Path(dir_okay=False, path_type=Path), help="Save the SBOM here.")
@options.as_json
def command(
    image: str,
    key: str,
    gpu: str | None,
    driver: str | None,
    source: str | None,
    sbom: Path | None,
    as_json: bool,
) -> int:
    """Check that IMAGE, its evidence and its SBOM are all signed by the key."""
    if "://" not in key and not Path(key).is_file():
        raise InputError(f"--key: there is no file {key}.")
    if gpu is not None:
        gpu = CPU if gpu.lower() == CPU else compat.parse_gpu(gpu)
    branch = None if driver is None else compat.parse_driver_branch(driver)
    found = audit(image, key, gpu, branch, known_good.load(source) if source else None)
    if sbom and found.sbom:
        write_atomically(sbom, json.dumps(found.sbom, indent=1))
    lines = [f"  {'ok' if c.passed else 'FAILED':7}{c.name:10}{c.detail}" for c in found.checks]
    if not source:
        lines.append("Later failures and withdrawals were not checked. Add --from known-good.json.")
    document = {
        "image": found.image,
        "passed": found.passed,
        "checks": list(map(asdict, found.checks)),
        "passes": [each.model_dump() for each in found.passes],
    }
    console.result(document, "\n".join([found.image, *lines]), as_json=as_json)
    return 0 if found.passed else 1
