"""Try the gate on this machine's GPU, with no container engine and no network.

It takes under 8 minutes, prints a Markdown table, and keeps all that it saw in one archive.
Exit 0: all were right; 1: one was wrong; 3: some could not run.
"""

import argparse
import datetime
import importlib.util
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "src"), str(ROOT / "entrypoints")]

from knowngood.system.errors import HostError, KnownGoodError  # noqa: E402
from scripts.gpu_checks import kit  # noqa: E402


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev gpu-check", description=__doc__)
    add = parser.add_argument
    add("--python", help="a Python that has numpy and a CUDA build of PyTorch")
    add("--nvrtc", type=Path, help="libnvrtc.so; by default PyTorch's or CUDA's")
    add("--kit", type=Path, help=f"what `./dev gpu-kit` made (default: {kit.FOLDER.name})")
    archive = Path(f"gpu-check-{datetime.datetime.now():%Y%m%d-%H%M%S}.zip")
    add("--output", type=Path, default=archive, help="the archive (default: gpu-check-TIME.zip)")
    add("--only", action="append", metavar="TEXT", help="only the checks whose names hold this")
    add("--seconds", type=float, default=450, help="stop checking after this long (default: 450)")
    add("--replay", type=Path, metavar="ARCHIVE", help="judge an archive again; needs no GPU")
    return parser.parse_args()


def require_pynvml(carried: Path) -> None:
    """A GPU node may have no way to install it, so the kit has a copy."""
    if importlib.util.find_spec("pynvml"):
        return
    if not (carried / "pynvml.py").exists():
        advice = "install it, or bring the folder that `./dev gpu-kit` makes"
        raise HostError(f"{sys.executable} lacks nvidia-ml-py: {advice}.")
    sys.path.append(str(carried))
    os.environ["PYTHONPATH"] = ":".join(filter(None, [os.environ.get("PYTHONPATH"), str(carried)]))


def main() -> int:
    given = parse()
    try:
        require_pynvml((given.kit or kit.FOLDER).resolve())
        from scripts.gpu_checks import archive, table, visit

        return table.show(archive.read(given.replay)) if given.replay else visit.run(given)
    except (KnownGoodError, OSError) as error:
        print(f"gpu-check: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, KnownGoodError) else 3
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
