import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from knowngood.matrix import document, file, values
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.model import json_schema
from knowngood.system.errors import InputError
from tests.support import ROOT

CELLS = "matrix: {framework: dynet, gpu: cpu}\n"
WORKLOAD = CELLS + "image: lab\nworkload:\n  command: python train.py\n  epoch_done: done\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, encoding="utf-8"):
        Path("matrix.yaml").write_bytes(text.encode(encoding))
        return file.load(Path("matrix.yaml"), LayerLibrary.load(tmp_path)).matrix

    return load


@pytest.mark.parametrize(
    ("axis", "spellings", "meaning"),
    [
        ("gpu", ["sm_86", "SM86", "8.6", "86", "RTX 3090", "[sm86]"], "sm86"),
        ("gpu", ["cpu", "CPU"], "cpu"),
        ("driver", ["r535", "535", "535.104.05", "'535'"], 535),
        ("driver", ["any", "Any"], None),
        ("cuda", ["11.1", "'11.1'", "11.1.1"], "11.1"),
        ("cuda", ["12", "12.0"], "12.0"),
    ],
)
def test_spellings_of_one_value(load, axis, spellings, meaning):
    for spelling in spellings:
        axes = {"framework": "PyTorch", "cuda": "11.8", "gpu": "sm86", axis: spelling}
        (block,) = load("matrix:\n" + "".join(f"  {k}: {v}\n" for k, v in axes.items())).matrix
        assert getattr(block, axis) == (meaning,)
        assert block.framework[0].name == "torch"


def test_scalars_stay_as_typed():
    assert document.parse("a: [11.10, 010, no, 1e3]", "f").plain() == {
        "a": ["11.10", "010", "no", "1e3"]
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_files_saved_on_windows(load, encoding):
    text = CELLS + "exclude:\n- {gpu: cpu, reason: défunt}\n"
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)


def test_anchors_and_merge_keys(load):
    matrix = load(
        "x-usual: &usual {framework: dynet, cuda: 11.8, gpu: &gpus [sm70, sm86]}\n"
        "matrix:\n- *usual\n- {<<: *usual, framework: torch}\n"
        "exclude: {gpu: *gpus}\n"
    )
    assert [block.framework[0].name for block in matrix.matrix] == ["dynet", "torch"]
    assert matrix.matrix[1].gpu == matrix.exclude[0].gpu == ("sm70", "sm86")


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        (
            "matrix:\n  gpu: cpu\n  framwork: dynet\n",
            3,
            'unknown key "framwork". Did you mean "framework"?',
        ),
        ("matrix:\n  gpu: cpu\n  framework: dinet\n", 3, 'Did you mean "dynet"?'),
        ("matrix:\n  gpu: cpu\n  framework: dynet\n  gpu: sm86\n", 4, '"gpu", first on line 2'),
        ("matrix:\n\tgpu: cpu\n", 2, "a tab"),
        ("matrix:\n  framework: dynet\n  cuda: 11.8\n  gpu:\n  - sm86\n  - banana\n", 6, "banana"),
        ("matrix:\n  framework: dynet\n  gpu: sm86\n", 3, 'needs a "cuda"'),
        ("image: x\nmatrix:\n  gpu: cpu\n", 2, '"framework" is missing'),
        ("matrix:\n  framework: []\n  gpu: cpu\n", 2, "empty"),
        ("image: x\nversion: 2\n", 2, "upgrade"),
        (CELLS + "image: My Image\n", 2, "not an image name"),
        (CELLS + "registry: lab\n", 2, "not a registry"),
        (CELLS + "gate:\n  timeout: soon\n", 3, "not a duration"),
        (CELLS + "gate:\n  memory: 8\n", 3, "with its unit"),
        (CELLS + "gate:\n  repeat: 0\n", 3, "greater than or equal to 1"),
        (CELLS + "gate: [1]\n", 2, "expected keys and values"),
        (CELLS + "exclude:\n- reason: all\n", 3, "at least one axis"),
        (CELLS + "known_bad:\n- reason: x\n  cuda: '<<3'\n", 4, "range of CUDA"),
        (CELLS + "runners:\n  a: {type: docker, gpu: sm86}\n", 3, 'needs "host"'),
        (CELLS + "---\nimage: x\n", 3, "second document"),
        (CELLS + "image: *nothing\n", 2, "no finished anchor"),
        (CELLS + "image: \x01\n", 2, "control character"),
        (WORKLOAD + "  loss: '(\n", 7, "not valid YAML"),
        (WORKLOAD + "  loss: '('\n", 6, "regular expression"),
        (WORKLOAD + '  loss: "(\\S+)"\n', 6, "single quotes"),
        (WORKLOAD + "  loss: loss\n", 6, "needs a group"),
        (WORKLOAD + "  git: ../code\n", 6, "revision"),
        (WORKLOAD + "  data: corpus:/opt/knowngood/lib\n", 6, "belongs to the image"),
        (WORKLOAD.replace("done: done", "done: '.*'"), 5, "proves nothing"),
        ("version:\u00a01\n" + CELLS, 2, "no-break space"),
        ("```yaml\n" + CELLS, 1, "Markdown fence"),
        ("", 1, "expected keys"),
    ],
)
def test_errors_name_their_line(load, text, line, says):
    with pytest.raises(InputError) as raised:
        load(text)
    assert str(raised.value).startswith(f"matrix.yaml:{line}: ")
    assert says in str(raised.value)


