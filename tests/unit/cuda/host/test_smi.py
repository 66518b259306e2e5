import html
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowngood.cli import invoke
from knowngood.cuda.host import smi
from knowngood.system.errors import InputError

RULE = "+-------------------------------+----------------------+----------------------+\n"
PROCESSES = """
| MIG devices:                                                                |
| GPU  GI  CI  MIG |         Memory-Usage |        Vol|         Shared        |
|  0    1   0   0  |     11MiB / 20096MiB | 42      0 |  3   0    2    0    0 |
| Processes:                                                                  |
|    0   N/A  N/A      2201      C   python train.py --gpu 0: A100    611MiB |
|    0   N/A  N/A      7312    C+G   ...2txyewy\\\\SearchApp.exe           N/A |
|    0      1184    C+G   Insufficient Permissions                       N/A |
|    0   N/A  N/A        42      C   python.exe                          N/A |
|    1                  Not Supported                                         |
"""


def table(banner, *cells, bus="00000000:{:02X}:00.0"):
    rows = (
        f"|   {index}  {cell} | {bus.format(index + 26)} Off |                  N/A |\n"
        "| 30%   35C    P8    N/A /  N/A |      9MiB / 11178MiB |     N/A      Default |\n" + RULE
        for index, cell in enumerate(cells)
    )
    return (
        f"me@node:~$ nvidia-smi\nTue Mar  9 10:15:00 2021\n{RULE}| NVIDIA-SMI {banner}     |\n"
        "| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |\n"
        + "".join(rows)
        + PROCESSES
    )


def read(text):
    host = smi.parse(text)
    return host.driver, [(gpu.name, gpu.sm) for gpu in host.gpus]


MIXED = table(
    "470.57.02    Driver Version: 470.57.02    CUDA Version: 11.4",
    "NVIDIA A100-SXM...  On  ",
    "Tesla T4            Off ",
    "Tesla T4            Off ",
    "NVIDIA GeForce ...  Off ",
)
MIXED_GPUS = [
    ("NVIDIA A100-SXM...", "sm80"),
    *[("Tesla T4", "sm75")] * 2,
    ("NVIDIA GeForce ...", None),
]


@pytest.mark.parametrize(
    ("banner", "cell", "driver", "name", "sm"),
    [
        ("352.39     Driver Version: 352.39", "GRID K520    Off ", "352.39", "GRID K520", "sm30"),
        ("367.48  Driver Version: 367.48", "GeForce GTX TIT...  Off ", "367.48", None, None),
        ("384.81  Driver Version: 384.81", "TITAN X (Pascal)    On  ", "384.81", None, "sm61"),
        ("375.26  Driver Version: 375.26", "Graphics Device  Off ", "375.26", None, None),
        ("430.50  Driver Version: 430.50", "ERR!             Off ", "430.50", "ERR!", None),
        ("441.22  Driver Version: 441.22", "GeForce RTX 208... WDDM ", "441.22", None, "sm75"),
        ("452.39  Driver Version: 452.39", "Tesla V100-PCIE...  TCC ", "452.39", None, "sm70"),
        ("465.19.01 Driver Version: 465.19.01", "NVIDIA Tesla P1... On", "465.19.01", None, "sm60"),
        ("525.60.13 Driver Version: 525.60.13", "NVIDIA RTX 6000... On", "525.60.13", None, "sm89"),
        (
            "535.120  Driver Version: 537.58",
            "NVIDIA GeForce RTX 3050 ... On",
            "537.58",
            None,
            "sm86",
        ),
        ("550.90.07 Driver Version: N/A", "NVIDIA H100 80GB HBM3 Off", "550.90.07", None, "sm90"),
        ("576.57  Driver Version: 576.57", "NVIDIA L40S   MCDM ", "576.57", "NVIDIA L40S", "sm89"),
        (
            "620.73.02  KMD Version: 621.24",
            "NVIDIA RTX PRO 6000 Blac... On",
            "621.24",
            None,
            "sm120",
        ),
    ],
)
def test_tables_from_352_to_620(banner, cell, driver, name, sm):
    found = read(
        table(banner, cell, bus="0000:{:02X}:00.0" if driver < "384" else "00000000:{:02X}:00.0")
    )
    assert found == (driver, [(name or cell.rsplit(None, 1)[0], sm)])


