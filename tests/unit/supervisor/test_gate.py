"""The gate as a plain process: not PID 1, and with no memory limit of its own."""

import signal
import time
from dataclasses import dataclass, field

import pytest

from tests.support import supervised
from tests.support.supervised import gate, image


@dataclass(frozen=True)
class Case:
    expected: str
    script: str = "train()"
    workload: dict = field(default_factory=dict)
    spec: dict = field(default_factory=dict)
    says: str = ""


SEGFAULT = "ctypes.string_at(0)"
OLD_RESULTS = {"files": {"model": "old", "train.log": "epoch done, loss 0.1\n"}}
LOGS = {"logs": ["*.log"]}

CASES = {
    # Ways to look like a success.
    "crash behind tee": Case(
        "segfault", f"train(); {SEGFAULT}", {"command": "python train.py | tee x"}
    ),
    "crash hidden by the script": Case(
        "segfault", f"train(); {SEGFAULT}", {"command": "(python train.py; true) 2>/dev/null"}
    ),
    "exception hidden by the script": Case(
        "workload-error", "train(); 1 / 0", {"command": "python train.py; echo finished"}
    ),
    "exception while a thread lives on": Case(
        "workload-error",
        "import threading; threading.Thread(target=time.sleep, args=[99]).start(); train(); 1 / 0",
    ),
    "native child crashes unheeded": Case(
        "crash", "subprocess.run(['sh', '-c', 'kill -ABRT $$']); train()", says="SIGABRT"
    ),
    "native crash in a shell script": Case(
        "segfault", workload={"command": "sh -c 'kill -SEGV $$'; python train.py"}
    ),
    "orphan crashes": Case(
        "segfault",
        "os.system('sh -c \"sleep .2; kill -SEGV \\\\$\\\\$\" &'); train(); time.sleep(99)",
        spec={"grace": 20},
    ),
    "worker raises unheeded": Case(
        "workload-error",
        """
        import multiprocessing
        worker = multiprocessing.get_context("fork").Process(target=lambda: 1 / 0)
        worker.start(); worker.join(); time.sleep(1); train()
        """,
    ),
    "crash in the grace": Case("crash", "train(); time.sleep(1); os.abort()", spec={"grace": 20}),
    "crash late in a slow save": Case(
        "segfault",
        f"""
        print("epoch done, loss 1")
        with open("model", "w") as file:
            file.write("half"); file.flush(); time.sleep(2); {SEGFAULT}
        """,
    ),
    "hang inside the save": Case(
        "hang",
        "train(); file = open('model', 'a'); time.sleep(99)",
        spec={"stall": 3, "grace": 2},
        says="not come to rest",
    ),
    "spin inside the save": Case(
        "timeout",
        "train(); file = open('model', 'a')\nwhile True: print('retrying'); time.sleep(0.1)",
        spec={"stall": 1, "grace": 1.5, "timeout": 5},
    ),
    "nan that the pattern skips": Case(
        "nan-loss", "print('loss nan'); train()", spec={"loss": r"loss (\d+\.\d+)"}
    ),
    "nan after the epoch": Case("nan-loss", "train(); print('loss inf', end='')"),
    "nan deep in a flood": Case(
        "nan-loss",
        "print('x' * 99 + '\\n' * 9, 'a\\n' * 99999, 'loss nan', 'b\\n' * 99999); train()",
    ),
    "no loss at all": Case("no-training", "print('epoch done'); save()", says="for loss"),
    "old log": Case("no-training", "save(); open('train.log', 'a').write('hi')", OLD_RESULTS, LOGS),
    "old model touched": Case(
        "no-training", "print('epoch done, loss 1'); os.utime('model')", OLD_RESULTS, says="before"
    ),
    "old model copied": Case(
        "no-training", "print('epoch done, loss 1'); os.system('cp model model2')", OLD_RESULTS
    ),
    "empty model": Case("no-training", "train(); open('model', 'w')", says="is empty"),
    "only the log matches outputs": Case(
        "no-training", "open('model.log', 'w').write('epoch done, loss 1')", spec=LOGS
    ),
    "prepare does the training": Case(
        "no-training", workload={"prepare": ["python train.py"], "command": "true"}
    ),
    "verify does the training": Case(
        "no-training", workload={"command": "true"}, spec={"verify": "python train.py"}
    ),
    "training left in the background": Case(
        "no-training", "time.sleep(99)", {"command": "python train.py &"}, says="`wait`"
    ),
    "prints a report of its own": Case("no-training", """print('{"event": "report"}')"""),
    # Plain faults.
    "prepare fails": Case("workload-error", workload={"prepare": ["exit 7"]}, says="code 7"),
    "verify fails": Case("bad-outputs", spec={"verify": "grep -q vocabulary model"}),
    "loss rises": Case(
        "loss-did-not-fall", "print('loss 0.1'); train()", spec={"loss_falls": True}
    ),
    "kills its process group": Case("crash", "train(); os.kill(0, signal.SIGKILL)", says="SIGKILL"),
    "stops itself": Case("hang", "os.kill(0, signal.SIGSTOP)", spec={"stall": 1}),
    "polls for ever": Case("hang", "while True: time.sleep(0.1)", spec={"stall": 2}),
    "chatters for ever": Case(
        "timeout", "while True: print('wait'); time.sleep(0.1)", spec={"timeout": 2}
    ),
    "memory spread over workers": Case(
        "host-out-of-memory",
        "os.fork(); os.fork(); data = b'x' * (30 << 20); time.sleep(99)",
        spec={"memory": 100 << 20},
    ),
    "floods its log file": Case(
        "workload-error", "open('a.log', 'w').truncate(1 << 30); time.sleep(99)", spec=LOGS
    ),
    # Healthy, however it looks.
    "workers share their memory": Case(
        "passed",
        """
        data = b"x" * (40 << 20)
        for _ in range(4):
            if os.fork() == 0:
                time.sleep(99)
        time.sleep(1); train(); time.sleep(99)
        """,
        spec={"memory": 100 << 20},
    ),
    "a checkpoint every epoch for ever": Case(
        "passed",
        """
        for epoch in range(9999):
            print("epoch done, loss 1"); open(f"model{epoch}", "w").write("x"); time.sleep(0.05)
        """,
    ),
    "never stopped inside a save": Case(
        "passed",
        """
        while True:
            print("epoch done, loss 1")
            with open("model", "w") as file:
                file.write("begin"); file.flush(); time.sleep(0.11); file.write("end")
            time.sleep(0.06)
        """,
        spec={"verify": "grep -q end model"},
    ),
    "saves in slow pieces": Case(
        "passed",
        """
        print("epoch done, loss 1")
        for piece in "abcdefghijklmnopqrstuvwxyz":
            with open("model", "a") as file:
                file.write(piece)
            time.sleep(0.1)
        time.sleep(99)
        """,
        spec={"verify": "grep -q z model", "grace": 1.5},
    ),
    "one save that outlasts stall": Case(
        "passed",
        """
        print("epoch done, loss 1")
        with open("model", "w", buffering=1) as file:
            for row in range(40):
                print(row, file=file); print("saving"); time.sleep(0.1)
        time.sleep(99)
        """,
        spec={"verify": "grep -q 39 model", "stall": 2},
    ),
    "keeps its output open": Case(
        "passed",
        """
        file = open("model", "w", buffering=1)
        while True:
            print("epoch done, loss 1"); print("row", file=file); time.sleep(0.1)
        """,
        spec={"stall": 2},
    ),
    "idle through a grace longer than stall": Case(
        "passed", "train(); time.sleep(99)", spec={"stall": 2, "grace": 4}
    ),
    "no newline after the epoch": Case(
        "passed",
        "print('epoch done, loss 1', end=''); save(); time.sleep(99)",
        spec={"outputs": ["model"]},
    ),
    "C buffers its output": Case(
        "passed",
        "ctypes.CDLL(None).puts(b'epoch done, loss 1'); save(); time.sleep(99)",
        {"command": "PYTHONUNBUFFERED= python train.py"},
    ),
    "rewrites an old log and model": Case(
        "passed",
        "open('train.log', 'w').write('epoch done, loss 0.25\\n'); save()",
        OLD_RESULTS,
        LOGS,
    ),
    "goes on without an optional step": Case(
        "passed",
        workload={
            "files": {"fetch.py": "raise OSError('no network')"},
            "command": "python fetch.py; python -c 'import apex'; python train.py",
        },
    ),
    "answers a prompt with yes": Case(
        "passed", "input(); train()", {"command": "yes | python train.py"}
    ),
    "has its own sitecustomize": Case(
        "passed",
        "import sitecustomize; sitecustomize.mine; train()",
        {"files": {"lib/sitecustomize.py": "mine = 1"}, "env": {"PYTHONPATH": "lib"}},
    ),
    "prepare, cpu_command and verify": Case(
        "passed",
        "open('vocabulary'); assert os.environ['CUDA_VISIBLE_DEVICES'] == ''; train()",
        {"prepare": ["touch vocabulary"], "command": "false", "cpu_command": "python train.py"},
        {"verify": "grep -q weights model"},
    ),
}


