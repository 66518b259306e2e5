from zipfile import ZipFile

import pytest

from knowngood.cuda.explain import explain_lines
from knowngood.cuda.explain.history import refresh_cuda


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ('identifier "cudaThreadSynchronize" is undefined', "CUDA 13.0 dropped cudaThreadSync"),
        ("\u2018cudaThreadExit\u2019 was not declared in this scope", "CUDA 13.0 dropped"),
        ("'const struct cudaDeviceProp' has no member named 'computeMode'", "GetAttribute"),
        ("no member named 'clockRate' in 'cudaDeviceProp'", "13.0 dropped cudaDeviceProp.clock"),
        ('identifier "csrsv2Info_t" is undefined', "CUDA 12.0 dropped"),
        ('identifier "__nv_fp8_e8m0" is undefined', "is new in CUDA 12.8"),
        ('identifier "__nv_fp4x2_storage_t" is undefined', "#include <cuda_fp4.h>"),
        ("cuda_fp4.h: No such file or directory", "is new in CUDA 12.8"),
        ("nvToolsExt.h: No such file or directory", "CUDA 12.9 dropped"),
        ("cuda_runtime.h: No such file or directory", "Set CUDA_HOME"),
        ('namespace "thrust" has no member "make_tuple"', "<thrust/tuple.h>"),
        ('namespace "thrust" has no member "stable_sort_by_key"', "<thrust/sort.h>"),
        ('namespace "thrust" has no member "exclusive_scan"', "<thrust/scan.h>"),
        ('namespace "thrust" has no member "max_element"', "the header that declares"),
    ],
)
def test_the_fix_names_the_toolkit_or_the_header(error, words):
    assert words in explain_lines([f"swim.cu:3:1: fatal error: {error}"]).fix


def test_it_reads_names_and_fields_but_not_comments(tmp_path):
    header = "/* cudaOld */ struct cudaOtter { int paws; char name[8]; }; void cudaSwim(int pace);"
    with ZipFile(tmp_path / "otter.whl", "w") as wheel:
        wheel.writestr("nvidia/include/otter.h", header)
        wheel.writestr("nvidia/include/detail/inner.h", "")
    assert refresh_cuda.names_in(tmp_path) == {
        "headers": {"otter.h"},
        "cuda": {"cudaOtter", "cudaSwim"},
        "cudaOtter": {"paws", "name"},
    }
