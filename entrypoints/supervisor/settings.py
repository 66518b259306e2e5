"""What the supervisor is told of the image and its workload."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from knowngood.gate.protocol import known_fields

WORKLOAD_FILE = "/opt/knowngood/workload.json"


class SettingsError(Exception):
    """An argument, variable or file is wrong. The message says which."""


@dataclass(frozen=True)
class Image:
    gpu: str = "cpu"
    cuda: str | None = None
    archs: tuple[str, ...] = ()  # "sm_86", "compute_86"; empty if unknown
    min_driver: str | None = None
    ptx_driver: str | None = None
    versions: Mapping[str, Any] = field(default_factory=dict)
    inputs: str | None = None

    @classmethod
    def load(cls, env: Mapping[str, str]) -> "Image":
        path = os.path.join(os.path.dirname(_workload_file(env)), "versions.json")
        return cls(
            gpu=env.get("KNOWNGOOD_GPU") or "cpu",
            cuda=env.get("KNOWNGOOD_CUDA") or None,
            archs=tuple(env.get("KNOWNGOOD_ARCHS", "").replace(",", " ").split()),
            min_driver=env.get("KNOWNGOOD_MIN_DRIVER") or None,
            ptx_driver=env.get("KNOWNGOOD_PTX_DRIVER") or None,
            versions=_read(path) if os.path.exists(path) else {},
            inputs=env.get("KNOWNGOOD_INPUTS") or None,
        )


@dataclass(frozen=True)
class Workload:
    folder: str
    command: str
    cpu_command: str | None = None
    prepare: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    links: tuple[str, ...] = ()  # mounted data, relative to the folder
    aliases: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, env: Mapping[str, str], given: Mapping[str, Any] | None = None) -> "Workload":
        path = _workload_file(env)
        try:
            return cls(**known_fields(cls, given or _read(path)))
        except (TypeError, ValueError) as error:
            raise SettingsError(f"{path}: {error}.") from error

    def command_for(self, device: str) -> str:
        return (device == "cpu" and self.cpu_command) or self.command


def _workload_file(env: Mapping[str, str]) -> str:
    return env.get("KNOWNGOOD_WORKLOAD") or WORKLOAD_FILE


def _read(path: str) -> Any:
    try:
        with open(path, encoding="utf-8") as file:
            return json.load(file)
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: cannot read it: {error}.") from error
