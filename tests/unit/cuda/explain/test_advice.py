import pytest

from knowngood.cuda.causes import CAUSES
from knowngood.cuda.explain import explain_lines

PTX = "the provided PTX was compiled with an unsupported toolchain."
NO_IMAGE = "CUDA error: no kernel image is available for execution on the device"
FROM_TORCH = f"RuntimeError: {NO_IMAGE}"
INSUFFICIENT = "CUDA driver version is insufficient for CUDA runtime version"


def fix(*lines, **known):
    return explain_lines(lines, **known).fix


def test_dynet_prints_the_runtime_before_the_driver():
    advice = fix(
        "[dynet] CUDA driver/runtime versions are 11.1/11.0",
        "[dynet]   Device name: Tesla V100-SXM2-16GB",
        PTX,
    )
    assert "CUDA 11.1's PTX needs driver 455" in advice
    assert "only up to CUDA 11.0" in advice
    assert "code=sm_70" in advice


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["nvcc fatal : Unsupported gpu architecture 'compute_30'"], "takes CUDA 9.0 to 10.2"),
        (["ValueError: Unknown CUDA arch (8.9) or GPU not supported"], "CUDA 11.8 or newer"),
        (
            ["/opt/cuda-11.0/bin/nvcc", "nvcc fatal : Unsupported gpu architecture 'compute_86'"],
            "CUDA 11.0 cannot compile for sm86",
        ),
        (["GPU 0: NVIDIA GeForce RTX 4090", NO_IMAGE], "This GPU is sm89"),
        (["|   0  NVIDIA A100-SXM4-40GB  Off |", NO_IMAGE], "This GPU is sm80"),
        (["Device 0: GeForce GTX 1080 Ti", NO_IMAGE], "CUDA 9.0 to 12.9"),
        (["with CUDA capability sm_120 is not compatible with", NO_IMAGE], "CUDA 12.8 or newer"),
        (["fatal : Unsupported .version 7.8; current version is '7.5'"], "ptxas of CUDA 11.8"),
        (["The NVIDIA driver on your system is too old (found version 11040)."], "up to 11.4"),
        (["requirement error: unsatisfied condition: cuda>=12.4"], "525 or newer (550 for"),
        (["Driver Version: 470.82.01", "torch==2.1.0+cu121", INSUFFICIENT], "needs driver 525"),
        (["Driver Version: 550.54.14", "torch==2.1.0+cu121", INSUFFICIENT], "is new enough"),
        (["/usr/local/cuda-11.8/host_config.h: unsupported GNU version!"], "GCC up to 11"),
        (
            ["[dynet] allocating memory: 6000MB", "dynamic increasing of memory pool size"],
            "--dynet-mem 9000",
        ),
        ([INSUFFICIENT], "no driver at all"),
        (["#2 0x01 in paddle::GruStepLayer::forward (this=0x1)"], "--parallel_nn"),
    ],
)
def test_the_fix_uses_what_the_log_names(lines, words):
    assert words in fix(*lines)


def test_what_the_caller_knows_overrides_the_log():
    advice = fix("GPU 0: Tesla T4", NO_IMAGE, gpu="sm90", cuda="11.1")
    assert "This GPU is sm90" in advice
    assert "CUDA 11.1 cannot" in advice


def test_values_that_name_nothing_leave_the_general_advice():
    lines = ["/usr/local/cuda-8.0/bin", "Driver Version: N/A", "compute capability: 2.1", NO_IMAGE]
    assert fix(*lines, gpu="cpu", driver="any") == CAUSES["no-kernel-image"].fix


@pytest.mark.parametrize(
    ("lines", "words", "absent"),
    [
        (
            ["GeForce GTX 1050", "torch==2.8.0", FROM_TORCH],
            "torchvision==0.23.0 --index",
            "gencode",
        ),
        (["GeForce GTX 1050", FROM_TORCH], "whl/cu126", "gencode"),
        ([FROM_TORCH], "For an RTX 50 card: pip install torch==", "gencode"),
        (
            ["Tesla T4", 'File "/e/site-packages/mmcv/ops/nms.py", line 2', FROM_TORCH],
            "TORCH_CUDA_ARCH_LIST=7.5 pip install",
            "torch==",
        ),
        (
            ["RuntimeError: FlashAttention only supports Ampere GPUs or newer."],
            "Turn it off",
            "sm_",
        ),
        (["libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent"], "mkl<2024.1", "LD_LIBRARY"),
        (
            ["GeForce GTX 1080 Ti", "nvcc fatal : Unsupported gpu architecture 'compute_30'"],
            "Remove sm30",
            "61",
        ),
        (
            ["AssertionError: Torch not compiled with CUDA enabled"],
            "pip install torch==",
            "rebuild",
        ),
        (
            ["RuntimeError: The NVIDIA driver on your system is too old (found version 11040)."],
            "whl/cu118",
            "cu12",
        ),
        (["/usr/include/python3.10", "fatal error: Python.h: No such file"], "python3.10-dev", "$"),
        (["libcudnn_ops.so.9: cannot open shared object file"], "nvidia-cudnn-cu12==9.*", "$"),
    ],
)
def test_the_fix_fits_the_person(lines, words, absent):
    advice = fix(*lines)
    assert words in advice
    assert absent not in advice


def test_an_allocation_that_reports_another_fault_is_no_lack_of_memory():
    found = explain_lines(
        ["CUDA failure in cudaMalloc(&ptr, n)", PTX, "GPU memory allocation failed"]
    )
    assert (found.cause, found.notes) == ("ptx-too-new", ())


@pytest.mark.parametrize(
    ("file", "call", "cause"),
    [
        ("/env/site-packages/alpha/core.py", "beta.make(size=1)", "package-conflict"),
        ("/env/site-packages/alpha/core.py", "return wrapped(*args, **kwargs)", None),
        ("/srv/train.py", "beta.make(size=1)", None),
    ],
)
def test_a_wrong_argument_is_a_conflict_only_where_a_package_wrote_it(file, call, cause):
    error = "TypeError: make() got an unexpected keyword argument 'size'"
    lines = [f'  File "{file}", line 9, in run', f"    {call}", "    ^^^^^^", error]
    assert explain_lines(lines).cause == cause
