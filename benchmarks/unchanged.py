"""`run` with nothing changed, for 100 published cells: in the local engine, then in a registry.

The first run really builds and trains all of them, which takes some minutes. Needs root.
"""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.commands import run, timed
from knowngood.system.engine import Engine, connect
from tests.support import engines, registry
from tests.support.labs import Lab

CELLS = 100


def measure(engine: Engine, lab: Lab, where: str) -> None:
    run(lab.folder, "run", "--bootstrap-base", "--strict")
    evidence, started = lab.evidence(), time.time()
    took = timed(lab.folder, "run")
    ours = {"label": f"org.opencontainers.image.title={lab.image}"}
    events = list(engine.api.events(since=started, until=time.time(), filters=ours, decode=True))
    assert lab.evidence() == evidence
    print(
        f"run, {CELLS} unchanged cells, {where}: {took} (aim 2 s); {len(events)} engine events",
        flush=True,
    )


def main() -> None:
    blocks = [{"name": f"n{n}", "framework": "python", "gpu": "cpu"} for n in range(CELLS)]
    with (
        tempfile.TemporaryDirectory() as name,
        registry.serve() as running,
        engines.docker() as own,
    ):
        os.environ["DOCKER_HOST"] = own.host
        engine, lab = connect(), Lab(Path(name), matrix=blocks)
        measure(engine, lab, "local engine")
        lab.configure(registry=running.address)
        measure(engine, lab, "loopback registry")


if __name__ == "__main__":
    main()
