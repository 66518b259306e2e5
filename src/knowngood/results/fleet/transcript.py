"""Nodes from what nvidia-smi printed on each, as pdsh and its kin collect it."""

import re
from functools import lru_cache

from knowngood.cuda.host import smi, smi_csv
from knowngood.cuda.host.machine import Host
from knowngood.results.fleet.nodes import NAMES, Node, expand
from knowngood.system.errors import InputError

_LIST = rf"{NAMES}(?:,{NAMES})*"
_LABELLED = re.compile(rf" *(?:(?:pdsh@\S+|clush|srun: error): )?({_LIST}):(?: |$)(.*)")
_HEADINGS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"^ *-{{8,}} *\n *({_LIST})(?: \(\d+\))? *\n *-{{8,}} *$",  # dshbak, and clush -b
        rf"^ *({NAMES}) \| [A-Z]+!? (?:\| rc=\d+ >>|=>)",  # ansible
        rf"^ *\[\d+\] [\d:]+ \[(?:SUCCESS|FAILURE)\] ({NAMES})",  # parallel-ssh
        rf"^ *[=#-]{{2,}}>? *(?=\w)({NAMES}?) *<?[=#-]{{2,}} *$",  # tail, or a loop's echo
    )
]
_SAID = "It said:"
_NO_NODES = ("error", "warning", "note", "ssh", "bash", "sh", "srun", "clush", "timestamp")


def read(text: str) -> list[Node]:
    """Empty if the text names no nodes."""
    said = _under_headings(text) or _by_label(text)
    nodes = [Node(name, _host("\n".join(lines))) for name, lines in said.items()]
    return nodes if any(not (node.host.fault or "").startswith(_SAID) for node in nodes) else []


def several_drivers(text: str) -> list[str]:
    """The drivers that the rows of nvidia-smi's CSV name, if one host cannot have them all."""
    drivers = list(dict.fromkeys(row.driver for row in smi_csv.rows(text) if row.driver))
    return drivers if drivers[1:] else []


def unnamed(text: str, origin: str) -> list[Node]:
    """Where nothing names the nodes, each table or each row of differing ones counts as one."""
    tables = re.split(r"(?m)^(?=.*NVIDIA-SMI \d.*Version)", text)[1:]
    if tables[1:]:
        return [Node(f"table {n}", _host(table)) for n, table in enumerate(tables, 1)]
    rows = [row for row in smi_csv.rows(text) if row.name or row.capability]
    if len({(row.name, row.driver) for row in rows}) > 1 and all(row.driver for row in rows):
        hosts = (Host(row.driver, smi_csv.gpus([row], row.driver)) for row in rows)
        return [Node(f"row {n}", host) for n, host in enumerate(hosts, 1)]
    return [Node(origin, smi.parse(text, origin))]


def _under_headings(text: str) -> dict[str, list[str]]:
    said: dict[str, list[str]] = {}
    parts = next((parts for each in _HEADINGS if len(parts := each.split(text)) > 1), [""])
    for listed, body in zip(parts[1::2], parts[2::2], strict=True):
        for name in expand(listed):
            said.setdefault(name, []).append(body)
    return _by_label(text, only_errors=True) | said if said else {}


def _by_label(text: str, *, only_errors: bool = False) -> dict[str, list[str]]:
    said: dict[str, list[str]] = {}
    for line in text.split("\n"):
        match = _LABELLED.fullmatch(line[:4000])
        if not match or match[1].lower() in _NO_NODES:
            continue
        if not only_errors or line.startswith(("pdsh@", "clush:")):
            for name in expand(match[1]):
                said.setdefault(name, []).append(match[2])
    return said


@lru_cache(maxsize=256)  # most nodes of a cluster say the same
def _host(text: str) -> Host:
    if drivers := several_drivers(text):
        return Host(fault=f"It names several drivers: {', '.join(drivers)}.")
    try:
        return smi.parse(text)
    except InputError:
        first = text.strip().partition("\n")[0][:200].rstrip(". ")
        return Host(fault=f"{_SAID} {first or 'nothing'}.")
