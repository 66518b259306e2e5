import itertools
import json
import subprocess
import sys

import pytest

from knowngood.cli import invoke
from knowngood.cuda import compat
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.archs import parse_archs
from knowngood.system.errors import InputError

UNSUPPORTED = "arch-unsupported-by-toolkit"


@pytest.mark.parametrize(
    ("cuda", "gpu", "driver", "archs", "verdict", "cause"),
    [
        # The toolkit and the GPU.
        ("11.1", "sm86", None, None, "works", None),
        ("11.1", "sm30", None, None, "fails", UNSUPPORTED),
        ("12.0", "K80", None, None, "fails", UNSUPPORTED),
        ("13.0", "V100", None, None, "fails", UNSUPPORTED),
        ("11.0", "RTX 3090", None, None, "depends", UNSUPPORTED),
        ("10.2", "A100", None, None, "depends", UNSUPPORTED),
        # The code and the GPU.
        ("11.0", "RTX 3090", None, "sm_80", "works", None),
        ("11.1", "A100", None, "sm_86,compute_86", "fails", "no-kernel-image"),
        ("10.2", "sm86", None, "sm_70,sm_75", "fails", "no-kernel-image"),
        ("10.2", "sm86", None, "7.5+PTX", "works", None),
        ("11.0", "sm86", None, "sm_86", "fails", UNSUPPORTED),
        ("11.8", "sm90", None, "sm_90a", "fails", UNSUPPORTED),
        ("12.8", "sm100", None, "sm_100f", "fails", UNSUPPORTED),
        # The driver and the runtime.
        ("11.8", "sm86", "470.57.02", "sm_86", "works", None),
        ("11.8", "sm86", "470.57.02", None, "depends", "ptx-too-new"),
        ("11.8", "sm70", "450.80.02", "sm_70", "works", None),
        ("11.8", "sm70", "450.51.05", "sm_70", "fails", "driver-too-old"),
        ("11.8", "sm70", "450", "sm_70", "depends", "driver-too-old"),
        ("10.2", "sm70", "440", None, "works", None),
        ("10.2", "sm70", "418.67", None, "fails", "driver-too-old"),
        ("12.8", "sm90", "570.124.06", "compute_90", "works", None),
        ("13.0", "sm90", "575", None, "fails", "driver-too-old"),
        # Forward compatibility.
        ("12.4", "A100", "470", "compute_80", "depends", "driver-too-old"),
        ("12.4", "RTX 3090", "470", None, "fails", "driver-too-old"),
        ("12.4", "sm80", "470", None, "fails", "driver-too-old"),
        ("12.1", "A100", "450.102.04", None, "depends", "driver-too-old"),
        ("13.2", "H100", "535", None, "depends", "driver-too-old"),
        ("12.4", "A100", "510", None, "fails", "driver-too-old"),
        # The driver and the PTX.
        ("12.4", "sm86", "535", "compute_80", "fails", "ptx-too-new"),
        ("12.4", "sm86", "535", "sm_80,compute_86", "works", None),
        ("12.4", "sm86", None, "compute_80", "depends", "ptx-too-new"),
        ("10.2", "K80", None, "compute_37", "works", None),
        ("12.6", "sm86", "555", "compute_80", "works", None),
        ("11.8", "sm37", None, "compute_35", "fails", "ptx-too-new"),
        # The driver and the GPU.
        ("11.8", "sm89", "470", "sm_86", "fails", "driver-too-old"),
        ("12.9", "Xavier", None, None, "fails", "driver-too-old"),
        ("11.4", "K80", "535", None, "fails", "driver-dropped-gpu"),
        ("11.4", "K80", "474.30", None, "works", None),
        ("12.9", "GTX 1080", "580", None, "works", None),
        ("12.9", "GTX 1080", "590", None, "fails", "driver-dropped-gpu"),
    ],
)
def test_verdicts(cuda, gpu, driver, archs, verdict, cause):
    answer = compat.check(cuda, gpu, driver, archs and (archs,))
    assert (answer.verdict, answer.cause) == (verdict, cause), answer.reason
    assert (answer.depends_on is not None) == (verdict == "depends")


@pytest.mark.parametrize(
    ("target", "runs"),
    [
        ("sm_80", [80, 86, 89]),
        ("sm_86", [86, 89]),
        ("sm_87", [87]),
        ("sm_100", [100, 103]),
        ("sm_90a", [90]),
        ("compute_90a", [90]),
        ("compute_100f", [100, 103]),
        ("sm_120f", [120, 121]),
        ("compute_90", [90, 100, 101, 103, 120, 121]),
    ],
)
def test_where_code_runs(target, runs):
    (code,) = parse_archs(target)
    assert list(filter(code.runs_on, (75, 80, 86, 87, 89, 90, 100, 101, 103, 120, 121))) == runs


