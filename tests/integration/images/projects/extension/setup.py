import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension

if torch.cuda.is_available():
    extension = CUDAExtension("twice", ["twice.cpp", "kernel.cu"], define_macros=[("ON_GPU", 1)])
else:
    extension = CppExtension("twice", ["twice.cpp"])
setup(name="twice", py_modules=[], ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
