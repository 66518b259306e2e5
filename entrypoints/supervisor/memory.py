"""How much memory the workload holds, and whether the kernel has killed any of it for that."""

import os
import re
import time
from collections.abc import Sequence

from supervisor import procfs


class Memory:
    """Counts what the kernel cannot drop: mapped libraries and data files are left out."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.peak = 0
        self._cgroups = _cgroup_folders()
        self._kills_before = self._kills()
        self._weighed_at = self._weighing_cost = 0.0
        self._shared = 0  # what the plain sum counted too much, when last weighed

    def sample(self, pids: Sequence[int]) -> None:
        sizes = []
        for pid in pids:
            *held, highest, mapped = procfs.numbers(
                f"/proc/{pid}/status", "RssAnon", "RssShmem", "VmSwap", "VmHWM", "RssFile"
            )
            sizes.append(sum(held))
            self.peak = max(self.peak, min(self.cap, highest - mapped))  # a spike between samples
        self.peak = max([self.peak, *sizes])
        if sum(sizes) > min(self.cap, 1.05 * self.peak) and self._may_weigh(sum(sizes)):
            self._weigh(pids, sum(sizes))

    @property
    def exceeded(self) -> bool:
        return self.peak > self.cap

    def kernel_killed(self) -> bool:
        return self._kills() > self._kills_before

    def has_kernel_limit(self) -> bool:
        """Whether a cgroup would stop an allocation that outruns our samples."""
        (machine,) = procfs.numbers("/proc/meminfo", "MemTotal")
        limits = self._read("memory.max", "memory.limit_in_bytes")
        return any(limit.strip().isdigit() and int(limit) < machine for limit in limits)

    def _may_weigh(self, plain_sum: int) -> bool:
        """The kernel walks every page for it, so it gets a fixed share of the time."""
        urgent = plain_sum - self._shared > self.cap
        return time.monotonic() >= self._weighed_at + self._weighing_cost * (20 if urgent else 1000)

    def _weigh(self, pids: Sequence[int], plain_sum: int) -> None:
        """Count once the pages that forked workers share."""
        started, total = time.thread_time(), 0
        for pid in pids:
            *held, swapped, everything = procfs.numbers(
                f"/proc/{pid}/smaps_rollup", "Pss_Anon", "Pss_Shmem", "SwapPss", "Pss"
            )
            total += swapped + (sum(held) or everything)  # before Linux 5.3 there is only the sum
        self._weighed_at, self._weighing_cost = time.monotonic(), time.thread_time() - started
        self.peak, self._shared = max(self.peak, total), plain_sum - total

    def _kills(self) -> int:
        text = "".join(self._read("memory.events", "memory.oom_control"))
        count = re.search(r"^oom_kill (\d+)", text, re.MULTILINE)
        return int(count[1]) if count else 0

    def _read(self, *names: str) -> list[str]:
        return [procfs.read(f"{folder}/{name}") for folder in self._cgroups for name in names]


def _cgroup_folders() -> list[str]:
    """Our memory cgroup and its ancestors, nearest first, under cgroup v1 or v2."""
    folders = []
    for line in procfs.read("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            parts = path.rstrip("/").split("/")
            root = "/sys/fs/cgroup/memory" if controllers else "/sys/fs/cgroup"
            folders += [root + "/".join(parts[:end]) for end in range(len(parts), 0, -1)]
    return [folder for folder in folders if os.path.isdir(folder)]
