"""Which cells `./dev run` takes. The hosts are described, not real: no GPU is used."""

import pytest

from knowngood.cuda.host.machine import Gpu, Host
from knowngood.pipeline.project import Project
from scripts import dev_run
from tests.support import ROOT

RTX_3090 = Gpu(0, "NVIDIA GeForce RTX 3090", "sm86")


@pytest.fixture(scope="module")
def cells():
    return Project.open(ROOT / "matrix.yaml").plan.cells


def test_two_rtx_3090s_take_one_cell_and_say_how_long(cells, capsys):
    host = Host("535.104.05", (RTX_3090, RTX_3090))
    assert dev_run.gpu_cells(cells, host, has_toolkit=True) == ["dynet-cuda11.2-sm86"]
    assert " minutes " in capsys.readouterr().err


def test_a_cell_that_is_known_to_hang_is_named_but_not_taken(cells, capsys):
    host = Host("580.65.06", (Gpu(0, "NVIDIA A100-SXM4-40GB", "sm80"),))
    assert dev_run.gpu_cells(cells, host, has_toolkit=True) == ["dynet-cuda11.2-sm80"]
    said = " ".join(capsys.readouterr().err.split())
    assert "hang" in said
    assert "./dev run dynet-cuda11.1-sm80" in said


@pytest.mark.parametrize(
    ("host", "has_toolkit", "said"),
    [
        (Host("535.104.05", (RTX_3090,)), False, "nvidia-container-toolkit"),
        (Host("440.33.01", (RTX_3090,)), True, "No DyNet cell suits"),
        (Host(fault="NVML cannot start."), True, "NVML cannot start."),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained(cells, capsys, host, has_toolkit, said):
    assert dev_run.gpu_cells(cells, host, has_toolkit=has_toolkit) == []
    assert said in capsys.readouterr().err


def test_no_gpu_needs_no_remark(cells, capsys):
    assert dev_run.gpu_cells(cells, Host(), has_toolkit=False) == []
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("arguments", "defaults"),
    [([], True), (["--strict"], True), (["torch-cpu"], False), (["-f", "other.yaml"], False)],
)
def test_the_default_cells_apply_only_when_none_is_named(arguments, defaults):
    assert dev_run.names_no_cell(arguments) is defaults
