"""Faulty and awkward workloads in real containers, through `knowngood run`."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

from tests.support import engines
from tests.support.waiting import wait_until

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
CORPUS = {"corpus/text.txt": "the quick brown fox jumps over the lazy dog"}


@dataclass(frozen=True)
class Case:
    command: str
    cause: str | None = None
    shows: tuple = ()  # in what the command prints
    framework: str = "python"
    workload: dict = field(default_factory=dict)
    gate: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    closed: tuple = ()  # the owner and the mode of the folder `corpus`
    ends: bool = True  # by itself, so that the printed `docker run` line does too


def faulty(name, cause, *shows, then="", **settings):
    return Case(f"python faulty.py {name}{then}", cause, shows, **settings)


def script(name, text, cause=None, *shows, data=None, files=(), **settings):
    """A shell script that, like most, does not stop at an error."""
    files = {"code/run.sh": text, **dict(files), **(CORPUS if data else {})}
    if data:
        settings["workload"] = {"data": [{"source": "corpus", **data}]}
    return Case(f"bash run.sh {name}", cause, shows, files=files, **settings)


def hidden(name, cause, *shows):
    text = f"export PYTHONPATH=.\npython faulty.py {name}\necho finished\n"
    return script(name, text, cause, *shows)


TRAIN = "python healthy.py plain\n"
READ = 'test -n "$(find data -type f)" && grep -q fox data/text.txt && ' + TRAIN
FAULTY = [
    hidden("raises_mid_save", "workload-error", "pickle"),
    hidden("exits_with_a_message", "workload-error"),
    hidden("killed_after_saving", "crash", "SIGKILL"),
    hidden("own_excepthook", "workload-error"),
    faulty("crashes_in_validation", "workload-error", workload={"outputs": "out/*"}),
    script(
        "writes_into_data",
        "python -c \"open('data/vocab', 'w')\"\npython -c \"open('data/vocab')\"\n",
        "workload-error",
        "Read-only file system",
        "writable: true",
        data={"target": "data"},
    ),
    faulty("downloads", "network-error", "The gate has no network"),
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
    script("finds_its_data", READ, data={"target": "data"}),
    script("a_users_data", READ, data={"target": "data"}, closed=(4321, 0o700)),
    script("roots_data", READ, data={"target": "data"}, closed=(0, 0o750)),
    script("beside_the_data", "mkdir data/processed && " + TRAIN, data={"target": "data/raw"}),
    script(
        "writable_data",
        "echo fox > data/text.txt && touch data/vocab && " + READ,
        data={"target": "data", "writable": True},
        closed=(4321, 0o755),
    ),
    script("writes_anywhere", "touch /workload/model.txt /var/tmp/x && " + TRAIN),
    script("prints_aborted", "echo Aborted\n" + TRAIN),
    Case("python healthy.py looks_itself_up"),
    Case("python healthy.py silent_compile", shows=("slow, not hung",)),
    Case("python healthy.py log_file_only"),
    Case("python healthy.py endless_epochs", workload={"verify": "test -s out/model"}, ends=False),
    Case("python healthy.py progress_bar", ends=False),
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
        files=CORPUS,
        ends=False,
    ),
]


@dataclass(frozen=True)
class Result:
    image: str
    folder: Path
    code: int
    cell: dict
    printed: str
    line: str | None  # the `docker run` line


def run(folder, image, case):
    shutil.copytree(CODE, folder / "code", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in case.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    for path in (folder / "corpus", folder / "corpus/text.txt") if case.closed else ():
        os.chown(path, case.closed[0], case.closed[0])
        path.chmod(case.closed[1])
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
    line = done.stderr.partition("Run it:\n")[2].strip() or None
    return Result(image, folder, done.returncode, cell, " ".join(done.stderr.split()), line)


@pytest.fixture(scope="module")
def results(request, engine, base_image, tmp_path_factory):
    """Runs the selected cases a few at a time, once the first has built the shared layers."""
    items = [item for item in request.session.items if item.module is request.module]
    chosen = {id(item.callspec.params["case"]) for item in items}
    cases = [case for case in (*FAULTY, *HEALTHY) if id(case) in chosen]
    prefix = f"gate-{uuid.uuid4().hex[:8]}"
    futures = {}
    with ThreadPoolExecutor(4) as pool:
        for number, case in enumerate(cases):
            folder = tmp_path_factory.mktemp("gate")
            futures[id(case)] = pool.submit(run, folder, f"{prefix}-{number}", case)
            futures[id(cases[0])].exception()
        yield lambda case: futures[id(case)].result()
    if engines.is_throwaway(engine):
        return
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
    assert_the_data_is_untouched(result, case)


@pytest.mark.parametrize("case", HEALTHY, ids=name)
def test_the_printed_line_trains_too_and_keeps_the_outputs(results, case):
    result = results(case)
    kept = result.folder / f".knowngood/outputs/{case.framework}-cpu/out"
    line = f"exec {result.line}"
    with subprocess.Popen(line, shell=True, stdout=PIPE, stderr=STDOUT) as process:
        if not case.ends:  # It is stopped as a person would stop it, after an epoch.
            wait_until(lambda: has_saved(result) or process.poll() is not None)
            process.terminate()
        said = process.communicate(timeout=300)[0]
    assert process.returncode == (0 if case.ends else 143), said
    assert list(kept.glob("model*")), said
    assert_the_data_is_untouched(result, case)


def has_saved(result):
    found = ["docker", "ps", "--quiet", f"--filter=ancestor={result.cell['digest']}"]
    container = subprocess.check_output(found, text=True).strip()
    look = ["docker", "exec", container, "test", "-s", "/workload/out/model"]
    return container and subprocess.run(look).returncode == 0


def assert_the_data_is_untouched(result, case):
    found = {f"corpus/{path.name}": path.read_text() for path in result.folder.glob("corpus/*")}
    assert found == {name: text for name, text in case.files.items() if name in CORPUS}
