"""A machine's driver and GPUs, and which of them a job was given. The supervisor imports this."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Gpu:
    """A whole GPU, or one MIG instance."""

    index: int  # of the card, in PCI order
    name: str
    sm: str | None  # "sm86"; None if it cannot be told
    uuid: str | None = None
    card_uuid: str | None = None  # of the card that holds a MIG instance

    def __str__(self) -> str:
        return f"GPU {self.index} ({self.name}, {self.sm})"

    @property
    def selector(self) -> str:
        """For CUDA_VISIBLE_DEVICES. Some frameworks accept only numbers there."""
        return self.uuid if self.uuid and self.card_uuid else str(self.index)

    def answers_to(self, word: str) -> bool:
        if word.isdecimal():
            return int(word) == self.index
        uuids = (self.uuid or "", self.card_uuid or "")
        return len(word) > len("GPU-") and any(uuid.startswith(word) for uuid in uuids)

    def to_json(self) -> dict[str, str | None]:
        return {"name": self.name, "sm": self.sm, "uuid": self.uuid}


@dataclass(frozen=True)
class Host:
    driver: str | None = None
    gpus: tuple[Gpu, ...] = ()
    fault: str | None = None  # why its GPUs, if it has any, cannot be seen
    notes: tuple[str, ...] = ()
    cuda: tuple[int, ...] = ()  # the newest CUDA version that the driver's libraries support
    cause: str = "no-gpu-visible"  # of an empty `gpus`

    @property
    def trouble(self) -> str:
        """Why `gpus` is empty, as part of a sentence."""
        text = (self.fault or next(iter(self.notes), "No NVIDIA GPU is visible")).rstrip(".")
        return text if text[1].isupper() else text[0].lower() + text[1:]

    def given(self, env: Mapping[str, str]) -> "Host":
        """NVML ignores CUDA_VISIBLE_DEVICES, so on a shared node it shows other jobs' GPUs too."""
        value = env.get("CUDA_VISIBLE_DEVICES")
        if value is None or not self.gpus:
            return self
        chosen: list[Gpu] = []
        for word in value.split(","):
            named = [gpu for gpu in self.gpus if gpu.answers_to(word.strip())]
            if not named:  # CUDA stops at the first entry that names nothing
                break
            chosen += [gpu for gpu in named if gpu not in chosen]
        if not chosen:
            return replace(self, gpus=(), notes=(f'CUDA_VISIBLE_DEVICES="{value}" names no GPU.',))
        return replace(self, gpus=tuple(chosen))

    def possibly_given(self, env: Mapping[str, str]) -> "Host":
        """By default CUDA numbers GPUs by speed, so on a mixed host a number could mean any."""
        given = self.given(env)
        by_number = env.get("CUDA_VISIBLE_DEVICES", "")[:1].isdigit()
        by_speed = env.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID"
        return self if given.gpus and by_number and by_speed else given