@pytest.mark.parametrize(
    "text",
    [
        "['sm_75', 'sm_86', 'compute_86']",
        "7.5 8.6+PTX",
        "75-real;86-real;86-virtual",
        "-gencode arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=[sm_86,compute_86]",
    ],
)
def test_targets_as_build_tools_spell_them(text):
    assert list(map(str, parse_archs(text))) == ["sm_75", "sm_86", "compute_86"]


def test_dynets_default_targets_are_refused_before_any_build():
    answer = compat.check("11.1", "V100", archs=("compute_30", "sm_70"))
    assert (answer.verdict, answer.cause) == ("fails", UNSUPPORTED)
    assert answer.reason == (
        "CUDA 11.1 cannot compile for compute_30. The last toolkit that can is 10.2."
    )


def test_ptx_from_11_1_on_a_v100_with_an_11_0_driver():
    answer = compat.check("11.1", "Tesla V100", "450.102.04", ("sm_61", "compute_61"))
    assert (answer.verdict, answer.cause) == ("fails", "ptx-too-new")
    assert "455" in answer.reason


def test_the_ptx_is_that_of_the_compiler_not_the_runtime():
    asked = ("11.1", "sm86", "455", ("compute_80",))
    assert compat.check(*asked).verdict == "works"
    assert compat.check(*asked, ptx_cuda="11.2").cause == "ptx-too-new"


@pytest.mark.parametrize(
    "asked", [("13.9", "sm90"), ("14.0", "sm86", "650"), ("12.9", "sm130"), ("12.4", "sm86", "700")]
)
def test_newer_than_the_table_warns(asked):
    answer = compat.check(*asked)
    assert answer.verdict != "fails"
    assert "newer than the table" in answer.warnings[0]


def test_a_failure_at_times_warns_and_repeats():
    answer = compat.check("11.1", "RTX 3090")
    assert (answer.verdict, answer.repeat, answer.nearest) == ("works", 3, "CUDA 11.2 on sm86")
    assert "at random" in answer.warnings[0]
    for steady in (compat.check("11.2", "sm86"), compat.check("11.1", "sm75")):
        assert (steady.warnings, steady.repeat, steady.nearest) == ((), 1, None)


@pytest.mark.parametrize(
    ("framework", "command", "count"),
    [
        ("paddle", "paddle train --parallel_nn=true", 1),
        ("paddle", "paddle train --parallel_nn", 1),
        ("paddle", "paddle train --parallel_nn=False", 0),
        ("paddle", None, 0),
        ("torch", "train --parallel_nn", 0),
    ],
)
def test_paddles_parallel_nn(framework, command, count):
    assert len(compat.known_problems(framework, None, "cpu", None, command, ())) == count
    answer = compat.check("11.8", "sm86", framework=framework, command=command)
    assert answer.cause == ("known-bad" if count else None)


def test_users_add_their_own():
    mine = [compat.KnownBad("NCCL hangs.", cuda=">=12,<12.4", gpus=("sm90",), drivers=(535,))]
    answer = compat.check("12.2", "H100", "535.54.03", known_bad=mine)
    assert (answer.verdict, answer.cause, answer.reason) == ("fails", "known-bad", "NCCL hangs.")
    for other in (("12.2", "sm90", "550"), ("12.2", "sm90"), ("11.8", "sm90", "535")):
        assert compat.check(*other, known_bad=mine).verdict == "works"


@pytest.mark.parametrize(
    ("specifier", "matches"),
    [
        ("11.1", ["11.1"]),
        ("11.*", ["11.1", "11.8"]),
        ("12", ["12.0"]),
        ("!=11.8", ["11.1", "12.0"]),
    ],
)
def test_cuda_selectors(specifier, matches):
    mine = [compat.KnownBad("No.", cuda=specifier)]
    found = [
        cuda
        for cuda in ("11.1", "11.8", "12.0", None)
        if compat.known_problems(None, cuda, "sm70", None, None, mine)
    ]
    assert found == matches


@pytest.mark.parametrize("selector", [{"cuda": "<<11"}, {"cuda": "11.10"}, {"command": "("}])
def test_a_bad_selector_is_refused(selector):
    with pytest.raises(InputError):
        compat.KnownBad("No.", **selector)


@pytest.mark.parametrize(
    ("cuda", "compiler", "verdict"),
    [
        ("11.1", "gcc 10.2.1", "works"),
        ("11.1", "g++-11", "fails"),
        ("12.3", "GCC13", "fails"),
        ("11.8", "gcc-5", "fails"),
        ("12.4", "clang++-17", "works"),
        ("11.1", "clang-10", "depends"),
    ],
)
def test_host_compilers(cuda, compiler, verdict):
    answer = compat.check(cuda, "sm75", compiler=compiler)
    assert answer.verdict == verdict
    assert answer.cause == (None if verdict == "works" else "host-compiler-unsupported")


