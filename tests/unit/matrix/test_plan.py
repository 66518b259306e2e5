import pytest

from knowngood.system.errors import InputError
from tests.support.evidence import open_project


@pytest.fixture
def plan(tmp_path):
    return lambda text: open_project(tmp_path, text).plan


def by_id(plan):
    return {cell.id: cell for cell in plan.cells}


def test_the_product_of_the_axes(plan):
    found = plan(
        "matrix: {framework: dynet, cuda: [11.1, 11.8], gpu: [cpu, sm86], driver: [any, 535]}"
    )
    assert list(by_id(found)) == [
        "dynet-cpu",
        "dynet-cuda11.1-sm86",
        "dynet-cuda11.1-sm86-r535",
        "dynet-cuda11.8-sm86",
        "dynet-cuda11.8-sm86-r535",
    ]


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ("framework: dynet, cuda: 11.1, gpu: sm30", "arch-unsupported-by-toolkit"),
        ("framework: dynet, cuda: 13.0, gpu: sm70", "arch-unsupported-by-toolkit"),
        ("framework: torch, cuda: 12.9, gpu: sm86, driver: 470", "driver-too-old"),
        ("framework: paddle, cuda: 11.8, gpu: sm90", "no-kernel-image"),
        ("framework: marian, cuda: 11.8, gpu: sm86", "no-framework-build"),
    ],
)
def test_what_cannot_work_is_excluded_with_its_reason(plan, axes, cause):
    (cell,) = plan(f"matrix: {{{axes}}}").cells
    assert (cell.to_json()["status"], cell.cause) == ("excluded", cause)
    assert cell.reason


def test_cuda_11_10_is_not_11_1(plan):
    try:
        ids = list(by_id(plan("matrix: {framework: python, cuda: 11.10, gpu: sm86}")))
    except InputError as error:
        ids = [str(error)]
    assert "11.10" in ids[0]


def test_a_combination_that_fails_at_times_warns_and_repeats(plan):
    text = "matrix: {framework: dynet, cuda: [11.1, 11.8], gpu: sm86}\n"
    old, new = plan(text).cells
    assert (old.repeat, len(old.warnings), new.repeat, new.warnings) == (3, 1, 1, ())
    assert plan(text + "gate: {repeat: 1}").cells[0].repeat == 1


def test_exclude_then_include(plan):
    found = plan(
        "matrix: {framework: dynet, cuda: 11.8, gpu: [cpu, sm70, sm75]}\n"
        "include: {framework: dynet, cuda: 11.8, gpu: sm75}\n"
        "exclude:\n- {gpu: [sm70, sm75], reason: no such nodes}\n- {gpu: sm90}\n"
    )
    assert [cell.reason for cell in found.cells] == [None, "no such nodes", None]
    (warning,) = found.warnings
    assert "matrix.yaml:5: this exclude matches no cell" in warning


def test_a_labs_own_known_bad_combination(plan):
    found = plan(
        "matrix: {framework: python, cuda: [11.8, 12.4], gpu: sm86}\n"
        "known_bad: {cuda: '>=12', command: --fused, reason: fused kernels crash}\n"
        "image: lab\nworkload: {command: train --fused, epoch_done: done}\n"
    )
    assert [cell.cause for cell in found.cells] == [None, "known-bad"]


def test_a_known_bad_release_spares_the_others(plan):
    found = plan(
        "matrix: {framework: [torch==2.5.1, torch==2.6.0], cuda: 12.4, gpu: sm86}\n"
        "known_bad: {framework: torch==2.5.1, reason: leaks memory}\n"
    )
    assert [cell.cause for cell in found.cells] == ["known-bad", None]


def test_ids_gain_a_version_only_where_they_would_collide(plan):
    found = plan(
        "matrix:\n"
        "- {framework: [torch==2.5.1, torch==2.6.0], python: [3.10, 3.12], gpu: cpu}\n"
        "- {framework: torch==2.5.1, python: 3.10, cuda: 12.4, gpu: sm86}\n"
        "- {framework: [torch, torch==2.5.1], cuda: 12.4, gpu: sm90}\n"
        "exclude: {name: torch, python: 3.12, framework: torch==2.5.1}\n"
    )
    assert {cell.id: cell.cause for cell in found.cells} == {
        "torch-2.5.1-py3.10-cpu": None,
        "torch-2.5.1-py3.12-cpu": "excluded-by-user",
        "torch-2.6.0-py3.10-cpu": None,
        "torch-2.6.0-py3.12-cpu": None,
        "torch-cuda12.4-sm86": None,
        "torch-cuda12.4-sm90": None,
        "torch-2.5.1-cuda12.4-sm90": None,
    }


def test_blocks_that_differ_in_no_version_need_a_name(plan):
    text = "matrix:\n- {framework: torch, gpu: cpu}\n- {framework: torch, pip: timm, gpu: cpu%s}"
    with pytest.raises(InputError, match=r"matrix.yaml:3: .* torch-cpu .*matrix.yaml:2"):
        plan(text % "")
    assert list(by_id(plan(text % ", name: new"))) == ["torch-cpu", "new-cpu"]


def test_the_first_framework_is_the_files_first(plan):
    found = plan("include: {framework: torch, gpu: cpu}\nmatrix: {framework: dynet, gpu: cpu}")
    assert found.first_name == "torch"


def test_selecting(plan):
    found = plan("matrix: {framework: dynet, cuda: 11.8, gpu: [cpu, sm86], driver: [535, 550]}")
    assert len(found.select(["*sm86*"])) == len(found.select(["dynet-cuda11.8-sm86"])) == 2
    assert [cell.id for cell in found.select(["*r550", "dynet-cpu"])] == [
        "dynet-cpu",
        "dynet-cuda11.8-sm86-r550",
    ]
    with pytest.raises(InputError, match='Did you mean "dynet-cpu"'):
        found.select(["dinet-cpu"])


def test_too_many_cells(plan):
    gpus, drivers = "sm86," * 300, "535," * 300
    with pytest.raises(InputError, match="more than 50,000 cells"):
        plan(f"matrix: {{framework: dynet, cuda: 11.8, gpu: [{gpus}], driver: [{drivers}]}}")
