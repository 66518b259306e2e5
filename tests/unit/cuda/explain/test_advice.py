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
        (["ImportError: No module named numpy"], "pip install numpy"),
        (["Package cairo was not found in the pkg-config search path"], "package of cairo"),
        ([">>> torch.cuda.is_available()", "False"], "CPU build"),
        (["Outdated cuDNN installation found."], "newer cuDNN"),
        (["#2 0x01 in paddle::GruStepLayer::forward (this=0x1)"], "--parallel_nn"),
    ],
)
def test_the_fix_uses_what_the_log_names(lines, words):
    assert words in fix(*lines)


def test_a_cause_that_is_only_the_likeliest_says_so():
    guessed = explain_lines(["RuntimeError: DataLoader worker (pid(s) 9) exited unexpectedly"])
    assert "likeliest" in guessed.notes[0]
    assert explain_lines([NO_IMAGE]).notes == ()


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
        (
            [r"C:\ui\python_embeded\Lib\a.py", "RuntimeError: Numpy is not available"],
            r'python_embeded\python.exe -m pip install "numpy<2"',
            "Run: pip",
        ),
        (["$ uv run go.py", "ImportError: otter needs timm 0.9 or newer."], "uv pip install", "$"),
        (
            [
                'File "/e/site-packages/torchaudio/a.py", line 2',
                "OSError: libcudart.so.13: missing",
            ],
            "Reinstall torch and torchaudio",
            "LD_LIBRARY_PATH",
        ),
        (["unsupported GNU version! gcc versions later than 11 are not supported"], "g++-11", "$"),
        (["nvcc fatal : Unsupported gpu architecture 'compute_120'"], "toolkit 12.8", "Remove"),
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


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["torch==2.5.1+cu121", "RTX 3090", FROM_TORCH], "most likely a compiled extension's"),
        (["The driver is too old (found 12040)", INSUFFICIENT], "pip install torch=="),
        (
            [
                "RuntimeError: Failed to import diffusers.otter because of the following error:",
                "Requires Flash-Attention version >=2.6.3,<=2.7.0 but got 2.7.2.",
            ],
            "pip install -U xformers",
        ),
        (
            ["Could not find a version that satisfies the requirement a==9 (from versions: 2.1)"],
            "up to 2.1",
        ),
        (
            [
                "torchvision 0.17.0 requires torch==2.2.0, but you have torch 2.1.2",
                "Warning: Failed to load image Python extension: undefined symbol: _ZN3c105otterEv",
            ],
            "pip install torchvision==0.16.2",
        ),
        (
            [
                'File "/srv/go.py", line 1, in <module>',
                "  import otter",
                'File "/e/site-packages/packaging/version.py", line 9, in __init__',
                "  found = pattern.search(version)",
                "TypeError: expected string or bytes-like object",
            ],
            "half installed",
        ),
        (
            [
                'File "/e/site-packages/torch/_dynamo/a.py", line 1, in <module>',
                "  from .eval_frame import set_guard_fail_hook",
                "cannot import name 'set_guard_fail_hook' from 'torch._dynamo.eval_frame'",
            ],
            "two of its releases are mixed",
        ),
    ],
)
def test_the_fix_goes_to_the_package_at_fault(lines, words):
    assert words in fix(*lines)


def test_two_breaks_each_get_their_fix():
    advice = fix("No module named 'pkg_resources'", "cannot import name 'PILLOW_VERSION'")
    assert advice.index("setuptools<81") < advice.index("pillow<7")


ON_WINDOWS = r'  File "C:\env\Lib\site-packages\pydub\utils.py", line 9, in probe'
ON_A_MAC = '  File "/Users/me/env/lib/python3.11/site-packages/pydub/utils.py", line 9, in probe'
NO_FFMPEG = "RuntimeError: FFmpeg is not installed"
NO_HEADERS = "x.c:5:10: fatal error: Python.h: No such file or directory"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([ON_WINDOWS, NO_FFMPEG], "winget install"),
        ([ON_A_MAC, NO_FFMPEG], "brew install ffmpeg"),
        ([ON_WINDOWS, NO_HEADERS], "python.org"),
        (
            [ON_A_MAC, "ERROR: Failed building wheel for x", "fatal error: 'ffi.h' file not found"],
            "ffi.h",
        ),
        ([ON_WINDOWS, "warning: not compiled with GPU offload support"], 'set "CMAKE_ARGS='),
    ],
)
def test_commands_suit_the_system(lines, words):
    advice = fix(*lines)
    assert words in advice
    assert "apt" not in advice
    assert "dnf" not in advice


