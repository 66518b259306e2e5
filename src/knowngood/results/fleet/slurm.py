"""Nodes as Slurm describes them. It knows only what a site put in their GRES and features."""

import re
from collections.abc import Iterator

from knowngood.cuda.compat import names
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.results.fleet.nodes import Node, expand, gpu_of

_HEADER = re.compile(r"^(?=.*\b(?:NODELIST|HOSTNAMES)\b)(?=.*\bGRES\b)[A-Z_:/()| \t]+$", re.M)
# Not a bare r550, which is also a server's model.
_DRIVER = re.compile(
    r"(?i)(?:(?:nvidia|nv|gpu)[_:-]?)?(?:driver|drv|nvidia)[_:=-]?([3-9]\d\d[.\d]*)"
)
_CAPABILITY = re.compile(r"(?i)(?:gpu_)?(?:sm|cc)[_:-]?(\d\d?\.?\d)")
_PREFIX = re.compile(r"(?i)^gpu(?:_sku|_model|_type)?[_:-]")
_UNTYPED = (
    "Neither its GRES nor its features say which GPU it has. Give `fleet` the output of "
    "nvidia-smi from the nodes instead."
)


def ask(clusters: str | None) -> list[Node]:
    from knowngood.gate.runners.slurm import scheduler

    where = [f"--clusters={clusters}"] if clusters else []
    return read(scheduler.call("sinfo", "--Node", "--format=%N|%G|%f", *where))


def recognises(text: str) -> bool:
    return bool(_HEADER.search(text) or re.search(r"^\s*NodeName=", text, re.MULTILINE))


def read(text: str) -> list[Node]:
    """From sinfo with its header, `scontrol show nodes`, or the NodeName lines of slurm.conf."""
    found: dict[str, Node] = {}  # sinfo lists a node once for each of its partitions
    for fields in _rows(text) if _HEADER.search(text) else _records(text):
        listed, gres, features = (
            next(filter(None, map(fields.get, keys)), "")
            for keys in (
                ("nodelist", "hostnames", "nodename"),
                ("gres",),
                ("avail_features", "availablefeatures", "active_features", "features", "feature"),
            )
        )
        host = _host(gres, features.split(","))
        found |= {name: Node(name, host) for name in expand(listed)}
    return list(found.values())


def _rows(text: str) -> Iterator[dict[str, str]]:
    header: list[str] = []
    for line in text.splitlines():
        fields = [each.strip() for each in line.split("|")] if "|" in line else line.split()
        if _HEADER.match(line):
            header = [field.lower() for field in fields]
        elif header and len(fields) >= len(header) and not line.startswith("CLUSTER:"):
            yield dict(zip(header, fields, strict=False))


def _records(text: str) -> Iterator[dict[str, str]]:
    default: dict[str, str] = {}
    for record in re.split(r"^\s*(?=NodeName=)", re.sub(r"#.*", "", text), flags=re.MULTILINE)[1:]:
        fields = {k.lower(): v.strip('"') for k, v in re.findall(r"(\w+)=(\S+)", record)}
        if fields.get("nodename") == "DEFAULT":
            default |= fields
        else:
            yield default | fields


def _host(gres: str, features: list[str]) -> Host:
    entries = (entry.split(":") for entry in re.sub(r"\([^)]*\)", "", gres).split(","))
    kinds = [_type(rest) for name, *rest in entries if name == "gpu"]
    if not kinds:
        return Host()
    driver = next((m[1].rstrip(".") for m in map(_DRIVER.fullmatch, features) if m), None)
    gpus = [gpu_of(n, kind, driver) for n, kind in enumerate(kinds)]
    # A type may be missing, or be a site's own word or a MIG profile.
    stated = _from_features(features, driver)
    gpus = [gpu if gpu.sm or not stated else stated for gpu in gpus]
    if all(gpu.name for gpu in gpus):
        return Host(driver, tuple(gpus))
    return Host(driver, fault=_UNTYPED)


def _type(words: list[str]) -> str:
    """What follows `gpu:` is a type, a count, or both. `3090` may be a type."""
    return "".join(words[:1]) if words[1:] or not "".join(words).isdecimal() else ""


def _from_features(features: list[str], driver: str | None) -> Gpu | None:
    capability = next((m[1] for m in map(_CAPABILITY.fullmatch, features) if m), None)
    # A bare number is as likely to be a processor's model as a card's.
    words = (
        _PREFIX.sub("", each)
        for each in features
        if not each.isdecimal() and not _DRIVER.fullmatch(each)
    )
    models = [word for word in words if names.lookup(word)]
    if capability:
        return gpu_of(0, models[0] if models else capability, driver, capability)
    found = [gpu_of(0, model, driver) for model in models]
    return found[0] if len({gpu.sm for gpu in found}) == 1 else None