def test_a_password_in_the_registry_is_not_repeated(load):
    with pytest.raises(InputError, match="docker login") as raised:
        load(CELLS + "registry: me:hunter2@registry.example.org\n")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (
            "x-0: &0 a\n" + "".join(f"x-{n + 1}: &{n + 1} [{f'*{n},' * 10}]\n" for n in range(12)),
            "values",
        ),
        ("x-0: &0 a\n" + "".join(f"x-{n + 1}: &{n + 1} [*{n}]\n" for n in range(2000)), "deep"),
        ("a: " + "[" * 100_000, "deep|depth"),
        ("#" * 2_000_001, "limit"),
    ],
    ids=["aliases", "alias-depth", "depth", "size"],
)
def test_limits(load, text, says):
    with pytest.raises(InputError, match=says):
        load(text)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("30m", 1800), ("1h30m", 5400), ("2 Hours", 7200), ("0.5s", 0.5)],
)
def test_durations(text, seconds):
    assert values.parse_duration(text) == seconds


def test_sizes():
    assert {values.parse_size(text) for text in ("8G", "8 GB", "8gi", "8GiB", "8192M")} == {8 << 30}


def test_data_in_each_form(load):
    mounts = load(WORKLOAD + "  data: [corpus, ../text, 'a:/b:ro', {source: c, target: d}]\n")
    assert [(mount.source, mount.target) for mount in mounts.workload.data] == [
        ("corpus", "corpus"),
        ("../text", "text"),
        ("a", "/b"),
        ("c", "d"),
    ]


def test_the_environment_can_replace_the_registry(load, monkeypatch):
    monkeypatch.setenv("KNOWNGOOD_REGISTRY", "none")
    assert load(CELLS + "registry: registry.example.org/lab\n").registry is None


def keys_of(schema):
    sections = {"Matrix": schema, **schema["$defs"]}
    return {
        (name, key): details["description"]
        for name, section in sections.items()
        for key, details in section["properties"].items()
    }


def test_the_schema_is_published_and_fits_the_shipped_files():
    schema = json.loads((ROOT / "docs/matrix.schema.json").read_text())
    assert keys_of(schema) == keys_of(json_schema()), "Run: python scripts/matrix_reference.py"
    for name in ("matrix.yaml", "src/knowngood/matrix/starter.yaml"):
        jsonschema.validate(yaml.safe_load((ROOT / name).read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"matrx": []}, schema)


def test_any_damage_gives_a_clear_error(load):
    sample = WORKLOAD + "  data: [a]\n  env: {A: 1}\ngate: {memory: 1G}\nexclude: [{gpu: cpu}]\n"

    @settings(derandomize=True, max_examples=150, deadline=None, database=None)
    @given(
        st.integers(0, len(sample)),
        st.integers(0, 9),
        st.text("[]{}:,&*!-? \n\t'\"~<a1.", max_size=4),
    )
    def damaged(start, length, text):
        try:
            outcome = load(sample[:start] + text + sample[start + length :])
        except InputError as error:
            outcome = error
        assert hasattr(outcome, "gate") or str(outcome).startswith("matrix.yaml:")

    damaged()
