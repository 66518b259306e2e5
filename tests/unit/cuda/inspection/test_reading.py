import bz2
import gzip
import json
import lzma
import os
import tempfile

import pytest
import zstandard

from knowngood.cli import invoke
from knowngood.cuda.inspection import archives, inspect_path
from knowngood.system.errors import HostError, InputError
from tests.support import fatbins

LIBRARY = fatbins.library("sm80 sm90a sm100f ptx80", isa=(8, 8))
TAR = fatbins.tar({"pkg/notes.txt": b"text", "pkg/libk.so": LIBRARY})


@pytest.fixture
def read(tmp_path):
    def read(data, name="target", **options):
        (tmp_path / name).write_bytes(data)
        return inspect_path(tmp_path / name, **options).to_json()

    return read


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("libk.so", LIBRARY),
        ("libk.a", fatbins.static_library(b"odd", fatbins.elf(), LIBRARY)),
        ("k.fatbin", fatbins.container("sm80 sm90a sm100f ptx80", isa=(8, 8))),
        (
            "k.dll",
            fatbins.windows_library(fatbins.container("sm80 sm90a sm100f ptx80", isa=(8, 8))),
        ),
        (
            "k.whl",
            fatbins.wheel({"k/": b"", "k/macros.ptx": b"mov.u32 %r1, 0;", "k/libk.so": LIBRARY}),
        ),
        ("k.conda", fatbins.wheel({"pkg-k.tar.zst": zstandard.compress(TAR)})),
        ("k.tar", TAR),
        ("k.tar.gz", gzip.compress(TAR)),
        ("k.tar.bz2", bz2.compress(TAR)),
        ("k.tar.xz", lzma.compress(TAR)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_file(read, name, data):
    found = read(data, name)
    (file,) = found["files"]
    assert (file["sass"], file["ptx"]) == (["sm80", "sm90a", "sm100f"], ["sm80"])
    assert (file["ptx_version"], found["ptx_driver"], found["verdict"]) == ("8.8", "575", None)


def test_padding_empty_containers_and_concatenated_groups(read):
    section = fatbins.wrap(b"") + bytes(70_000) + fatbins.concatenated("sm75 sm86 ptx86") + bytes(5)
    (file,) = read(fatbins.elf({".nv_fatbin": section}))["files"]
    assert (file["sass"], file["ptx"], file["containers"]) == (["sm75", "sm86"], ["sm86"], 2)


@pytest.mark.parametrize("compression", [0, fatbins.LZ4, fatbins.ZSTD])
def test_a_container_without_kernels_is_listed_but_not_judged(read, compression):
    stub = fatbins.container("sm75 ptx75", empty=True, compression=compression)
    data = stub + fatbins.container("sm86", compression=compression)
    assert read(data)["files"][0]["sass"] == ["sm75", "sm86"]
    assert read(data, gpu="sm75")["verdict"] == "fails"
    assert read(data, gpu="sm86")["verdict"] == "works"


def test_relocatable_ptx_is_no_fallback(read):
    unlinked = {"__nv_relfatbin": fatbins.container("sm80 ptx80")}
    found = read(fatbins.elf({".nv_fatbin": fatbins.container("sm80"), **unlinked}), gpu="sm90")
    assert (found["files"][0]["ptx"], found["cause"]) == ([], "no-kernel-image")
    assert found["files"][0]["relocatable"] == {"sass": ["sm80"], "ptx": ["sm80"]}
    assert read(fatbins.elf(unlinked), gpu="sm80")["verdict"] == "depends"


@pytest.mark.parametrize(("abi", "flags", "sm"), [(7, 0x560556, "sm86"), (8, 0x6007802, "sm120")])
def test_a_bare_cubin(read, abi, flags, sm):
    cubin = fatbins.elf({".text.k": b"code"}, machine=190, abi=abi, flags=flags)
    assert read(cubin)["files"][0]["sass"] == [sm]


def test_no_gpu_code_is_not_a_pass(read):
    found = read(fatbins.elf(), gpu="sm86")
    assert (found["files"], found["verdict"]) == ([], "depends")


def test_a_folder_of_wheels_says_that_they_were_not_opened(tmp_path):
    (tmp_path / "k.whl").write_bytes(fatbins.wheel({"libk.so": LIBRARY}))
    assert inspect_path(tmp_path).warnings == (
        f"Archives were not opened. Inspect each: {tmp_path / 'k.whl'}.",
    )


def test_a_folder_lists_each_file_once_and_survives_its_oddities(tmp_path):
    (tmp_path / "libk.so.1").write_bytes(LIBRARY)
    (tmp_path / "cut.so").write_bytes(LIBRARY[:300])
    for name, target in {"libk.so": "libk.so.1", "loop": ".", "broken": "nowhere"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe")
    found = inspect_path(tmp_path, gpu="sm80").to_json()
    assert [file["path"] for file in found["files"]] == [str(tmp_path / "libk.so.1")]
    assert found["verdict"] == "depends"
    assert "cut.so: truncated or corrupt" in found["warnings"][0]
    with pytest.raises(InputError, match="not a regular file"):
        inspect_path(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"just text", "not a library"),
        (LIBRARY[:-1], "truncated or corrupt: the section table"),
        (fatbins.container("sm80")[:-8], "a fat binary runs past the end"),
        (fatbins.wrap(b"\2\0\1\1" + bytes(60)), "impossible header"),
        (fatbins.wheel({"k/libk.so": LIBRARY[:200]}), "k/libk.so: truncated or corrupt"),
        (fatbins.wheel({"k/libk.so": LIBRARY})[:-30], "corrupt archive"),
        (b"!<arch>\ndebian-binary   ", "not a library"),
        (fatbins.tar({"oci-layout": b"{}"}), "saved image"),
        (TAR[:1024], "no proper end"),
        (gzip.compress(TAR)[:-4], "corrupt archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize("pack", [fatbins.wheel, fatbins.tar])
def test_members_are_never_written_under_their_names(read, tmp_path, monkeypatch, pack):
    scratch = tmp_path / "scratch" / "inner"
    scratch.mkdir(parents=True)
    monkeypatch.chdir(scratch)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(archives, "_IN_MEMORY", 1)
    found = read(pack({"../up.so": LIBRARY, f"{tmp_path}/absolute.so": LIBRARY}))
    assert len(found["files"]) == 2
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["target"]


@pytest.mark.parametrize("pack", [fatbins.wheel, lambda files: bz2.compress(fatbins.tar(files))])
def test_an_archive_that_expands_without_reason_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(archives, "_ALLOWANCE", 0)
    with pytest.raises(InputError, match="claims to expand"):
        read(pack({"zeros": bytes(1_000_000)}))


def test_a_scratch_folder_that_cannot_be_written_is_the_hosts_fault(read, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    monkeypatch.setattr(archives, "_IN_MEMORY", 1)
    with pytest.raises(HostError, match="set TMPDIR"):
        read(TAR)


def test_the_command(tmp_path, capsys):
    path = tmp_path / "lib\x1b[31mk.so"
    path.write_bytes(LIBRARY)
    assert invoke(["inspect", str(path), "--gpu", "T4"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        str(tmp_path / "libk.so"),
        "      1 x sm80 sm90a sm100f, PTX for sm80",
        "        PTX 8.8 needs driver 575 or newer",
        "fails (no-kernel-image): It has no code for sm75 (Turing), only sm80 sm90a sm100f, "
        "PTX for sm80.",
    ]
    assert invoke(["inspect", str(path), "--gpu", "A100", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "works"
    assert invoke(["inspect", str(path), "--driver", "535"]) == 2
    assert invoke(["inspect", str(path), "--require", "*.so"]) == 2
    assert invoke(["inspect", "libabsent.so.1"]) == 2
