"""What people paste into bug reports. The reports are made up, in the tools' own formats."""

import json

import pytest

from knowngood.cli import invoke


def collect_env(torch="2.5.1+cu124", cuda="12.4", gpu="RTX 3090", driver="550.54.14", *pip, **more):
    listed = "".join(f"[pip3] {each}\n" for each in (f"torch=={torch}", *pip))
    return (
        f"PyTorch version: {torch}\nCUDA used to build PyTorch: {cuda}\n"
        f"ROCM used to build PyTorch: N/A\n\nOS: {more.get('os', 'Ubuntu 22.04.4 LTS (x86_64)')}\n"
        f"Python version: 3.10.14 (main) [GCC 11.2.0] (64-bit runtime)\n"
        f"Is CUDA available: {more.get('available', True)}\n"
        f"GPU models and configuration: GPU 0: NVIDIA {gpu}\nNvidia driver version: {driver}\n\n"
        f"Versions of relevant libraries:\n{listed}"
    )


def smi(gpu, driver):
    return f"name, driver_version\nNVIDIA {gpu}, {driver}\n"


CONDA_LIST = """# packages in environment at /home/me/env:
# Name                    Version                   Build  Channel
cpuonly                   2.0                           0    pytorch
python                    3.10.14              h955ad1f_1
pytorch                   2.1.2              py3.10_cpu_0    pytorch
"""
FREEZE = "torch==2.5.1\nnvidia-cuda-runtime-cu12==12.4.127\n"


@pytest.fixture
def doctor(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "report").write_bytes(text if isinstance(text, bytes) else text.encode())
        code = invoke(["doctor", str(tmp_path / "report"), "--json", *flags])
        document = json.loads(capsys.readouterr().out)
        assert code == document.get("exit_code", bool(document.get("findings")))
        return document

    return run


@pytest.mark.parametrize(
    "text",
    [
        collect_env(),
        collect_env("2.5.1+cu124", "12.4", "RTX 4090", "535.104.05", "torchvision==0.20.1+cu124"),
        collect_env("2.7.1+cu128", "12.8", "RTX 5090", "570.86", "jaxlib==0.5.0", "numpy==2.1.0"),
        collect_env("2.1.0a0+32f93b1", "12.2", "H100", "535.104.05"),
        FREEZE,
        CONDA_LIST,
        smi("A100", "535.104.05"),
    ],
)
def test_a_healthy_setup_gets_no_finding(doctor, text):
    assert doctor(text)["findings"] == []


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        (collect_env(gpu="RTX 5090", driver="570.86"), "no-kernel-image", "pip install torch=="),
        (
            collect_env("2.8.0+cu128", "12.8", "GTX 1080", "570.86"),
            "no-kernel-image",
            "2.8.0+cu126",
        ),
        (collect_env(driver="470.82.01"), "driver-too-old", "torch==2.5.1+cu118"),
        (collect_env(gpu="A100", driver="470.82.01", available=False), "driver-too-old", "cu118"),
        (collect_env("2.0.1+cu117", "11.7", "RTX 4090"), "known-bad", "torch==2.0.1+cu118"),
        (collect_env("2.5.1+cpu", "None"), "cpu-only-build", "pip install torch==2.5.1"),
        (collect_env("2.5.1", "None", os="Microsoft Windows 11"), "cpu-only-build", "whl/cu124"),
        (collect_env(available=False), "no-gpu-visible", "CUDA_VISIBLE_DEVICES"),
        (
            CONDA_LIST + smi("A40", "535.104.05"),
            "cpu-only-build",
            "conda remove -y --force pytorch",
        ),
        (FREEZE + smi("RTX 5090", "570.86"), "no-kernel-image", "pip uninstall -y torch &&"),
        (FREEZE + "torchvision==0.18.1", "library-version-mismatch", "torchvision==0.20.1"),
        (FREEZE + "torchaudio==2.5.1+cu118", "library-version-mismatch", "torchaudio==2.5.1"),
        (
            FREEZE + "nvidia-cuda-runtime-cu11==11.8.89\nnvidia-cudnn-cu11==9.1.0.70",
            "library-version-mismatch",
            "pip uninstall -y nvidia-cuda-runtime-cu11 nvidia-cudnn-cu11 && pip install --force",
        ),
        ("torch==2.1.2\nnumpy==2.0.1", "package-conflict", '"numpy<2"'),
        ("onnxruntime==1.20.0\nonnxruntime-gpu==1.20.0", "package-conflict", "onnxruntime-gpu=="),
        (
            "jaxlib==0.5.0\njax-cuda12-plugin==0.4.35",
            "library-version-mismatch",
            "jax[cuda12]==0.5.0",
        ),
        ("jaxlib==0.5.0\n" + smi("A40", "535.104.05"), "cpu-only-build", "jax[cuda12]==0.5.0"),
        (
            "Failed to initialize NVML: Driver/library version mismatch",
            "driver-library-mismatch",
            "Reboot",
        ),
    ],
)
def test_one_fault_gets_one_finding_and_its_mend(doctor, text, cause, fix):
    (finding,) = doctor(text)["findings"]
    assert finding["cause"] == cause
    assert fix in finding["fix"]


@pytest.mark.parametrize(
    "form",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "It broke, please help:\n```\n" + text + "```\nThanks",
        lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
        lambda text: text.replace("==", "          ").replace("[pip3] ", ""),
    ],
)
def test_the_form_of_a_report_changes_nothing(doctor, form):
    text = collect_env("2.5.1+cu124", "12.4", "RTX 5090", "570.86", "torchvision==0.18.1")
    assert doctor(form(text)) == doctor(text)


def test_a_gpu_can_be_named_beside_a_freeze(doctor):
    (finding,) = doctor(FREEZE, "--gpu", "RTX 5090")["findings"]
    assert finding["cause"] == "no-kernel-image"


def test_text_that_is_no_report_is_bad_input(doctor):
    assert "pip freeze" in doctor("It does not work.")["error"]


@pytest.mark.parametrize(
    "text",
    [
        "- OS: 22.04\n- CUDA: 12.4\n- Python: 3.10\n- PyTorch: 2.5.1\n- torchvision: 0.18.1",
        "* **PyTorch:** 2.5.1\n* **Torchvision:** `0.18.1`",
        "- PyTorch version (GPU?): 2.5.1 (True)\n- `torchvision` version: 0.18.1",
        "torch version 2.5.1\ntorchvision = 0.18.1",
        "Name: torch\nVersion: 2.5.1\nSummary: x\n---\nName: torchvision\nVersion: 0.18.1",
    ],
)
def test_versions_may_be_typed(doctor, text):
    assert doctor(text)["findings"] == doctor("torch==2.5.1\ntorchvision==0.18.1")["findings"] != []
