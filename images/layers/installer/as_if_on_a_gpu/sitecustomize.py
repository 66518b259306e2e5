"""Many a setup.py compiles its CUDA code only where PyTorch sees a GPU, and no builder has one.

This is on the path only while compiling. It runs on the image's Python, which may be 3.6.
"""

import builtins
import os
import sys

_import = builtins.__import__


def _watching(*arguments: object, **options: object) -> object:
    module = _import(*arguments, **options)
    if hasattr(sys.modules.get("torch.utils.cpp_extension"), "BuildExtension"):
        builtins.__import__ = _import
        capability = divmod(int(os.environ["KNOWNGOOD_SM"]), 10)
        cuda = sys.modules["torch"].cuda
        cuda.is_available = lambda: True
        cuda.get_device_capability = lambda device=None: capability
    return module


builtins.__import__ = _watching