def test_a_jetson_has_no_bus_id():
    text = table("540.4.0  Driver Version: 540.4.0", "Orin (nvgpu)    N/A ", bus="N/A")
    assert read(text) == ("540.4.0", [("Orin (nvgpu)", "sm87")])


SHAPES = {
    "as printed": lambda text: text,
    "quoted": lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
    "in a log": lambda text: "".join(f"[10:15:00] 3: {line}" for line in text.splitlines(True)),
    "on one line": lambda text: " ".join(text.split()),
    "as JSON": lambda text: json.dumps({"stdout": text.replace("\n", "\r\n")}),
    "as JSON twice": lambda text: json.dumps(json.dumps(text)),
    "as HTML": lambda text: html.escape(text).replace(" ", "&nbsp;").replace("\n", "<br>"),
    "without bars": lambda text: text.replace("|", "\t"),
    "with escaped bars": lambda text: text.replace("|", "\\|"),
    "coloured": lambda text: text.replace("|", "\x1b[32m│\x1b[0m"),
    "wrapped": lambda text: textwrap.fill(" ".join(text.split()), 31, break_on_hyphens=False),
    "on one line without bars": lambda text: " ".join(text.replace("|", " ").split()),
    "in bold": lambda text: text.replace("Tesla T4", "**Tesla T4**"),
    "after another driver": lambda text: f"It worked with driver version: 450.57\n{text}",
    "repeated": lambda text: text * 3,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_however_the_table_was_pasted(shape):
    assert read(SHAPES[shape](MIXED)) == ("470.57.02", MIXED_GPUS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_however_it_was_saved(encoding, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "smi.txt").write_bytes(f"Grüße\n{MIXED}".replace("\n", "\r\n").encode(encoding))
    assert invoke(["pick", "--smi", "smi.txt", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert [(gpu["name"], gpu["sm"]) for gpu in found["gpus"]] == MIXED_GPUS
    assert (found["driver"], found["image"]) == ("470.57.02", None)
    assert "--query-gpu=name,compute_cap" in found["reason"]


A40 = [("NVIDIA A40", "sm86")]
FORMS = {
    "CSV": "name, driver_version, memory.total [MiB]\nNVIDIA A40, 535.54.03, 46068 MiB\n",
    "CSV, no header": "0, NVIDIA A40, 300.00, 535.54.03, 351.27\n" * 2,
    "CSV, from pdsh": "node7: NVIDIA A40, 535.54.03\n",
    "CSV, in a letter": "name, driver_version\nNVIDIA A40, 535.54.03\n\nThanks, Ann\n",
    "CSV, with tabs": "name\tdriver_version\nNVIDIA A40\t535.54.03\n",
    "CSV, with semicolons": "name;driver_version\nNVIDIA A40;535.54.03\n",
    "CSV, quoted": '"driver_version","name"\n"535.54.03","NVIDIA A40"\n',
    "CSV, by command": "$ nvidia-smi --query-gpu=driver_version,gpu_name --format=csv,noheader\n"
    "535.54.03, NVIDIA A40\n$ \n",
    "two queries": "name\nNVIDIA A40\ndriver_version\n535.54.03\n",
    "-L": "Driver Version: 535.54.03\nGPU 0: NVIDIA A40 (UUID: GPU-0a1b)\n"
    "  MIG 1g.5gb     Device  0: (UUID: MIG-2c3d)\n",
    "-q": "=====NVSMI LOG=====\nDriver Version     : 535.54.03\nCUDA Version    : 12.2\n"
    "GPU 00000000:01:00.0\n    Product Name     : NVIDIA A40\n    Product Brand    : NVIDIA\n"
    "    vGPU Software Licensed Product\n        Product Name  : NVIDIA Virtual Compute Server\n",
    "-q -x": "<nvidia_smi_log><driver_version>535.54.03</driver_version><gpu id='0'>"
    "<product_name>NVIDIA A40</product_name></gpu></nvidia_smi_log>",
    "PyTorch's collect_env": "GPU models and configuration: GPU 0: NVIDIA A40\n"
    "Nvidia driver version: 535.54.03\n",
    "a cut name, then the answer": table("535.54.03", "NVIDIA ...  Off")
    + "name, compute_cap\nNVIDIA A40, 8.6\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_of_output(form):
    assert read(FORMS[form]) == ("535.54.03", A40)


def test_a_report_run_together_keeps_every_gpu():
    more = "GPU 00000000:02:00.0\n Product Name : Tesla T4\n Product Brand : NVIDIA\n"
    report = FORMS["-q"].replace("Server\n", "Server\n License Status : Licensed\n") + more
    assert read(" ".join(report.split())) == ("535.54.03", [*A40, ("Tesla T4", "sm75")])


@pytest.mark.parametrize(
    ("cells", "around", "sms"),
    [
        (["Tesla T4 On"], "I also tried:\nV100\nA100\n", ["sm75"]),
        (["Tesla T4 On"], "GPU 0: loss is nan\nGPU 1: V100\nGPU 2: A100\n", ["sm75"]),
        (["NVIDIA GeForce ... On"] * 2, "RTX 3090\n", [None, None]),
        (["NVIDIA GeForce ... On"], "GPU 0: NVIDIA GeForce RTX 3090 (UUID: GPU-1)", ["sm86"]),
        (["NVIDIA Graphics... On"], ">>> torch.version.cuda\n12.1\n", [None]),
        (["NVIDIA Graphics... On"], "compute_cap\n8.6\n", ["sm86"]),
        (["Tesla T4 On", "N/A Off"], "", ["sm75", None]),
    ],
)
def test_text_around_a_table_can_only_complete_it(cells, around, sms):
    assert [sm for _, sm in read(table("470.57.02", *cells) + around)[1]] == sms


def test_watts_are_not_taken_for_the_driver():
    assert read("NVIDIA A40, 351.27, 551.23") == (None, A40)


def test_capabilities_alone():
    assert [sm for _, sm in read("8.6\n7.5\n")[1]] == ["sm86", "sm75"]


def test_a_stated_capability_beats_the_name():
    assert read("NVIDIA Graphics Device, 10.3\nGeForce GT 730, 3.5\nNVIDIA A40, [N/A]") == (
        None,
        [("NVIDIA Graphics Device", "sm103"), ("GeForce GT 730", "sm35"), *A40],
    )


@pytest.mark.parametrize("header", ["name, driver_version\n", ""])
@pytest.mark.parametrize("name", ["[Unknown Error]", "[GPU is lost]", "Graphics Device"])
def test_a_gpu_with_an_unreadable_name_is_not_dropped(header, name):
    text = f"{header}{name}, 535.54.03\nNVIDIA A40, 535.54.03\n"
    assert read(text) == ("535.54.03", [(name, None), *A40])


def test_two_hosts_are_not_mixed():
    host = smi.parse(MIXED + table("535.54.03 Driver Version: 535.54.03", "NVIDIA A40 On"))
    assert (host.driver, len(host.gpus)) == ("470.57.02", 4)
    assert "535.54.03" in host.notes[0]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", True),
        (
            "Failed to initialize NVML: Driver/library version mismatch",
            True,
        ),
        ("Unable to determine the device handle for GPU0: 0000:01:00.0: Unknown Error", True),
        ("| NVIDIA-SMI 535.54.03   Driver Version: 535.54.03   CUDA Version: 12.2 |", True),
        ('Field "compute_cap" is not a valid field to query.', True),
        ("No devices were found", False),
        ("bash: /usr/bin/nvidia-smi: No such file or directory", False),
        ("bash: nvidia-smi: command not found", False),
    ],
)
def test_a_broken_host_is_not_one_without_a_gpu(text, fault):
    host = smi.parse(text)
    assert (host.gpus, host.fault is not None) == ((), fault)


@pytest.mark.parametrize("text", ["", "Hello, world", "NVIDIA makes the GPUs that we use"])
def test_other_text_is_refused(text):
    with pytest.raises(InputError, match="found no GPU or driver"):
        smi.parse(text)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from([MIXED, *FORMS.values()]), st.integers(0, 900), st.text(max_size=6))
def test_damaged_text_is_read_or_refused(text, at, noise):
    at %= len(text)
    try:
        host = smi.parse(text[:at] + noise + text[at + len(noise) :])
    except InputError:
        return
    assert host.gpus or host.fault
