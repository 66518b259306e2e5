"""`inspect` on what nvcc really makes, and on images in a real engine."""

import functools
import json
import secrets
from collections import Counter

import pytest

from knowngood.cli import invoke
from knowngood.cuda.compat.spelling import parse_driver
from knowngood.cuda.compat.tables import architecture
from knowngood.cuda.inspection import coverage, inspect_image, inspect_path
from tests.support import cuda, fatbins

KERNEL = "__global__ void NAME(float *x) { x[threadIdx.x] *= 2; }\n"
MAIN = "int main() { scale<<<1, 1>>>(nullptr); }\n"


def gencode(*targets):
    return [f"-gencode=arch=compute_{target.split('_')[1]},code={target}" for target in targets]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvcc")
    (folder / "k.cu").write_text(KERNEL.replace("NAME", "scale") + MAIN)
    (folder / "other.cu").write_text(KERNEL.replace("NAME", "other"))

    @functools.cache
    def build(output, *arguments):
        cuda.nvcc(folder, *arguments, "-o", output)
        return folder / output

    return build


def counted(file):
    counts = Counter()
    for group in file["groups"]:
        for target in (*group["sass"], *(f"ptx{name[2:]}" for name in group["ptx"])):
            counts[target] += group["count"]
    return counts


BUILDS = {
    "program": ["k.cu", *gencode("sm_70", "sm_86", "compute_86")],
    "suffixes.so": ["k.cu", "-shared", *gencode("sm_90a", "sm_100f", "compute_100f")],
    "zstd.a": ["k.cu", "other.cu", "-lib", "-arch=sm_80", "--compress-mode=size"],
    "debug.o": ["k.cu", "-c", "-G", "-arch=sm_120"],
    "plain.fatbin": ["k.cu", "-fatbin", "-arch=sm_61", "--compress-mode=none"],
    "separable": ["k.cu", "-rdc=true", "-arch=sm_86"],
}


@pytest.mark.parametrize("output", BUILDS)
def test_it_agrees_with_cuobjdump(build, output):
    path = build(output, *BUILDS[output])
    (file,) = inspect_path(path).to_json()["files"]
    assert counted(file) == cuda.dumped_targets(path) != {}


@pytest.mark.parametrize(
    ("output", "arch", "kind", "target"),
    [
        ("old.cubin", "sm_90a", "sass", "sm90a"),
        ("new.cubin", "sm_120", "sass", "sm120"),
        ("k.ptx", "compute_75", "ptx", "sm75"),
    ],
)
def test_bare_code(build, output, arch, kind, target):
    path = build(output, "k.cu", f"-{output.split('.')[1]}", f"-arch={arch}")
    assert inspect_path(path).to_json()["files"][0][kind] == [target]


