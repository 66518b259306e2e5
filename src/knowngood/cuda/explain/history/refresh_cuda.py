"""Write the CUDA toolkit's history from the headers in NVIDIA's wheels, some 20 GB of them.

python -m knowngood.cuda.explain.history.refresh_cuda FOLDER
"""

import lzma
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from packaging.version import Version

from knowngood.cuda.explain.history import CUDA, DATA, HEADERS, SUFFIX
from knowngood.cuda.explain.history.interface import Names
from knowngood.cuda.explain.history.refresh import table

_PARTS = "crt,cublas,cudart,cufft,curand,cusolver,cusparse,npp,nvcc,nvml,nvrtc,nvtx"
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_NAME = re.compile(
    r"\b(?:(?:cu(?:da|blas|fft|rand|solver|sparse)?|nv(?:ml|rtc|tx)|npp[is]?)[A-Z]"
    r"|(?:CU[A-Z]*|NVML|NVRTC)_|__(?:nv|NV)_|csr\w*Info)\w+"
)
# Inner ones, and this one, move between wheels that are read and others.
_HEADER = re.compile(r"/include/(?!nvPTXCompiler)(\w+\.h)$")
_STRUCT = re.compile(r"struct (?:__device_builtin__ )?(cuda\w+)\s*\{([^{}]*)\}")
_FIELD = re.compile(r"(\w+)(?:\[\w+\])?\s*;")


def _pip(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def _toolkits(folder: Path) -> Iterator[tuple[str, Path]]:
    """The last release of each, oldest first."""
    listed = _pip("index", "versions", "cuda-toolkit").stdout.partition("Available versions:")[2]
    releases = sorted(map(Version, listed.splitlines()[0].split(",")))
    for name, release in {f"{each.major}.{each.minor}": each for each in releases}.items():
        place = folder / str(release)
        if _pip("download", f"cuda-toolkit[{_PARTS}]=={release}", f"--dest={place}").returncode:
            print(f"CUDA {release}: pip did not download all of it", file=sys.stderr)
        else:
            yield name, place


def names_in(folder: Path) -> Names:
    """What the headers in a folder's wheels declare or use, and the headers themselves."""
    found: Names = defaultdict(set)
    for wheel in folder.glob("*.whl"):
        with ZipFile(wheel) as archive:
            for member in filter(re.compile(r"/include/.*\.h(?:pp)?$").search, archive.namelist()):
                text = _COMMENT.sub("", archive.read(member).decode(errors="replace"))
                found[HEADERS].update(_HEADER.findall(member))
                found[CUDA].update(_NAME.findall(text))
                for struct, body in _STRUCT.findall(text):
                    found[struct].update(_FIELD.findall(body))
    return found


def main(folder: str) -> None:
    text = table((name, names_in(place)) for name, place in _toolkits(Path(folder)))
    (DATA / f"{CUDA}{SUFFIX}").write_bytes(lzma.compress(text.encode()))


if __name__ == "__main__":
    main(*sys.argv[1:])
