import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowngood.cli import invoke
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.results import known_good
from knowngood.results.known_good import Failure, Image, KnownGood, Pass, Revoked
from knowngood.results.pick.choose import choose
from tests.support import nvml

AT = "2026-01-01T00:00:00Z"


def image(cell, passed, failed=(), archs=None, cause="hang"):
    """`torch-cuda11.8-sm86`, with the drivers under which it passed and failed."""
    framework, *cuda, gpu = cell.split("-")
    return Image(
        cell=cell,
        framework=framework,
        cuda=cuda[0].removeprefix("cuda") if cuda else None,
        gpu=gpu,
        archs=(gpu.replace("sm", "sm_"),) if archs is None else archs,
        digest=f"sha256:{cell}",
        reference=f"lab/ocrfix@{cell}",
        passed=tuple(Pass(gpu, None, driver, AT) for driver in passed),
        failed=tuple(Failure(gpu, driver, cause, AT) for driver in failed),
    )


def pick(images, driver, *sms, revoked=()):
    host = Host(driver, tuple(Gpu(index, "A GPU", sm) for index, sm in enumerate(sms)))
    return choose(host, KnownGood(AT, "ocrfix", tuple(images), revoked)).to_json()


RANKED = [
    image("a-cuda11.8-sm86", ["535.54.03"]),
    image("b-cuda11.8-sm86", ["525.60.13"]),
    image("c-cuda11.8-sm86", ["550.54.14"]),
    image("d-cuda11.8-sm80", ["535.104.05"]),
    image("e-cuda11.8-sm75", ["535.104.05"], archs=("sm_75", "compute_75")),
]


@pytest.mark.parametrize("best", range(len(RANKED)))
def test_the_nearest_evidence_wins_whatever_the_order(best):
    found = pick(RANKED[best:][::-1], "535.104.05", "sm86", "sm86")
    assert found["image"] == RANKED[best].reference
    assert found["extrapolated"] == found["reason"].startswith("Extrapolated") == (best > 0)


def test_equal_evidence_goes_by_the_matrix_order():
    twins = [image("z-cuda11.8-sm86", ["535.1"]), image("a-cuda12.2-sm86", ["535.1"])]
    assert pick(twins, "535.104.05", "sm86")["cell"] == "z-cuda11.8-sm86"


@pytest.mark.parametrize(
    ("candidate", "driver", "fits"),
    [
        (image("a-cuda11.8-sm86", ["535.1"], ["535.2"]), "535.1", False),
        (image("a-cuda11.8-sm86", ["535.1"], ["550.1"]), "535.1", True),
        (image("a-cuda11.8-sm86", ["535.1"], ["550.1"]), "570.1", False),
        (image("a-cuda11.8-sm86", ["535.1"], ["550.1"]), None, False),
        (image("a-cuda11.8-sm86", ["535.1"], ["470.1"], cause="ptx-too-new"), "570.1", True),
        (image("a-cuda12.4-sm86", ["550.1"]), "470.57.02", False),
        (image("a-cuda12.4-sm86", ["550.1"]), "535.1", True),
        (image("a-cuda12.4-sm86", ["550.1"], archs=("compute_86",)), "535.1", False),
        (image("a-cuda11.8-sm89", ["535.1"]), "535.1", False),
        (image("a-cuda11.8-sm75", ["535.1"], archs=()), "535.1", False),
        (image("a-cuda11.8-sm86", []), "535.1", False),
        (image("a-cpu", [None]), "535.1", False),
    ],
)
def test_what_fits_an_sm86_host(candidate, driver, fits):
    found = pick([candidate], driver, "sm86")
    assert (found["image"] is not None) == fits, found["reason"]


def test_a_pass_does_not_cover_an_older_release_below_the_floor():
    old = [image("a-cuda11.1-sm70", ["450.102.04"])]
    assert pick(old, "450.80.02", "sm70")["extrapolated"] is False
    assert "450.80.02" in pick(old, "450.51.05", "sm70")["reason"]


def test_a_revoked_image_is_never_picked():
    revoked = (Revoked(RANKED[0].digest, "wrong data"),)
    assert pick(RANKED, "535.1", "sm86", revoked=revoked)["cell"] == RANKED[1].cell


