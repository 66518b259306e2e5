import json

import pytest
import yaml

from knowngood.results.fleet import pasted
from knowngood.results.fleet.nodes import expand, fold
from knowngood.system.errors import InputError

A100, T4 = "NVIDIA A100-SXM4-40GB, 535.104.05", "Tesla T4, 470.82.01"
FLEET = {"gpu01": "sm80 535", "gpu02": "sm80 535", "old": "sm75 470"}
TABLE = """\
| NVIDIA-SMI {1}   Driver Version: {1}   CUDA Version: 12.2 |
|   0  {0}    On  | 00000000:07:00.0 Off |   0 |
"""
ROWS = {"gpu01": A100, "gpu02": A100, "old": T4}


def node(name, capacity=None, **labels):
    labels = {key.replace("_", ".").replace("nv.", "nvidia.com/"): v for key, v in labels.items()}
    metadata = {"name": name, "labels": labels}
    return {"kind": "Node", "metadata": metadata, "status": {"capacity": capacity or {}}}


NODES = {
    "apiVersion": "v1",
    "items": [
        node(
            "gpu01", nv_gpu_compute_major="8", nv_gpu_compute_minor="0", nv_cuda_driver_major="535"
        ),
        node(
            "gpu02",
            nv_gpu_product="NVIDIA-A100-SXM4-40GB-MIG-1g.5gb",
            **{"nv_cuda_driver-version_full": "535.104.05"},
        ),
        node(
            "old", nv_cuda_driver_major="470", **{"cloud.google.com/gke-accelerator": "nvidia-t4"}
        ),
    ],
}
FORMS = {
    "pdsh": f"gpu01: name, driver_version\nold: {T4}\ngpu01: {A100}\ngpu02: {A100}\ngpu01: {A100}",
    "pdsh tables": "".join(
        f"{name}: {line}\n"
        for name, row in ROWS.items()
        for line in TABLE.format(*row.split(", ")).splitlines()
    ),
    "dshbak": f"{'-' * 16}\ngpu[01-02]\n{'-' * 16}\n{A100}\n{'-' * 16}\nold\n{'-' * 16}\n{T4}\n",
    "clush": f"gpu[01-02]: {A100}\nold: {T4}",
    "ansible": "".join(f"{name} | CHANGED | rc=0 >>\n{row}\n" for name, row in ROWS.items()),
    "a loop": "".join(f"=== {name} ===\n{row}\n" for name, row in ROWS.items()),
    "csv": f"hostname, name, driver_version\ngpu01, {A100}\ngpu02, {A100}\nold, {T4}\n",
    "csv with no header": "".join(f"{name},{row}\n" for name, row in ROWS.items()),
    "a spreadsheet": 'Our GPUs;;\n\nDriver;Name;GPU\n535;gpu[01-02];"4x A100"\n;;\n470,82;old;sm75',
    "markdown": "| node | gpu | driver |\n|---|---|---|\n|gpu[01-02]|A100|535|\n|old|T4|r470|",
    "sinfo": "NODELIST GRES AVAIL_FEATURES\ngpu[01-02] gpu:a100:4(S:0,1) ib,driver535\n"
    "old gpu:2 6248,t4,nvidia_470.82\n",
    "scontrol": "NodeName=gpu[01-02] Arch=x86_64\n"
    "   AvailableFeatures=GPU_CC:8.0,r550,nvidia-driver-535\n"
    "   Gres=gpu:1g.5gb:7\n\nNodeName=old\n   AvailableFeatures=drv470\n   Gres=gpu:tesla_t4:1\n",
    "kubectl json": json.dumps(NODES),
    "kubectl yaml": yaml.safe_dump(NODES),
}


def seen(text):
    return {
        each.name: each.host.fault
        or " ".join([*{gpu.sm for gpu in each.host.gpus}, (each.host.driver or "")[:3]]).strip()
        for each in pasted.parse(text, "nodes")
    }


@pytest.mark.parametrize("form", FORMS)
def test_every_form_tells_the_same_fleet(form):
    assert seen(FORMS[form]) == FLEET


def test_a_node_that_did_not_answer_is_kept_and_is_no_cpu_node():
    found = seen(
        f"a: {A100}\nb: ssh: connect to host b port 22: No route to host\n"
        "pdsh@login: b: ssh exited with exit code 255\nc: bash: nvidia-smi: command not found\n"
        "d: Failed to initialize NVML: Driver/library version mismatch\n"
    )
    assert (found["a"], found["c"]) == ("sm80 535", "")
    assert "No route to host" in found["b"]
    assert "version mismatch" in found["d"]


def test_a_gpu_that_nothing_names_is_no_cpu_node():
    items = [node("a", {"nvidia.com/gpu": "4"}), node("b"), node("c")]
    items[2]["metadata"]["labels"]["kubernetes.io/arch"] = "arm64"
    found = seen(json.dumps({"items": items}))
    assert ("Feature Discovery" in found["a"], found["b"], "arm64" in found["c"]) == (
        True,
        "",
        True,
    )
    found = seen("NODELIST|GRES|AVAIL_FEATURES\na|gpu:4|(null)\nb|(null)|a100\n")
    assert ("which GPU" in found["a"], found["b"]) == (True, "")


def test_no_row_of_a_table_is_dropped_or_guessed():
    odd = [node.host.gpus[0].sm for node in pasted.parse(f"a,{A100}\nb,Z9,535.54", "nodes")]
    assert odd == ["sm80", None]
    found = seen('node,gpu,driver\na,"NVIDIA\nA100",535\nb,,550.54.14\nc,,')
    assert found == {"a": "sm80 535", "b": "Its row gives a driver, but no GPU.", "c": ""}


def test_rows_and_tables_with_no_names_are_told_apart():
    assert seen(f"name, driver_version\n{A100}\n{T4}") == {"row 1": "sm80 535", "row 2": "sm75 470"}
    tables = [TABLE.format(*row.split(", ")) for row in (A100, T4)]
    assert seen("".join(tables)) == {"table 1": "sm80 535", "table 2": "sm75 470"}
    assert seen(tables[0]) == seen(f"name, compute_cap, driver_version\n{A100[:21]}, 8.0, 535.54")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "found no node"),
        ("Dear all: the cluster is down.", "found no node"),
        ("node,driver\na,550.54.14", "found no node"),
        ('{"items": [', "kubectl get nodes"),
        ("node,gpu,driver\na,A100,12.2", 'nodes:2: "12.2" is not'),
        ("node,gpu,driver\na,A100,535\na,A100,470", "nodes:3: a has driver 470"),
        (f"n[1-999][1-999]: {A100}", "at most 100000 nodes"),
    ],
)
def test_bad_input_is_named(text, said):
    with pytest.raises(InputError, match=said):
        pasted.parse(text, "nodes")


def test_lists_of_names_fold_and_expand():
    names = ["gpu08", "gpu09", "gpu10", "gpu12", "n9", "n10", "a1", "login"]
    assert fold(names) == ["gpu[08-10,12]", "n[9,10]", "a1", "login"]
    assert expand(",".join(fold(names))) == names