@pytest.fixture(scope="module")
def outcomes(side_by_side):
    def run(folder, case):
        return gate(image(folder, case.script, **case.workload), **case.spec)

    return side_by_side(run, CASES)


@pytest.mark.parametrize("name", CASES)
def test_verdict(outcomes, name):
    outcome = outcomes[name].result()
    assert outcome.result == CASES[name].expected, outcome.report
    assert CASES[name].says in outcome.report["reason"]


def test_a_segfault_shows_the_python_stack(tmp_path):
    report = gate(image(tmp_path, f"def backward(): {SEGFAULT}\nbackward()")).report
    assert "SIGSEGV" in report["reason"]
    assert "in backward" in report["stack"]


def test_a_hang_shows_both_stacks_without_py_spy(tmp_path):
    script = "def allocate(): print('stuck'); ctypes.CDLL(None).pause()\nallocate()"
    env = image(tmp_path, script, command=f"{supervised.SUPERVISOR[0]} train.py")
    stack = gate({**env, "PATH": "/usr/bin:/bin"}, stall=2).report["stack"]
    assert "in allocate" in stack
    assert "pause (libc.so.6)" in stack


def test_busy_and_silent_is_said_while_it_runs(tmp_path):
    script = "end = time.time() + 3.5\nwhile time.time() < end: pass\ntrain()"
    outcome = gate(image(tmp_path, script), stall=1.5)
    assert outcome.result == "passed"
    assert "slow, not hung" in outcome.texts("note")[0]
    assert outcome.report["seconds"]["epoch"] >= 3.5


