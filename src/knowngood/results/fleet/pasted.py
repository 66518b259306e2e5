"""Nodes from a file, whichever tool wrote it."""

import re

from knowngood.cuda.compat.spelling import HOW_TO_FIND_SM
from knowngood.results.fleet import inventory, kubernetes, slurm, transcript
from knowngood.results.fleet.nodes import Node
from knowngood.system.errors import InputError
from knowngood.system.text import printable

SIZE_LIMIT = 64_000_000
HOW_TO_COLLECT = f"pdsh -w NODES {HOW_TO_FIND_SM}"


def parse(pasted: str, origin: str) -> list[Node]:
    text = re.sub(r"[^\S\n\t]", " ", printable(pasted))
    if re.match(r'\s*(\{\s*"|(---\s+)?apiVersion:)', text):
        nodes = kubernetes.read(text, origin)
    elif slurm.recognises(text):
        nodes = slurm.read(text)
    else:
        nodes = inventory.read(text, origin) or transcript.read(text) or _unnamed(text, origin)
    if not nodes:
        raise InputError(
            f"{origin}: found no node. Give the output of `{HOW_TO_COLLECT}`, of `sinfo -N -o "
            '"%N %G %f"` or of `kubectl get nodes -o json`, or CSV with node, gpu and driver.'
        )
    return nodes


def _unnamed(text: str, origin: str) -> list[Node]:
    try:
        return transcript.unnamed(text, origin)
    except InputError:
        return []
