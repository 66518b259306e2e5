import struct
from pathlib import Path

import pytest

from knowngood.cuda.inspection import inspect_path
from tests.support import cuda, fatbins
from tests.support.fatbins import library


@pytest.fixture
def judge(tmp_path):
    def judge(files, gpu, driver=None, **options):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        return inspect_path(tmp_path, gpu=gpu, driver=driver, **options)

    return judge


@pytest.mark.parametrize("real", cuda.REAL_LIBRARIES, ids=lambda real: Path(real["member"]).name)
def test_the_shapes_of_real_libraries(judge, real):
    data = library(real["groups"], isa=(6, 5))
    gpus = (35, 37, 50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 120)
    found = {sm: judge({"lib.so": data}, f"sm{sm}", "470" if sm < 89 else "580") for sm in gpus}
    assert [sm for sm in gpus if found[sm].verdict != "fails"] == real["runs_on"]
    assert {found[sm].verdict for sm in real["runs_on"] if sm < 90} == {"works"}


@pytest.mark.parametrize(
    ("groups", "gpu", "verdict"),
    [
        ({"sm80": 1}, "sm86", "works"),
        ({"sm75": 1, "sm86": 1}, "sm86", "fails"),
        ({"sm80 sm90": 1, "sm80": 1}, "sm90", "fails"),
        ({"sm75 sm86": 300, "sm75 sm86 sm90": 1}, "sm90", "fails"),
        ({"sm75 sm86": 8, "sm75": 1}, "sm86", "depends"),
        ({"sm75 sm86": 8, "sm90a": 1}, "sm86", "works"),
        ({"sm35 sm50 sm70 sm80": 145, "sm35": 35}, "sm86", "works"),
    ],
)
def test_containers_are_judged_not_their_union(judge, groups, gpu, verdict):
    assert judge({"lib.so": library(groups)}, gpu).verdict == verdict


# The shape of cuBLASLt 12.8: most containers are for a few new GPUs, and one has stray PTX.
TUNED = {
    "sm50 sm60 sm70 sm80 sm90 sm100 sm120 ptx120": 54,
    "sm90 sm120": 864,
    "sm90a": 272,
    "sm80 sm89 sm90 sm120": 220,
    "sm80 sm89 sm90 sm120 ptx52": 1,
    "sm70 sm75": 14,
}


@pytest.mark.parametrize("gpu", ["sm52", "sm75", "sm86", "sm100"])
def test_kernels_for_particular_gpus_do_not_count_against_others(judge, gpu):
    assert judge({"lib.so": library(TUNED, isa=(8, 7))}, gpu).verdict == "works"


@pytest.mark.parametrize("own", ["ptx75", "sm52 ptx52"])
def test_one_file_of_ptx_is_seen_among_linked_libraries(judge, own):
    data = library({**TUNED, own: 1}, isa=(8, 7))
    assert judge({"lib.so": data}, "sm86", "535").cause == "ptx-too-new"


@pytest.mark.parametrize(
    ("targets", "isa", "driver", "verdict", "cause"),
    [
        ("sm61 ptx61", (7, 1), "450.102.04", "fails", "ptx-too-new"),
        ("sm61 ptx61", (7, 1), "455", "works", None),
        ("sm61 ptx61", (7, 1), None, "depends", "ptx-too-new"),
        ("sm70 ptx61", (7, 1), "450.102.04", "works", None),
        ("sm70 ptx70", (8, 4), "470", "fails", "driver-too-old"),
        ("sm70", (7, 1), "590", "fails", "driver-dropped-gpu"),
        ("ptx70", (5, 0), "384", "works", None),
    ],
)
def test_drivers(judge, targets, isa, driver, verdict, cause):
    found = judge({"lib.so": library(targets, isa=isa)}, "sm70", driver)
    assert (found.verdict, found.cause) == (verdict, cause)


def test_ptx_newer_than_the_table_is_not_refused(judge):
    assert judge({"lib.so": library("ptx90", isa=(10, 0))}, "sm90", "650").verdict == "depends"


def test_a_shared_runtime_sets_the_oldest_driver(judge):
    files = {"lib.so": library("sm86", needed=["libcudart.so.12"])}
    assert judge(files, "sm86", "470").cause == "driver-too-old"
    assert judge(files, "sm86", "525").verdict == "works"


