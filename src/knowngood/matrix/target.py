"""What one image is built for. Cells that differ only in driver share a target."""

from dataclasses import dataclass

CPU = "cpu"


@dataclass(frozen=True)
class Target:
    name: str  # the first part of the id: the framework, unless the matrix gives `name:`
    framework: str
    version: str | None  # from `torch==2.5.1`; None leaves the choice to the layers
    cuda: str | None  # "11.1"; None on the CPU
    gpu: str  # "sm86" or "cpu"
    base: str | None = None  # a base image that the user names as the stack

    @property
    def hardware(self) -> str:
        """The id without its name, which is also the short tag."""
        return CPU if self.gpu == CPU else f"cuda{self.cuda}-{self.gpu}"

    @property
    def id(self) -> str:
        return f"{self.name}-{self.hardware}"
