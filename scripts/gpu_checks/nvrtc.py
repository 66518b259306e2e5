"""Compiles the kernel that `gpu_kernel.py` runs. PyTorch's wheels carry the compiler, NVRTC.

As a program: `python -m scripts.gpu_checks.nvrtc LIBNVRTC TARGET FOLDER`.
"""

import ctypes
import itertools
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

from knowngood.cuda import compat
from knowngood.cuda.compat import tables
from knowngood.cuda.compat.code import Code

SOURCE = b"""
extern "C" __global__ void descend(float *weight) {
    float w = *weight;
    for (int step = 0; step < 200000; step++) w -= 1e-6f * (w - 3.0f);
    *weight = w;
}
"""


class Compiler:
    """Raises OSError."""

    def __init__(self, path: Path) -> None:
        # NVRTC asks for this by name, and it is on no search path. An `.alt` build has its own.
        builtins = path.name.partition(".so")[0].replace("libnvrtc", "libnvrtc-builtins")
        for found in sorted(path.parent.glob(f"{builtins}.so*"))[:1]:
            ctypes.CDLL(str(found))
        self._nvrtc = ctypes.CDLL(str(path))
        major, minor, count = c_int(), c_int(), c_int()
        self._call("nvrtcVersion", byref(major), byref(minor))
        self._call("nvrtcGetNumSupportedArchs", byref(count))
        targets = (c_int * count.value)()
        self._call("nvrtcGetSupportedArchs", targets)
        self.cuda, self._targets = f"{major.value}.{minor.value}", sorted(targets)

    def other_generations(self, sm: int) -> list[int]:
        """The nearest older target and the nearest newer one, where it has them."""
        older = [target for target in self._targets if target // 10 < sm // 10]
        newer = [target for target in self._targets if target // 10 > sm // 10]
        return older[-1:] + newer[:1]

    def samples(self, sm: int) -> list[Code]:
        """Cubins and PTX on both sides of each rule of compatibility."""
        relatives = [target for target in self._targets if target // 10 == sm // 10]
        targets = {*self._targets[:1], *relatives, *self.other_generations(sm)}
        codes = itertools.starmap(Code, itertools.product((False, True), targets, ("", "a", "f")))
        toolkit = tables.toolkit(compat.parse_cuda(self.cuda))
        return [code for code in codes if code.compiled_by(toolkit)]

    def write(self, code: Code, folder: Path) -> Path:
        """A cubin has no PTX beside it, so that the driver cannot make up for a wrong target."""
        program, size, form = c_void_p(), c_size_t(), "PTX" if code.ptx else "CUBIN"
        self._call("nvrtcCreateProgram", byref(program), SOURCE, b"descend.cu", 0, None, None)
        self._call("nvrtcCompileProgram", program, 1, (c_char_p * 1)(f"-arch={code}".encode()))
        self._call(f"nvrtcGet{form}Size", program, byref(size))
        compiled = ctypes.create_string_buffer(size.value)
        self._call(f"nvrtcGet{form}", program, compiled)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.cuda}-{code}.{form.lower()}"
        path.write_bytes(compiled.raw)
        return path

    def _call(self, name: str, *arguments: object) -> None:
        if not hasattr(self._nvrtc, name):
            raise OSError(f"this NVRTC lacks {name}, which came with CUDA 11.2")
        if error := getattr(self._nvrtc, name)(*arguments):
            raise OSError(f"{name} failed with NVRTC error {error}")


if __name__ == "__main__":
    library, name, into = sys.argv[1:]
    Compiler(Path(library)).write(Code.parse(name) or sys.exit(f"{name} is no target."), Path(into))