@pytest.mark.parametrize(
    ("asked", "nearest"),
    [
        (("11.1", "sm30"), "CUDA 10.2 on sm30"),
        (("13.0", "sm70", "580"), "CUDA 12.9 on sm70 with driver 580"),
        (("12.4", "sm86", "535"), "CUDA 12.4 on sm86 with driver 535, built for sm_86"),
        (("10.2", "sm86", None, ("sm_75",)), "CUDA 11.2 on sm86, built for sm_86"),
        (("11.8", "RTX 5090"), "CUDA 12.8 on sm120"),
        (("11.1", "sm86", "450"), "CUDA 11.2 on sm86 with driver 460"),
        (("10.1", "K80", "535"), "CUDA 10.1 on sm37 with driver 470"),
        (("11.4", "sm37", "535"), "CUDA 11.4 on sm37 with driver 470"),
        (("11.4", "sm21"), None),
    ],
)
def test_nearest(asked, nearest):
    assert compat.check(*asked).nearest == nearest


def test_whatever_fails_has_a_nearest_that_works():
    gpus = ("sm30", "sm37", "sm61", "sm86", "sm120")
    for asked in itertools.product(("9.0", "11.0", "12.4", "13.5"), gpus, (None, "418", "620")):
        answer = compat.check(*asked)
        if answer.verdict != "works":
            near = answer.alternative.to_json()
            found = compat.check(*near.values())
            assert (found.verdict, found.warnings) == ("works", ()), asked


def test_an_answer_names_one_range_of_drivers():
    only_ptx = compat.check("12.4", "V100", archs=("compute_70",))
    assert only_ptx.depends_on == "the driver being 550 to 580"
    assert "525" not in only_ptx.reason
    assert compat.check("12.4", "V100").reason.endswith(
        "Its PTX, where that is used, needs driver 550. The driver must be 525 to 580."
    )


def test_the_tables_are_in_order():
    rows = list(tables.toolkits().values())
    for column in ("name", "paired", "floor", "ptx"):
        values = [tables.version(getattr(row, column)) for row in rows]
        assert values == sorted(values), column
    assert (compat.min_driver("11.8"), compat.ptx_driver("11.8")) == ("450.80.02", "520")
    assert compat.can_target("11.1", "sm86")
    assert not compat.can_target("11.0", "sm86")


@pytest.mark.parametrize(
    ("arguments", "code", "key", "value"),
    [
        ("--cuda 11.1 --gpu rtx3090 --driver any", 0, "gpu", "sm86"),
        ("--cuda 11.0 --gpu 8.6", 0, "verdict", "depends"),
        ("--cuda 11.8 --gpu 90 --archs sm_80 --archs sm_86", 1, "cause", "no-kernel-image"),
        ("--cuda 11.8 --gpu 86 --framework PaddlePaddle --command=--parallel_nn", 1, "repeat", 1),
        ("--cuda 11.8 --gpu 86 --framework padle", 2, "exit_code", 2),
        ("--cuda 11.10 --gpu sm86", 2, "exit_code", 2),
        ("--cuda 11.8 --gpu sm86 --archs ampere", 2, "exit_code", 2),
    ],
)
def test_the_command(capsys, arguments, code, key, value):
    assert invoke(["check", *arguments.split(), "--json"]) == code
    assert json.loads(capsys.readouterr().out)[key] == value


def test_the_command_applies_a_matrixs_known_bad(tmp_path, capsys):
    (tmp_path / "matrix.yaml").write_text(
        "version: 1\nimage: x\nmatrix: {framework: torch, gpu: cpu}\n"
        "known_bad: [{reason: Bad nodes., gpu: H100}]\n"
    )
    assert invoke(["check", "--cuda=12.4", "--gpu=sm90", "-f", str(tmp_path / "matrix.yaml")]) == 1
    assert capsys.readouterr().out == "fails (known-bad): Bad nodes.\n"


def test_the_command_imports_nothing_heavy():
    script = (
        "import sys; from knowngood.cli import invoke;"
        "invoke(['check', '--cuda', '11.1', '--gpu', 'sm30']);"
        "print(sorted({'docker', 'pydantic', 'requests', 'rich', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines() == [
        f"fails ({UNSUPPORTED}): CUDA 11.1 cannot compile for sm30 (Kepler). "
        "The last toolkit that can is 10.2.",
        "Nearest that works: CUDA 10.2 on sm30.",
        "[]",
    ]
