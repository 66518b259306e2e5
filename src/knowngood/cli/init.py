from importlib import resources
from pathlib import Path

import click

from knowngood.cli import options
from knowngood.system import console
from knowngood.system.errors import InputError
from knowngood.system.files import write_atomically


@click.command()
@options.matrix_file
@click.option("--github", "for_github", is_flag=True, help="Also write a GitHub Actions workflow.")
@options.as_json
def command(file: Path, for_github: bool, as_json: bool) -> int:
    """Write a commented starter matrix. Nothing that exists is overwritten."""
    texts = {file: (resources.files("knowngood.matrix") / "starter.yaml").read_text("utf-8")}
    advice = "Next: knowngood plan, then knowngood run"
    if for_github:
        from knowngood.results import github

        texts = {} if file.exists() else texts
        texts[github.workflow_path(file)] = github.workflow(file)
        advice = github.advice()
    if existing := next(filter(Path.exists, texts), None):
        raise InputError(f"{existing} exists already. Edit it, or remove it to start afresh.")
    for path, text in texts.items():
        write_atomically(path, text)
    lines = [*(f"Wrote {path}" for path in texts), advice]
    console.result({"written": list(map(str, texts))}, "\n".join(lines), as_json=as_json)
    return 0
