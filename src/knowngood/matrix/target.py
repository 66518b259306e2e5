"""What one image is built for. Cells that differ only in driver share a target."""

from dataclasses import dataclass

CPU = "cpu"


@dataclass(frozen=True)
class Target:
    name: str  # the id's first part: the framework or `name:`, and versions that tell it apart
    framework: str
    version: str | None  # from `torch==2.5.1`; None leaves the choice to the layers
    cuda: str | None  # "11.1"; None on the CPU
    gpu: str  # "sm86" or "cpu"
    base: str | None = None  # a base image that the user names as the stack
    python: str | None = None  # the block's; None leaves it to the workload, then the layers
    pip: tuple[str, ...] = ()  # the block's own packages
    conda: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    source: str | None = None  # where the framework's build comes from, if the block says
    existing: str | None = None  # an image to test as it is
    dockerfile: str | None = None  # the user's own, in place of the layers

    @property
    def is_foreign(self) -> bool:
        """Whether its image holds nothing of ours."""
        return bool(self.existing or self.dockerfile)

    @property
    def hardware(self) -> str:
        """The id without its name, which is also the short tag."""
        return CPU if self.gpu == CPU else f"cuda{self.cuda}-{self.gpu}"

    @property
    def id(self) -> str:
        return f"{self.name}-{self.hardware}"
