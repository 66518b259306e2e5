"""The container engine: Docker or Podman. Importing this does not import the Docker SDK."""

from knowngood.system.engine.client import Engine, Image, remove_orphans
from knowngood.system.engine.discovery import NoEngineError, connect
from knowngood.system.engine.faults import translate_errors
from knowngood.system.engine.owner import owner_labels

__all__ = [
    "Engine",
    "Image",
    "NoEngineError",
    "connect",
    "owner_labels",
    "remove_orphans",
    "translate_errors",
]
