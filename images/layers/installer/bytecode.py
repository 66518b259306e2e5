"""bytecode.py PREFIX SHARD SHARDS: compiles one share of the modules, under the image's Python.

The .pyc files are checked by hash, because a reproducible build changes every file's time.
"""

import contextlib
import importlib.util
import marshal
import py_compile
import sys
import types
from pathlib import Path


def is_fresh(source: Path) -> bool:
    compiled = Path(importlib.util.cache_from_source(str(source)))
    if not compiled.exists():
        return False
    with compiled.open("rb") as file:
        return file.read(16)[8:] == importlib.util.source_hash(source.read_bytes())


def varies(constant: object, in_set: bool = False) -> bool:
    """Before Python 3.11 a set is saved in hash order, and None and ... hash by their address."""
    if isinstance(constant, types.CodeType):
        return varies(constant.co_consts)
    if isinstance(constant, (tuple, frozenset)):
        return any(varies(item, in_set or isinstance(constant, frozenset)) for item in constant)
    return in_set and (constant is None or constant is ...)


def compile_module(source: Path) -> None:
    mode = py_compile.PycInvalidationMode.CHECKED_HASH
    compiled = Path(py_compile.compile(str(source), doraise=True, invalidation_mode=mode))
    if sys.version_info < (3, 11) and varies(marshal.loads(compiled.read_bytes()[16:])):
        compiled.unlink()


def main(prefix: Path, shard: int, shards: int) -> None:
    library = prefix / "lib/python{}.{}".format(*sys.version_info)
    for source in sorted(library.rglob("*.py"))[shard::shards]:
        if source.is_file() and not is_fresh(source):
            # Packages ship templates, and modules for other Pythons, that do not compile.
            with contextlib.suppress(py_compile.PyCompileError):
                compile_module(source)


if __name__ == "__main__" and sys.version_info >= (3, 7):  # 3.6 can check only by time
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
