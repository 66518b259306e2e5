"""trim.py PREFIX TARGET: cuts conda-forge's Python down to what the supervisor needs."""

from __future__ import annotations

import re
import shutil
import struct
import sys
from pathlib import Path

UNUSED = re.compile(
    r"(asyncio|config-|curses|dbm|distutils|email|ensurepip|html|http|idlelib|lib2to3|multiproc"
    r"|pydoc|site-packages|sqlite3|test|tkinter|turtle|unittest|venv|wsgiref|xml|_sysconfigdata)"
)
EXTENSIONS = re.compile(
    r"(_bisect|_blake2|_contextvars|_ctypes|_datetime|_heapq|_json|_md5|_opcode|_posixsubprocess"
    r"|_queue|_random|_sha\d+|_socket|_struct|_typing|array|binascii|fcntl|grp|math|mmap|resource"
    r"|select|termios|zlib)\."
)


def trim(prefix: Path, target: Path) -> None:
    library = prefix / "lib/python3.11"
    programs = {"bin/python3": prefix / "bin/python3.11"}
    for path in (*prefix.glob("lib/libffi.so.?"), *prefix.glob("lib/libz.so.?")):
        programs[f"lib/{path.name}"] = path
    for path in library.glob("lib-dynload/*.so"):
        if EXTENSIONS.match(path.name):
            programs[str(path.relative_to(prefix))] = path
    for name, path in programs.items():
        _made(target / name).write_bytes(without_symbols(path.read_bytes()))
        (target / name).chmod(0o755)
    # Bytecode alone is smaller than source, and no file's date can make it stale.
    for path in library.rglob("*.cpython-311.pyc"):
        module = path.parent.with_name(path.name.partition(".")[0] + ".pyc")
        if not UNUSED.match(str(module.relative_to(library))):
            shutil.copyfile(path, _made(target / module.relative_to(prefix)))
    shutil.copyfile(library / "LICENSE.txt", target / "LICENSE.txt")


def without_symbols(elf: bytes) -> bytes:
    """A 64-bit program up to the end of what the loader reads. Debugging tables follow that."""
    table, size, count = struct.unpack_from("<32xQ14xHH", elf)
    segments = [struct.unpack_from("<8xQ16xQ", elf, table + n * size) for n in range(count)]
    end = max(offset + length for offset, length in segments)
    return elf[:40] + bytes(8) + elf[48:60] + bytes(4) + elf[64:end]


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


if __name__ == "__main__":
    trim(Path(sys.argv[1]), Path(sys.argv[2]))
