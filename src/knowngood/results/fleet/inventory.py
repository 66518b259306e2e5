"""Nodes from a table with a row for each node or GPU, as a script or a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from knowngood.cuda.compat import branch_of, names
from knowngood.cuda.compat.spelling import parse_driver
from knowngood.cuda.host.machine import Host
from knowngood.results.fleet.nodes import NAMES, Node, expand, gpu_of
from knowngood.system.errors import InputError

# For each role, the headings that it goes by, best first. A column takes only one role.
_HEADINGS = {
    "node": ("node", "nodename", "host", "hostname", "nodes", "machine", "server", "name"),
    "gpu": ("gpuname", "gpumodel", "gputype", "gpu", "model", "card", "product", "name", "gpus"),
    "driver": ("driverversion", "driver", "nvidiadriver", "gpudriver"),
    "capability": ("computecap", "computecapability", "sm", "cc"),
}
_NOTHING = ("", "-", "none", "n/a", "na", "null", "(null)", "<none>", "cpu", "0")
_LONGEST_LINE = 4000
_NO_GPU = "Its row gives a driver, but no GPU."

Row = tuple[int, Mapping[str, str]]  # its line, and its fields by role


def read(text: str, origin: str) -> list[Node]:
    """Empty if the text is no such table."""
    lines = [line[:_LONGEST_LINE] for line in text.split("\n")]
    rows = next(filter(None, (list(_headed(lines, each)) for each in ",;\t|")), None)
    hosts: dict[str, Host] = {}
    for number, row in rows or _bare(lines):
        for name in expand(row["node"]) if "[" in row["node"] else [row["node"]]:
            hosts[name] = _add(hosts.get(name, Host()), row, f"{origin}:{number}")
    return [
        Node(name, replace(host, fault=_NO_GPU) if host.driver and not host.gpus else host)
        for name, host in hosts.items()
    ]


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for fields in reader:
            if fields and not fields[0].startswith("#"):
                yield reader.line_num, [" ".join(field.split()) for field in fields]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: a quote is never closed.") from error


def _headed(lines: list[str], separator: str) -> Iterator[Row]:
    columns: dict[str, int] = {}
    for number, fields in _records(lines, separator):
        if found := _columns(fields):
            columns = found
        elif columns and len(fields) > 1:
            row = {role: "".join(fields[n : n + 1]) for role, n in columns.items()}
            if re.search(r"\w", row["node"]):
                yield number, row
            elif re.search(r"\w", row.get("gpu", "")):
                yield number, row | {"node": f"line {number}"}


def _columns(fields: list[str]) -> dict[str, int]:
    """Empty unless this is a header that names both nodes and GPUs."""
    headings = [re.sub(r"[^a-z]", "", field.lower()) for field in fields]
    found: dict[str, int] = {}
    for role, wanted in _HEADINGS.items():
        places = (headings.index(each) for each in wanted if each in headings)
        if (place := next((n for n in places if n not in found.values()), None)) is not None:
            found[role] = place
    # In nvidia-smi's own CSV, "name" is the GPU's.
    is_smi = "gpu" not in found and "node" in found and headings[found["node"]] == "name"
    return found if "node" in found and {"gpu", "capability"} & {*found} and not is_smi else {}


def _bare(lines: list[str]) -> list[Row]:
    """With no header: the node, then what nvidia-smi printed there."""
    separator = next((each for each in ",;" if any(each in line for line in lines)), "\t")
    rows: list[Row] = []
    for number, (node, *rest) in _records(lines, separator):
        if rest and re.fullmatch(rf"(?!GPU-)(?=[A-Za-z]){NAMES}|\d+(\.\d+){{3}}", node):
            words = [field for field in rest if re.search("[A-Za-z]", field)]
            gpu = next(filter(names.lookup, words), "".join(words[:1]))
            drivers = (field for field in rest if re.fullmatch(r"[3-9]\d\d(\.\d+){0,2}", field))
            driver = max(drivers, key=lambda field: field.count("."), default="")
            rows.append((number, {"node": node, "gpu": gpu, "driver": driver}))
    return rows if any(names.lookup(row["gpu"]) for _, row in rows) else []


def _add(host: Host, row: Mapping[str, str], where: str) -> Host:
    model, capability, driver = (
        "" if row.get(role, "").lower() in _NOTHING else row[role]
        for role in ("gpu", "capability", "driver")
    )
    try:  # a spreadsheet may have taken either for a number, and written it with a comma
        stated = parse_driver(driver.replace(",", ".")).name if driver else host.driver
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    if host.driver and branch_of(host.driver) != branch_of(stated):
        raise InputError(
            f"{where}: {row['node']} has driver {stated} here, and {host.driver} above."
        )
    if not (model or capability):
        return replace(host, driver=stated)
    gpu = gpu_of(len(host.gpus), model or capability, stated, capability.replace(",", "."))
    return Host(stated, (*host.gpus, gpu))
