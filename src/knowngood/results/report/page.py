"""index.html: one file that holds its style, script and data, and may request nothing."""

import base64
import hashlib
from pathlib import Path

import jinja2

from knowngood import __version__
from knowngood.cuda.compat import branch_of
from knowngood.matrix.target import CPU
from knowngood.results.report import details, finder, grid, offer, words
from knowngood.results.report.logs import Logs
from knowngood.results.report.model import Report
from knowngood.results.report.output import STAMP
from knowngood.system.text import printable

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "elements.js",
    "chart.js",
    "names.js",
    "smi.js",
    "choose.js",
    "panel.js",
    "finder.js",
    "grid.js",
)
_STYLES = ("page.css", "finder.css", "panel.css")


def render(report: Report, logs: Logs) -> str:
    style = "".join((_ASSETS / name).read_text("utf-8") for name in _STYLES)
    script = "".join((_ASSETS / name).read_text("utf-8") for name in _SCRIPTS)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"when": words.when, "shown": printable}
    environment.filters |= {"generation": grid.generation, "cards": grid.cards}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        stamp=STAMP,
        version=__version__,
        report=report,
        grids=grid.grids(report),
        statuses=words.STATUSES,
        count=words.count,
        choices=_choices(report),
        data=details.data(report, logs) | finder.data(report.known_good),
        usable=offer.usable(report),
        avoided=offer.avoided(report),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; "
        f"script-src {_hash(script)}; base-uri 'none'; form-action 'none'",
    )


def _choices(report: Report) -> list[tuple[str, str, list[str]]]:
    """Each filter's key, label and values."""
    cells = [entry.view.cell for entry in report.entries]
    cpu = [CPU] if any(cell.target.gpu == CPU for cell in cells) else []
    proven = (branch_of(p.driver) for image in report.known_good.images for p in image.passed)
    listed = {cell.driver or 0 for cell in cells if cell.target.cuda}
    branches = sorted(listed.union(filter(None, proven)))
    return [
        ("framework", "Framework", list(report.by_name)),
        ("cuda", "CUDA", grid.sorted_cudas(report.entries)),
        ("gpu", "GPU", cpu + grid.sorted_gpus(report.entries)),
        ("driver", "Driver", [str(branch or "any") for branch in branches]),
    ]


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