def test_before_cuda_11_a_runtimes_minor_version_counts(judge):
    files = {"lib.so": library("sm75", needed=["libcudart-0a1b2c3d.so.10.2"])}
    assert judge(files, "sm75", "418").cause == "driver-too-old"
    assert judge(files, "sm75", "440").verdict == "works"


@pytest.mark.parametrize(
    ("abi", "stamp", "too_old", "enough"), [(7, 129, "470", "525"), (8, 1, "575", "580")]
)
@pytest.mark.parametrize("size", [10, 20_000])
def test_machine_code_gives_a_static_runtime_away(judge, abi, stamp, too_old, enough, size):
    cubin = bytearray(fatbins.elf({".text.k": bytes(size)}, machine=190, abi=abi))
    struct.pack_into("<I", cubin, 20, stamp)
    header = bytearray(fatbins.entry("sm86")[:64])
    struct.pack_into("<Q", header, 8, len(cubin))
    files = {"lib.so": fatbins.elf({".nv_fatbin": fatbins.wrap(bytes(header + cubin))})}
    assert judge(files, "sm86", too_old).cause == "driver-too-old"
    assert judge(files, "sm86", enough).verdict == "works"


def test_the_reason_for_ptx_stands_by_itself(judge):
    assert judge({"lib.so": library({"sm70": 3, "ptx61": 2})}, "V100", "450").reason == (
        "2 of its 5 containers have only PTX for sm70 (Volta), which the driver must compile. "
        "PTX 7.1 (CUDA 11.1) needs driver 455 or newer, and 450 is older."
    )


def test_a_gpu_newer_than_the_table_warns(judge):
    found = judge({"lib.so": library("ptx90")}, "sm130", "620")
    assert found.verdict == "works"
    assert "sm130 is newer than the table" in found.warnings[0]


FRAMEWORK = library({"sm61 sm70 sm80": 60})


@pytest.mark.parametrize(
    ("other", "gpu", "verdict"),
    [
        ({"libflash.so": library({"sm80": 40})}, "sm70", "works"),
        ({"libflash.so": library({"sm90": 60})}, "sm80", "works"),
        ({"libctc.so": library("sm50 sm90")}, "sm90", "fails"),
        ({"libctc.so": library("sm50 sm70")}, "sm50", "fails"),
        ({"libctc.so": library("sm50 sm70")}, "sm80", "depends"),
        ({"libops.so": library({"sm70": 30})}, "sm80", "fails"),
        ({"libcublas.so": library({"sm50 sm90": 900})}, "sm50", "fails"),
        ({"libcufft.so": library({"sm70": 900})}, "sm80", "depends"),
        ({"old.fatbin": fatbins.container("sm80")}, "sm86", "works"),
    ],
    ids=lambda value: "".join(value),
)
def test_the_framework_decides_among_many_files(judge, other, gpu, verdict):
    assert judge({"libmain.so": FRAMEWORK, **other}, gpu).verdict == verdict


@pytest.mark.parametrize(
    ("required", "optional", "verdict", "cause"),
    [
        (["*/libsmall.so"], [], "fails", "no-kernel-image"),
        (["*/libmain.so"], [], "depends", "no-kernel-image"),
        (["*/libmain.so"], ["*.so"], "works", None),
        (["libmain.so"], ["libsmall.so"], "works", None),
        (["main.so"], [], "fails", "image-contents"),
        (["*/libsmall.so"], ["*.so"], "fails", "no-kernel-image"),
        ([], ["*.so"], "depends", "no-kernel-image"),
        (["*/libmain.so", "*/libabsent.so"], [], "fails", "image-contents"),
        (["*/libcpu.so"], [], "fails", "no-kernel-image"),
    ],
)
def test_naming_the_libraries(judge, required, optional, verdict, cause):
    files = {"libmain.so": FRAMEWORK, "libsmall.so": library("sm70"), "libcpu.so": fatbins.elf()}
    found = judge(files, "sm80", required=required, optional=optional)
    assert (found.verdict, found.cause) == (verdict, cause)
