"""A Python environment on disk, and tracebacks that pass through one."""

from knowngood.cuda import doctor
from knowngood.cuda.doctor import installed
from knowngood.cuda.host.machine import Gpu, Host
from tests.support import fatbins

A40 = Host("550.54.14", (Gpu(0, "NVIDIA A40", "sm86"),))
OFFERED = b"_ZN3c105Error4whatEv"


class Environment:
    def __init__(self, root):
        self.root, self.site = root, root / "lib/python3.11/site-packages"
        self.add("pip", "24.0")
        self.add("nvidia-cuda-runtime-cu12", "12.4.127", {"nvidia/rt/lib/libcudart.so.12": b""})
        self.add_torch("sm70 sm80 sm90")

    def add(self, name, version, files=(), requires=(), builder="unknown"):
        needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        written = {
            f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n{needs}".encode(),
            f"{info}/WHEEL": f"Generator: {builder}\n".encode(),
            f"{info}/RECORD": "".join(f"{path},,\n" for path in files).encode(),
        }
        for path, content in (written | dict(files)).items():
            (self.site / path).parent.mkdir(parents=True, exist_ok=True)
            (self.site / path).write_bytes(content)

    def add_torch(self, targets):
        files = {
            "torch/__init__.py": b"raise SystemExit('imported')",
            "torch/version.py": b"cuda: Optional[str] = '12.4'\nhip: Optional[str] = None\n",
            "torch/lib/libc10.so": fatbins.elf({".dynstr": b"\0" + OFFERED + b"\0"}),
            "torch/lib/libtorch_cuda.so": fatbins.library(targets, needed=["libcudart.so.12"]),
        }
        self.add("torch", "2.5.1", files, ["nvidia-cuda-runtime-cu12==12.4.127"])

    def findings(self, host=A40):
        setup = installed.read(str(self.root))
        return doctor.examine(doctor.Setup(**vars(setup) | {"host": host})).findings


def traceback(*frames, error):
    """A path without a leading slash is an installed package's."""
    lines = ["Traceback (most recent call last):"]
    for path, source in frames:
        path = path if path[0] == "/" else f"/env/site-packages/{path}"
        lines += [f'  File "{path}", line 9, in run', f"    {source}"]
    return [*lines, error]
