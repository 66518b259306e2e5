"""Where the shared layers and entry points are: inside the wheel, or beside `src` in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent

LAYERS = _ROOT / "images" / "layers"
ENTRYPOINTS = _ROOT / "entrypoints"

# The modules that the supervisor imports too. They import each other and the standard library.
SHARED = (
    "gate/protocol.py",
    "gate/permissions.py",
    "cuda/host/machine.py",
    "cuda/host/nvml.py",
    "cuda/compat/code.py",
    "cuda/compat/tables.py",
    "cuda/compat/data/architectures.json",
    "cuda/compat/data/toolkits.json",
)


def shared_modules() -> dict[str, str]:
    """The text of each, by path. Their packages come empty, so that nothing else is pulled in."""
    texts = {f"knowngood/{name}": (_PACKAGE / name).read_text("utf-8") for name in SHARED}
    packages = {str(folder) for name in texts for folder in Path(name).parents[:-1]}
    return {**{f"{package}/__init__.py": "" for package in sorted(packages)}, **texts}
