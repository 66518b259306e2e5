"""However a file is damaged, the outcome is an answer or an InputError."""

import bz2
import gzip
import json
import lzma

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from knowngood.cuda.inspection import inspect_path
from knowngood.system.errors import InputError
from tests.support import fatbins

SECTION = (
    fatbins.container("sm80 ptx80", compression=fatbins.LZ4)
    + fatbins.container("sm75 ptx75", compression=fatbins.ZSTD, empty=True)
    + fatbins.concatenated("sm90a ptx90")
)
LIBRARY = fatbins.elf({".nv_fatbin": SECTION}, needed=["libcudart.so.12"], runpath="$ORIGIN")
TAR = fatbins.tar({"libk.so.1": LIBRARY, "libk.so": "libk.so.1"})[:5120]
SAMPLES = {
    "k.fatbin": SECTION,
    "k.so": LIBRARY,
    "k.a": fatbins.static_library(LIBRARY),
    "k.dll": fatbins.windows_library(SECTION),
    "k.whl": fatbins.wheel({"k.so": LIBRARY}),
    "k.conda": fatbins.wheel({"pkg-k.tar.zst": zstandard.compress(TAR)}),
    "k.tar": TAR,
    "k.tar.gz": gzip.compress(TAR, mtime=0),
    "k.tar.bz2": bz2.compress(TAR),
    "k.tar.xz": lzma.compress(TAR),
}
VALUES = st.sampled_from([b"\0" * 8, b"\xff" * 8, b"\xff\xff\xff\x7f"]) | st.binary(max_size=4)
SEEDED = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@pytest.mark.parametrize("name", SAMPLES)
@SEEDED
@given(data=st.data())
def test_changed_bytes(folder, name, data):
    damaged = bytearray(SAMPLES[name])
    places = st.integers(0, len(damaged) - 1)
    for at, value in data.draw(st.lists(st.tuples(places, VALUES), min_size=1, max_size=4)):
        damaged[at : at + len(value)] = value
    (folder / name).write_bytes(damaged)
    try:
        found = inspect_path(folder / name, gpu="sm86", driver="535")
    except InputError as error:
        outcome = str(error)
        assert outcome.startswith(f"{folder / name}: ")
    else:
        assert json.loads(json.dumps(found.to_json()))["verdict"] in found.to_text()


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"k.fatbin", "k.tar"}))
def test_a_truncated_file_is_always_refused(folder, name):
    for end in range(0, len(SAMPLES[name]) - 1, 37):
        (folder / name).write_bytes(SAMPLES[name][:end])
        with pytest.raises(InputError):
            inspect_path(folder / name)
