"""Native stacks without a debugger, which few images carry.

As the workload's ancestor we may read its memory. Each thread's stack is scanned for addresses
that follow a call instruction. That finds every caller, along with a few that have since returned.
"""

import contextlib
import mmap
import os
import re
import signal
import struct
import time
from functools import lru_cache
from typing import NamedTuple

from supervisor import procfs

_MOST_THREADS = 8
_MOST_FRAMES = 16
_STACK_BYTES = 32 * 1024
_CALL = re.compile(rb"(?:\xe8....|\xff[\x10-\x17\x50-\x57\x90-\x97\xd0-\xd7].{0,5})\Z", re.DOTALL)
_MAPPING = re.compile(r"^(\w+)-(\w+) ..x. (\w+) \S+ \d+ +(/.*)$", re.MULTILINE)
_SYMBOL_TABLES = (2, 11)  # SHT_SYMTAB, SHT_DYNSYM
_FUNCTION = 2


class _Code(NamedTuple):
    start: int
    end: int
    offset: int
    path: str


def stacks(pid: int) -> str:
    """Empty where the host does not let us look."""
    code = [
        _Code(int(start, 16), int(end, 16), int(offset, 16), path)
        for start, end, offset, path in _MAPPING.findall(procfs.read(f"/proc/{pid}/maps"))
    ]
    lines = []
    procfs.send(pid, signal.SIGSTOP)  # a running thread shows no registers
    with contextlib.suppress(OSError), open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for thread, state in list(procfs.threads(pid).items())[:_MOST_THREADS]:
            frames = _frames(memory.fileno(), _registers(pid, thread), code)
            if frames:
                lines.append(
                    f'Native thread {thread} "{state.name}" (scanned; may hold old calls):'
                )
                lines += [f"  {frame}" for frame in frames]
    procfs.send(pid, signal.SIGCONT)
    return "\n".join(lines)


def _registers(pid: int, thread: int) -> list[int]:
    """The stack pointer and the program counter."""
    for _ in range(50):
        words = procfs.read(f"/proc/{pid}/task/{thread}/syscall").split()
        if words != ["running"]:
            return [int(word, 16) for word in words[-2:]]
        time.sleep(0.01)
    return []


def _frames(memory: int, registers: list[int], code: list[_Code]) -> list[str]:
    if len(registers) != 2:
        return []
    stack = _read(memory, registers[0], _STACK_BYTES)
    words = [word for (word,) in struct.iter_unpack("<Q", stack[: len(stack) // 8 * 8])]
    frames: list[str] = []
    for depth, address in enumerate([registers[1], *words]):
        place = next((part for part in code if part.start <= address < part.end), None)
        if place and (depth == 0 or _CALL.search(_read(memory, address - 7, 7))):
            offset = address - place.start + place.offset
            name = _function_at(place.path, offset - 1) or f"{offset:#x}"
            frame = f"{name} ({os.path.basename(place.path)})"
            if frame not in frames[-1:]:
                frames.append(frame)
        if len(frames) == _MOST_FRAMES:
            break
    return frames


def _read(memory: int, address: int, size: int) -> bytes:
    try:
        return os.pread(memory, size, address)
    except (OSError, OverflowError):
        return b""


@lru_cache(maxsize=1024)
def _function_at(path: str, offset: int) -> str | None:
    """The function that covers an offset in a 64-bit ELF file, if its symbols name one."""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as elf:
            table, count = struct.unpack_from("<40xQ12xH", elf)
            # Each section: type, address, offset, size, linked section.
            sections = [struct.unpack_from("<4xI8xQQQI", elf, table + 64 * n) for n in range(count)]
            address = next(
                a + offset - o for _, a, o, n, _ in sections if a and o <= offset < o + n
            )
            for kind, _, start, size, link in sections:
                symbols = elf[start : start + size] if kind in _SYMBOL_TABLES else b""
                for name, info, value, length in struct.iter_unpack("<IB3xQQ", symbols):
                    if value <= address < value + length and info & 0xF == _FUNCTION:
                        at = sections[link][2] + name
                        return elf[at : elf.find(b"\0", at)].decode(errors="replace")[:200]
    except (OSError, ValueError, IndexError, StopIteration, struct.error):
        pass
    return None
