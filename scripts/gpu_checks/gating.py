"""Runs the supervisor as a plain process, over a workload whose right verdict is known."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from knowngood.gate.protocol import FORMAT, Spec
from scripts.gpu_checks import Record
from scripts.gpu_checks.machine import OUR_CODE, CannotRun, Site, before

_TIMEOUT = 90  # seconds, so that one hang leaves time for the rest
_UNSHARE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


def gate(
    site: Site,
    expected: Sequence[str],
    command: str,
    *,
    verify: str | None = None,
    env: Mapping[str, str] = {},
    contained: bool = False,
) -> Record:
    """`expected` holds "passed", or causes. `contained` gives it a PID namespace of its own."""
    folder = Path(tempfile.mkdtemp(dir=site.scratch))
    (folder / "code").mkdir()
    workload = {"version": FORMAT, "folder": str(folder / "code"), "command": command, "env": env}
    (folder / "workload.json").write_text(json.dumps(workload))
    seen = folder / "seen.json"
    recorder = [sys.executable, "-m", "scripts.gpu_checks.recorder", str(seen)]
    ran = site.clock.run(
        [*(_namespace(site) if contained else ()), *recorder, "--gate", _spec(site, verify)],
        {
            "KNOWNGOOD_WORKLOAD": str(folder / "workload.json"),
            "KNOWNGOOD_GPU": site.gpu,
            **before("PYTHONPATH", *OUR_CODE),
        },
        seconds=_TIMEOUT + 30,
    )
    found = json.loads(seen.read_text()) if seen.exists() else {}
    return {"kind": "gate", "expected": list(expected), **_said(ran.output), **found}


def ocrfix(
    site: Site, python: str, framework: str, env: Mapping[str, str], *, on_cpu: bool = False
) -> Record:
    program = shlex.join([python, "-m", "ocrfix"])
    env = {**env, "KNOWNGOOD_FRAMEWORK": framework}
    train, verify = f"{program} demo --model model", f"{program} verify --model model"
    if on_cpu:
        return gate(site, ["cpu-fallback"], f"KNOWNGOOD_DEVICE=cpu {train}", env=env)
    return gate(site, ["passed"], train, verify=verify, env=env)


def _spec(site: Site, verify: str | None) -> str:
    return Spec(
        device="gpu",
        gpu=site.gpu,
        epoch_done="^epoch 1 done",
        loss=r"\bloss (\S+)",
        loss_falls=True,
        outputs=("model/*",),
        verify=verify,
        timeout=_TIMEOUT,
        stall=45,
        grace=5,
        memory=16 << 30,
    ).encode()


def _namespace(site: Site) -> list[str]:
    prefix = _UNSHARE + ["--map-root-user"] * (os.geteuid() != 0)
    ran = site.clock.run([*prefix, "true"])
    if ran.code != 0:
        raise CannotRun(f"no PID namespace can be made: {ran.output.strip()}")
    return prefix


def _said(output: str) -> Record:
    log, report = [], None
    for line in output.splitlines():
        event = json.loads(line) if line.startswith('{"event"') else {"text": line}
        if event.get("event") == "report":
            report = event
        elif "text" in event:
            log.append(event["text"])
    return {"report": report, "log": log}