def test_ptx_that_a_v100s_driver_cannot_compile_is_predicted(build, capsys):
    """As DyNet was built: no machine code for sm70, and PTX newer than the driver."""
    path = build("libdynet.so", "k.cu", "-shared", *gencode("sm_61", "compute_61"))
    arguments = ["inspect", str(path), "--gpu", "Tesla V100", "--json", "--driver"]
    assert invoke([*arguments, "535.104.05"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (found["cause"], found["ptx_driver"]) == ("ptx-too-new", "575")
    assert invoke([*arguments, "575.51.03"]) == 0
    native = build("program", *BUILDS["program"])
    assert inspect_path(native, gpu="V100", driver="535.104.05").verdict == "works"


@pytest.mark.parametrize("mode", ["none", "speed", "size"])
def test_the_link_steps_empty_cubin_neither_passes_nor_fails_a_file(build, mode):
    code = build("sm86.o", "k.cu", "-c", *gencode("sm_86"))
    compress = [f"--compress-mode={mode}", "-Xfatbin=-compress-all"]
    path = build(f"linked-{mode}", code, *compress)
    assert inspect_path(path).to_json()["files"][0]["sass"] == ["sm52", "sm86"]
    assert [inspect_path(path, gpu=gpu).verdict for gpu in ("sm52", "sm86")] == ["fails", "works"]


def test_one_source_file_built_for_another_gpu_fails_the_library(build):
    right = build("sm86.o", "k.cu", "-c", *gencode("sm_86"))
    wrong = build("sm75.o", "other.cu", "-c", *gencode("sm_75"))
    found = inspect_path(build("mixed.so", right, wrong, "-shared"), gpu="sm86")
    assert (found.verdict, found.cause) == ("fails", "no-kernel-image")


@pytest.fixture
def image(engine):
    """Makes an image of nothing but these files, so it holds nothing that could run."""
    repository = f"knowngood-test-{secrets.token_hex(4)}"

    def make(files, *changes):
        data = fatbins.tar(files)
        engine.api.import_image_from_data(data, repository, "latest", changes=list(changes))
        return f"{repository}:latest"

    yield make
    engine.untag(f"{repository}:latest")


FILES = {
    "opt/app/libmain.so": fatbins.library(
        {"sm70 sm80": 20}, needed=["libcudart.so.11.0", "libcuda.so.1"]
    ),
    "opt/app/libflash.so": fatbins.library("sm90"),
    "opt/cuda/libcudart.so.11.0": "libcudart.so.11.1.74",
    "opt/cuda/libcudart.so.11.1.74": fatbins.elf(),
    "opt/test-data/cut.so": fatbins.elf()[:70],
}


def test_an_optional_library_for_newer_gpus_does_not_fail_an_image(engine, image):
    reference = image(FILES, "ENV LD_LIBRARY_PATH=/opt/cuda")
    found = inspect_image(engine, reference, gpu="sm86", required=("/opt/*/libmain.so",))
    assert (found.verdict, found.unresolved) == ("works", ())
    assert [file.path for file in found.files] == ["/opt/app/libflash.so", "/opt/app/libmain.so"]
    assert inspect_image(engine, reference, gpu="sm90").cause == "no-kernel-image"
    assert engine.api.containers(all=True, filters={"ancestor": reference}) == []


def test_a_library_that_is_not_in_the_image(image, capsys):
    reference = image({name: data for name, data in FILES.items() if "cudart" not in name})
    assert invoke(["inspect", reference, "--gpu", "sm80", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert found["cause"] == "missing-library"
    assert found["unresolved"] == [
        {"library": "libcudart.so.11.0", "needed_by": "/opt/app/libmain.so", "found_at": None}
    ]


def test_a_real_base_image_resolves_and_has_no_gpu_code(engine, base_image):
    found = inspect_image(engine, base_image)
    assert (found.files, found.warnings) == ((), ())
    assert [need for need in found.unresolved if not need.found_at] == []


def test_an_absent_image_is_not_pulled(engine, capsys):
    assert invoke(["inspect", "knowngood-test-absent:1"]) == 2
    assert "not pulled" in capsys.readouterr().err


@pytest.mark.heavy
@pytest.mark.parametrize("archive", sorted({real["archive"] for real in cuda.REAL_LIBRARIES}))
def test_real_libraries(archive):
    expected = [real for real in cuda.REAL_LIBRARIES if real["archive"] == archive]
    found = inspect_path(cuda.download(archive))
    listed = {file["path"]: file for file in found.to_json()["files"]}
    for real in expected:
        groups = Counter()
        for group in listed[real["member"]]["groups"]:
            targets = [*group["sass"], *(f"ptx{name[2:]}" for name in group["ptx"])]
            groups[" ".join(targets)] += group["count"]
        assert groups == real["groups"]
        (file,) = (file for file in found.files if file.path == real["member"])
        gpus = (35, 37, 50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 120)
        verdicts = {sm: coverage.judge(file, architecture(sm), parse_driver("580")) for sm in gpus}
        assert [sm for sm in gpus if verdicts[sm].verdict == "works"] == real["runs_on"]
        assert {finding.verdict for finding in verdicts.values()} <= {"works", "fails"}