@pytest.mark.parametrize(
    ("module", "words"),
    [("yaml", "pip install pyyaml"), ("detectron2", "from its repository"), ("av", "install av,")],
)
def test_a_missing_module_is_installed_by_its_projects_name(module, words):
    assert words in fix(f"ModuleNotFoundError: No module named '{module}'")


def test_an_index_that_lacks_the_release_is_not_blamed_on_the_python():
    advice = fix(
        "Looking in indexes: https://download.pytorch.org/whl/cu121",
        "ERROR: Could not find a version that satisfies the requirement torch==2.6.0 "
        "(from versions: 2.5.1)",
    )
    assert "whl/cu124" in advice


def test_a_removal_is_pinned_by_its_whole_version():
    assert '<0.4.36"' in fix("AttributeError: jax.otter was removed in JAX v0.4.36.")


def test_a_development_version_comes_from_git():
    line = "ERROR: Could not find a version that satisfies the requirement otter==1.2.dev0 (from"
    assert "Install otter from git" in fix(f"{line} versions: 1.0, 1.1)")


def test_the_versions_on_offer_show_which_index_lacks_the_release():
    line = "ERROR: Could not find a version that satisfies the requirement torch==2.7.0"
    assert "whl/cu126" in fix(f"{line} (from versions: 2.5.1+cu124, 2.6.0+cu124)")


def test_a_bare_nvrtc_error_is_not_taken_for_a_build():
    assert "torch build" in fix("nvrtc: error: invalid value for --gpu-architecture (-arch)")


def test_a_nightly_does_not_come_from_git():
    line = "ERROR: Could not find a version that satisfies the requirement otter==2.6.0.dev20241112"
    assert "Install otter from git" not in fix(f"{line} (from versions: 2.5.0, 2.5.1)")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('[WinError 1114] Initialization failed. Error loading "c10.dll"', "Redistributable"),
        ("ERROR: Package 'otter' requires a different Python: 3.9.1 not in '>=3.10'", "n>=3.10"),
        (
            "The user requested a==2\n b 1.0 depends on a<2 and >=1",
            "needs a<2 and >=1, and you pin",
        ),
        (
            'File "/env/site-packages/otter/a.py", line 1, in <module>\n    import brook\n'
            "ModuleNotFoundError: No module named 'brook'",
            "pip install brook",
        ),
        ("NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory", "memlock"),
        ("ValueError: Unknown CUDA arch (9.0+PTX) or GPU not supported", "torch does not know"),
        ("error C2039: 'clockRate': is not a member of 'cudaDeviceProp'", "cudaDeviceGetAttribute"),
    ],
)
def test_the_fix_is_the_lines_own(line, words):
    assert words in explain_lines([line]).fix


@pytest.mark.parametrize(
    ("lines", "words", "wrong"),
    [
        (
            ["#error You're trying to build PyTorch with a too old version of GCC."],
            "newer",
            "older",
        ),
        (["Gloo connectFullMesh failed: timed out connecting"], "GLOO_SOCKET_IFNAME", "pip"),
        (
            ["ValueError: This CTranslate2 package was not compiled with CUDA support"],
            "cpu",
            "FORCE",
        ),
        (["ERROR: Cannot uninstall otter 1.4, RECORD file not found."], "installed otter", "$"),
        (
            [
                "The conflict is caused by:",
                "    The user requested river==2.0",
                "    otter 1.0 depends on river>=1.5",
                "    beaver 3.0 depends on river==1.9",
                "ERROR: ResolutionImpossible",
            ],
            "contradict",
            "otter",
        ),
    ],
)
def test_the_fix_is_not_a_neighbouring_faults(lines, words, wrong):
    assert words in fix(*lines)
    assert wrong not in fix(*lines)
