"""`explain`, given the environment too. The releases and their days are real."""

import json

import pytest

from knowngood.cli import invoke
from tests.support.environments import Environment, traceback

MINE = ("/srv/train.py", "model(batch)")
THROUGH_PEFT = (MINE, ("peft/model.py", "self.base(past)"), ("transformers/a.py", "past.length()"))
SURPRISE = "AttributeError: 'tuple' object has no attribute 'length'"
IN_OTTER = (MINE, ("otters/swim.py", "return rows.kind"))


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    return Environment(tmp_path / "env")


@pytest.fixture
def explain(tmp_path, capsys, env):
    def run(*frames, error, flags=("--python", str(env.root))):
        (tmp_path / "log").write_text("\n".join(traceback(*frames, error=error)))
        assert invoke(["explain", str(tmp_path / "log"), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out.replace(f"{env.root}/bin/python -m pip", "PIP"))

    return run


def add_otter(env, builder, *requires):
    env.add("sea-otter", "2.0", {"otters/swim.py": b""}, requires, builder)


def test_an_old_package_gets_the_release_of_its_time(env, explain):
    env.add("peft", "0.11.1")
    env.add("transformers", "4.57.1")
    assert explain(*THROUGH_PEFT, error=SURPRISE, flags=())["cause"] is None
    found = explain(*THROUGH_PEFT, error=SURPRISE)
    assert (found["cause"], found["line"]) == ("package-conflict", SURPRISE)
    assert found["fix"].startswith("peft 0.11.1 is from 2024-05, ")
    assert 'PIP install "transformers<=4.41.0". Or upgrade it: PIP install -U peft.' in found["fix"]
    assert "likeliest" in found["notes"][0]


@pytest.mark.parametrize(
    "listing",
    ["peft==0.11.1\ntransformers==4.57.1\n", "peft 0.11.1 pypi_0 pypi\r\ntransformers  4.57.1\r\n"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_pasted_list_serves_too(explain, tmp_path, listing, encoding):
    (tmp_path / "list").write_bytes(listing.encode(encoding))
    found = explain(*THROUGH_PEFT, error=SURPRISE, flags=("--env", str(tmp_path / "list")))
    assert ' pip install "transformers<=4.41.0".' in found["fix"]


@pytest.mark.parametrize(
    ("peft", "frames", "error"),
    [
        ("0.17.1", THROUGH_PEFT, SURPRISE),
        ("0.11.1", THROUGH_PEFT, "FileNotFoundError: weights.bin"),
        ("0.11.1", (*THROUGH_PEFT, MINE), SURPRISE),
        ("0.11.1", (*THROUGH_PEFT[:2], ("transformers/a.py", "raise TypeError(")), "TypeError: no"),
        ("0.11.1", (MINE, ("trl/a.py", "model(x)"), *THROUGH_PEFT[1:]), SURPRISE),
        ("0.11.1", THROUGH_PEFT, f"{SURPRISE}\nepoch 2 loss 0.51"),
    ],
    ids=["same age", "a file", "own code", "refused", "a new package uses it", "it went on"],
)
def test_age_alone_blames_nothing(env, explain, peft, frames, error):
    for name, release in {"peft": peft, "transformers": "4.57.1", "trl": "0.24.0"}.items():
        env.add(name, release)
    assert explain(*frames, error=error)["cause"] is None


def test_a_framework_that_calls_an_old_package_does_not_clear_it(env, explain):
    for name, release in {"peft": "0.11.1", "transformers": "4.57.1", "jax": "0.7.2"}.items():
        env.add(name, release)
    frames = (MINE, ("jax/api.py", "function(*args)"), *THROUGH_PEFT[1:])
    assert "transformers<=4.41.0" in explain(*frames, error=SURPRISE)["fix"]


def test_an_unmet_requirement_comes_before_age(env, explain):
    env.add("peft", "0.11.1", requires=["transformers>=4.30,<4.50", "torch>=9; extra == 'x'"])
    env.add("transformers", "4.57.1")
    found = explain(*THROUGH_PEFT, error=SURPRISE)
    assert found["rule"] == "requirement-not-met"
    assert 'PIP install "transformers<4.50,>=4.30"' in found["fix"]


def test_a_little_known_package_is_dated_by_its_builder(env, explain):
    env.add("pandas", "2.3.3")
    add_otter(env, "bdist_wheel (0.40.0)", "pandas")
    found = explain(*IN_OTTER, error=SURPRISE)
    assert found["cause"] is None, "pandas is not in the traceback, so it is only a suspect"
    fix = found["notes"][-1]
    assert "sea-otter 2.0 is from about 2023-08, a year or more before pandas 2.3.3" in fix
    assert "--exclude-newer 2023-08-12 --exclude-newer-package sea-otter=false sea-otter==2" in fix


@pytest.mark.parametrize(
    ("builder", "needs"),
    [("bdist_wheel (0.40.0)", "pandas>=2.3"), ("bdist_wheel (0.40.0)", "tqdm"), ("odd", "pandas")],
)
def test_a_guess_of_age_needs_grounds(env, explain, builder, needs):
    env.add("pandas", "2.3.3")
    env.add("tqdm", "4.67.1")
    add_otter(env, builder, needs)
    assert "sea-otter" not in str(explain(*IN_OTTER, error=SURPRISE))


def test_a_pin_takes_along_what_refuses_it(env, explain):
    env.add("numpy", "2.3.4")
    env.add("scipy", "1.16.2", requires=["numpy>=1.25"])
    env.add("pandas", "2.3.3", requires=["numpy>=2", "river"])
    env.add("xarray", "2025.1.0", requires=["brook"])
    env.add("brook", "1.0", requires=["numpy>=2.1"])
    error = "AttributeError: `np.NaN` was removed in the NumPy 2.0 release."
    assert 'PIP install "numpy<2" pandas xarray. Or' in explain(MINE, error=error)["fix"]


@pytest.mark.parametrize("wanted", ["numpy>=1.*", "numpy=1.2"])
def test_a_requirement_that_is_not_valid_is_passed_on(env, explain, wanted):
    env.add("numpy", "2.3.4")
    assert (
        wanted in explain(error=f"error: numpy 2.3.4 is installed but {wanted} is required")["fix"]
    )


def test_a_pasted_list_keeps_the_logs_installer(explain, tmp_path):
    (tmp_path / "list").write_text("numpy==2.3.4")
    error = "uv run train.py\n\nAttributeError: module 'numpy' has no attribute 'bool8'"
    assert "uv pip install" in explain(error=error, flags=("--env", str(tmp_path / "list")))["fix"]


def test_jax_for_the_cpu_stays_so(env, explain):
    env.add("jax", "0.6.0")
    error = "ModuleNotFoundError: No module named 'jax.experimental.maps'"
    assert '"jax<0.4.31"' in explain(MINE, error=error)["fix"]
    env.add("jax-cuda12-plugin", "0.6.0")
    assert '"jax[cuda12]<0.4.31"' in explain(MINE, error=error)["fix"]


def test_a_module_that_is_installed_was_sought_by_another_python(env, explain):
    error = "ModuleNotFoundError: No module named 'cv2'"
    assert "PIP install opencv-python" in explain(MINE, error=error)["fix"]
    env.add("opencv-python-headless", "4.10.0.84", {"cv2/__init__.py": b""})
    assert "ran with another Python" in explain(MINE, error=error)["fix"]


def test_a_finding_of_the_same_cause_is_the_fix_and_others_are_notes(env, explain):
    env.add("torchvision", "0.15.2", requires=["torch==2.0.1"])
    found = explain(MINE, error="RuntimeError: operator torchvision::nms does not exist")
    assert "PIP install torch==2.5.1 torchvision==0.20.1" in found["fix"]
    found = explain(MINE, error="RuntimeError: CUDA error: out of memory")
    assert "batch size" in found["fix"]
    assert found["notes"][-1].startswith("Also library-version-mismatch: torchvision 0.15.2")


def test_the_gpu_may_come_from_the_log(env, explain):
    error = "NVIDIA GeForce RTX 5090\nRuntimeError: CUDA error: no kernel image is available"
    fix = explain(MINE, error=error)["fix"]
    assert "PIP install torch==2.7.1 " in fix


def test_the_gates_cause_stands(env, explain):
    env.add("peft", "0.11.1")
    env.add("transformers", "4.57.1")
    error = f"{SURPRISE}\n\nknowngood: the gate's cause is workload-error"
    assert explain(*THROUGH_PEFT, error=error)["cause"] == "workload-error"


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--python", "absent"], "not a Python"), (["--env", "-"], "Only one of")],
)
def test_bad_input_is_named(capsys, flags, words):
    assert invoke(["explain", "-", *flags]) == 2
    assert words in capsys.readouterr().err
