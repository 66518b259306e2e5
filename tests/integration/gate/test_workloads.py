"""Faulty and awkward workloads in real containers, through `knowngood run`."""

import json
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pytest

CODE = Path(__file__).with_name("workloads")
WORKLOAD = {
    "path": "code",
    "logs": ["out/*.log"],
    "epoch_done": "Epoch loss",
    "loss": r"Epoch loss: (\S+)",
    "outputs": ["out/model*"],
}
GATE = {"timeout": "60s", "stall": "3s", "grace": "1s", "memory": "256M"}
OLD_RESULTS = {"code/out/model": "2.9\n", "code/out/train.log": "Epoch loss: 0.01\n"}


@dataclass(frozen=True)
class Case:
    command: str
    cause: str | None = None
    shows: tuple = ()  # in what the command prints
    framework: str = "python"
    workload: dict = field(default_factory=dict)
    gate: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)


def faulty(name, cause, *shows, then="", **settings):
    return Case(f"python faulty.py {name}{then}", cause, shows, **settings)


FAULTY = [
    faulty("segfault", "segfault", "SIGSEGV", "in backward"),
    faulty("segfault_after_saving", "segfault", gate={"grace": "20s"}),
    faulty("segfault_after_saving", "segfault", then=" 2>&1 | tee log.txt || true"),
    faulty("abort", "crash", "SIGABRT"),
    faulty("exception", "workload-error", "KeyError"),
    faulty("sleep", "hang", "sleep (faulty.py", "libc.so.6"),
    faulty("deadlock", "hang", "take (faulty.py"),
    faulty("stubborn", "hang"),
    faulty("spin", "timeout", "slow, not hung", "spin (faulty.py", gate={"timeout": "6s"}),
    faulty("flood", "timeout", gate={"timeout": "4s"}),
    faulty("leak", "host-out-of-memory"),
    faulty("sudden_allocation", "host-out-of-memory"),
    faulty("diverge", "nan-loss", "Epoch loss: inf"),
    faulty("nan_in_log_file", "nan-loss", "Epoch loss: nan"),
    faulty("exit_0", "no-training", "Nothing to do."),
    faulty("no_outputs", "no-training", "nothing matches out/model*"),
    faulty("stale_outputs", "no-training", "before the run", files=OLD_RESULTS),
    faulty("stale_log", "no-training", "epoch_done", files=OLD_RESULTS),
    faulty("crashing_child", "segfault", "in backward"),
    faulty("crashing_native_child", "crash", "SIGILL"),
    faulty("missing_library", "missing-library", "libcudnn.so.8"),
    faulty("forged_report", "no-training"),
    Case(
        "python healthy.py log_file_only", "bad-outputs", workload={"verify": "test -s out/vocab"}
    ),
    Case(
        "python attention.py --dynet-mem 16 --dynet-autobatch 1",
        "dynet-memory-pool",
        framework="dynet",
    ),
]
HEALTHY = [
    Case("python healthy.py silent_compile", shows=("slow, not hung",)),
    Case("python healthy.py log_file_only"),
    Case("python healthy.py endless_epochs", workload={"verify": "test -s out/model"}),
    Case("python healthy.py progress_bar"),
    Case("python healthy.py invalid_utf8"),
    Case("python healthy.py alarming_log"),
    Case("python healthy.py leaves_a_daemon"),
    Case(  # the control for the memory-pool error
        "python attention.py --dynet-mem 1024 --dynet-autobatch 1",
        framework="dynet",
        gate={"memory": "2G"},
    ),
    Case(
        "python research.py",
        workload={
            "prepare": ["mkdir out", "python research.py --vocabulary"],
            "data": [{"source": "corpus", "target": "data"}],
        },
        files={"corpus/text.txt": "the quick brown fox jumps over the lazy dog"},
    ),
]


@dataclass(frozen=True)
class Result:
    image: str
    folder: Path
    code: int
    cell: dict
    printed: str


def run(folder, image, case):
    shutil.copytree(CODE, folder / "code", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in case.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    matrix = {
        "version": 1,
        "image": image,
        "matrix": {"framework": case.framework, "gpu": "cpu"},
        "workload": {**WORKLOAD, "command": case.command, **case.workload},
        "gate": {**GATE, **case.gate},
    }
    (folder / "matrix.yaml").write_text(json.dumps(matrix))
    command = [sys.executable, "-m", "knowngood", "run", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode in (0, 1), done.stderr
    (cell,) = json.loads(done.stdout)["cells"]
    return Result(image, folder, done.returncode, cell, " ".join(done.stderr.split()))


@pytest.fixture(scope="module")
def results(request, engine, base_image, tmp_path_factory):
    """Runs the selected cases a few at a time, once the first has built the shared layers."""
    items = [item for item in request.session.items if item.module is request.module]
    cases = [item.callspec.params["case"] for item in items]
    prefix = f"gate-{uuid.uuid4().hex[:8]}"
    futures = {}
    with ThreadPoolExecutor(4) as pool:
        for number, case in enumerate(cases):
            folder = tmp_path_factory.mktemp("gate")
            futures[id(case)] = pool.submit(run, folder, f"{prefix}-{number}", case)
            futures[id(cases[0])].exception()
        yield lambda case: futures[id(case)].result()
    for image in engine.list_images({"reference": f"{prefix}-*"}):
        for tag in image["RepoTags"] or ():
            if tag.startswith(prefix):
                engine.untag(tag)


def name(case):
    return "-".join(case.command.split()[1:3])


@pytest.mark.parametrize("case", FAULTY, ids=name)
def test_a_faulty_workload_is_never_published(engine, results, case):
    result = results(case)
    assert (result.cell["status"], result.cell["cause"]) == ("failed", case.cause), result.printed
    assert (result.code, result.cell["tags"], engine.tags(result.image)) == (1, [], {})
    for text in (case.cause, "--gate", *case.shows):  # the last word of the replay command
        assert text in result.printed
    assert sum(path.stat().st_size for path in result.folder.rglob("*")) < 4 << 20
    assert not engine.api.containers(all=True, filters={"ancestor": result.cell["digest"]})


@pytest.mark.parametrize("case", HEALTHY, ids=name)
def test_an_awkward_healthy_workload_is_published(engine, results, case):
    result = results(case)
    assert (result.code, result.cell["status"]) == (0, "passed"), result.printed
    assert engine.tags(result.image)[f"{case.framework}-cpu"] == result.cell["digest"]
    for text in case.shows:
        assert text in result.printed
