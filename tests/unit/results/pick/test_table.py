"""The table knows at which drivers an answer can change. A new rule must not slip past it."""

import pytest

from knowngood.cuda.compat.tables import version
from knowngood.results.known_good import Failure, Image, Pass
from knowngood.results.pick import table
from knowngood.results.pick.fit import Fit, judge

DRIVERS = [None, "450.80", *(f"{b}{rest}" for b in range(380, 620, 5) for rest in ("", ".70.01"))]


@pytest.mark.parametrize(
    ("cuda", "gpu", "archs", "ptx_cuda"),
    [
        ("11.1", "sm35", ("sm_35", "compute_35"), "11.2"),
        ("12.4", "sm61", ("sm_61", "compute_61"), None),
        ("13.0", "sm86", (), None),
    ],
)
def test_it_gives_the_rank_that_judge_gives(cuda, gpu, archs, ptx_cuda):
    passed = tuple(Pass(gpu, None, driver, "") for driver in ("470.82.01", "550.54"))
    failed = (Failure(gpu, "460.27", "driver-too-old", ""),)
    image = Image("", "", cuda, gpu, archs, "", "", (), passed, failed, ptx_cuda)
    for kind in (gpu, "sm37", "sm89", "sm120"):
        row = table.answers(image, kind)
        for driver in DRIVERS:
            steps = [answer for at, answer in row["steps"] if at <= version(driver or "100")]
            stored, fit = row["named"].get(driver or "", steps[-1]), judge(image, kind, driver)
            rank = stored[0] if isinstance(stored, tuple) else None
            assert rank == (fit.evidence if isinstance(fit, Fit) else None), (kind, driver)