def test_nothing_outlives_the_gate(tmp_path):
    script = """
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        if os.fork() == 0:
            os.setsid()
            if os.fork():
                os._exit(0)
            print("daemon", os.getpid()); train()
        time.sleep(99)
    """
    outcome = gate(image(tmp_path, script))
    assert outcome.result == "passed"
    assert not supervised.is_running(outcome.texts("log")[0].split()[1])
    assert not list(tmp_path.glob("knowngood-*"))
    assert not (tmp_path / "code/model").exists()


def test_a_flood_keeps_its_head_and_tail(tmp_path):
    command = (
        "echo first; seq 300000; head -c 9000000 /dev/zero | tr '\\0' x; echo; python train.py"
    )
    outcome = gate(image(tmp_path, "train()", command=command))
    assert outcome.result == "passed"
    assert outcome.size < 1.1 * 1024**2
    assert outcome.texts("log")[0] == "first"
    assert outcome.texts("log")[-1] == "epoch done, loss 0.5"


def test_the_peak_is_recorded(tmp_path):
    report = gate(image(tmp_path, "x = b'x' * (80 << 20); del x; train(); time.sleep(99)")).report
    assert 75 << 20 < report["peak_memory"] < 120 << 20


def test_find_sees_the_data_in_a_working_copy(tmp_path):
    script = "assert subprocess.check_output(['find', 'data', '-type', 'f']); train()"
    env = image(tmp_path, script, files={"data/pairs": "a b"}, links=["data"])
    assert gate(env).result == "passed"


def test_an_interrupted_gate_is_inconclusive_and_cleans_up(tmp_path):
    marker = tmp_path / "pid"
    script = f"train(); os.symlink(str(os.getpid()), {str(marker)!r}); time.sleep(99)"
    process = supervised.start_gate(image(tmp_path, script), grace=50)
    while not marker.is_symlink() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert supervised.finish(process).result == "runner-error"
    assert not supervised.is_running(marker.readlink())


def test_a_missing_code_folder_says_nothing_of_training(tmp_path):
    env = image(tmp_path)
    (tmp_path / "code").rename(tmp_path / "elsewhere")
    assert gate(env).report["verdict"] == "inconclusive"


def test_it_stops_a_workload_short_of_a_full_disk(tmp_path):
    (tmp_path / "disk").mkdir()
    env = image(tmp_path, "open('junk', 'w').write('x' * (19 << 20)); time.sleep(99)")
    mount = ["sh", "-c", 'mount -t tmpfs -o size=20m tmpfs "$TMPDIR" && exec "$@"', "sh"]
    outcome = gate({**env, "TMPDIR": str(tmp_path / "disk")}, [*supervised.CONTAINED, *mount])
    assert outcome.result == "disk-full"