def test_one_image_must_suit_every_gpu():
    assert pick(RANKED, "535.1", "sm86", "sm80")["cell"] == "d-cuda11.8-sm80"
    found = pick(RANKED, "535.1", "sm61", "sm86")
    assert [found["image"], *(gpu["image"] for gpu in found["gpus"])] == [
        *(None, None, RANKED[0].reference)
    ]
    assert pick(RANKED, "535.1", None, "sm86")["image"] is None
    assert pick(RANKED, "540.4.0", "sm87")["image"] is None


@pytest.mark.parametrize(
    ("name", "fits"), [("NVIDIA H100 PCIe", True), ("NVIDIA GH200 480GB", False)]
)
def test_an_arm_host_gets_no_image(name, fits):
    published = KnownGood(AT, "ocrfix", (image("a-cuda12.4-sm90", ["550.1"]),))
    found = choose(Host("550.1", (Gpu(0, name, "sm90"),)), published).to_json()
    assert bool(found["image"]) == bool(found["gpus"][0]["image"]) == fits


DRIVERS = st.lists(
    st.sampled_from(["470.57.02", "535.54.03", "535.104.05", "550.54.14"]), max_size=2
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["sm80", "sm86"]), DRIVERS, DRIVERS), max_size=4))
def test_never_an_image_that_failed_on_such_a_host(histories):
    images = [image(f"f{n}-cuda11.8-{gpu}", *rest) for n, (gpu, *rest) in enumerate(histories)]
    cell = pick(images, "535.86.10", "sm86")["cell"]
    for chosen in (candidate for candidate in images if candidate.cell == cell):
        assert chosen.passed
        assert not any(f.gpu == "sm86" and f.driver.startswith("535") for f in chosen.failed)


@pytest.fixture
def published(tmp_path):
    images = (*RANKED, image("torch-cuda11.8-sm86", ["535.1"]), image("a-cpu", [None]))
    (tmp_path / "known-good.json").write_text(known_good.dumps(KnownGood(AT, "ocrfix", images)))
    return str(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "code", "out"),
    [
        ([], 1, ""),
        (["--device", "1"], 0, "lab/ocrfix@a-cuda11.8-sm86\n"),
        (["--device", "1", "--framework", "Torch"], 0, "lab/ocrfix@torch-cuda11.8-sm86\n"),
        (["--device", "2"], 2, ""),
        (["--framework", "jax"], 2, ""),
    ],
)
def test_the_command_prints_only_the_reference(published, tmp_path, capsys, arguments, code, out):
    (tmp_path / "smi").write_text("Quadro P400, 535.104.05\nNVIDIA A40, 535.104.05\n")
    assert invoke(["pick", "--from", published, "--smi", str(tmp_path / "smi"), *arguments]) == code
    assert capsys.readouterr().out == out


@pytest.mark.parametrize(
    ("cards", "machine", "code", "cell", "sms"),
    [
        ([nvml.Card("NVIDIA Graphics Device", 86)], {}, 0, "a-cuda11.8-sm86", ["sm86"]),
        ([nvml.Card(), nvml.Card(lost=True)], {}, 0, "a-cuda11.8-sm86", ["sm86"]),
        (
            [nvml.Card("A100", 80, mig=True)],
            {"driver": "470.57.02"},
            0,
            "d-cuda11.8-sm80",
            ["sm80"],
        ),
        ([], {}, 0, "a-cpu", []),
        ([nvml.Card(closed=True)], {}, 3, None, []),
        ([nvml.Card()], {"init_error": nvml.VERSION_MISMATCH}, 3, None, []),
    ],
)
def test_this_host_through_a_stand_in_nvml(published, tmp_path, cards, machine, code, cell, sms):
    done = subprocess.run(
        [sys.executable, "-m", "knowngood", "pick", "--from", published, "--json"],
        env=nvml.install(tmp_path / "nvml", *cards, **machine),
        capture_output=True,
    )
    found = json.loads(done.stdout)
    assert (done.returncode, found["cell"]) == (code, cell), done.stderr
    assert [gpu["sm"] for gpu in found["gpus"]] == sms
