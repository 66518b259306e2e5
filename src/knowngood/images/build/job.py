"""What to build, and how it went."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Build:
    id: str
    folder: Path
    """The build context, with its Dockerfile."""
    tag: str
    """`repository:tag`. It moves only if the build succeeds."""
    dockerfile: str
    """The Dockerfile's text, which shows what jobs have in common."""
    size: int
    """Roughly the bytes of disk that a cold build needs."""
    log: Path
    context: str = "."
    """The context's top, if it lies below the Dockerfile's folder."""
    arguments: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def options(self) -> list[str]:
        return [f"--build-arg={name}={value}" for name, value in self.arguments.items()]


@dataclass(frozen=True)
class Built:
    job: Build
    image_id: str | None = None
    config_digest: str | None = None
    size: int = 0
    seconds: float = 0.0
    error: str | None = None
    host_fault: bool = False
    """The engine, the disk or the network failed, which says nothing about the image."""
