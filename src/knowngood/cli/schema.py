import click

from knowngood.cli import options
from knowngood.matrix.model import json_schema
from knowngood.system import console


@click.command()
@options.as_json
def command(as_json: bool) -> int:
    """Print the JSON schema of the matrix file, for editors."""
    console.result(json_schema(), "", as_json=True)
    return 0
