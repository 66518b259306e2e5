"""What packages' names mean: their names elsewhere, and which belong to a machine."""

import re

from packaging.utils import canonicalize_name

_ON_PYPI = {
    "brotli-python": "brotli",
    "dask-core": "dask",
    "docker-py": "docker",
    "faiss": "faiss-cpu",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "opencv": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "py-xgboost": "xgboost",
    "pyg": "torch-geometric",
    "pyqt": "pyqt5",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "python-kaleido": "kaleido",
    "python-lmdb": "lmdb",
    "python-tzdata": "tzdata",
    "python-xxhash": "xxhash",
    "pytorch": "torch",
    "pytorch-cluster": "torch-cluster",
    "pytorch-geometric": "torch-geometric",
    "pytorch-scatter": "torch-scatter",
    "pytorch-sparse": "torch-sparse",
    "pytorch-spline-conv": "torch-spline-conv",
    "seaborn-base": "seaborn",
    "tensorflow-base": "tensorflow",
    "torchtriton": "triton",
}
_VARIANTS = {
    "paddlepaddle-gpu": "paddlepaddle",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
    "tensorflow-cpu": "tensorflow",
    "tensorflow-gpu": "tensorflow",
    "torchvision-cpu": "torchvision",
}
_LIBRARIES = (
    "cublas|cudnn|cufft|cufile|curand|cusolver|cusparse|cusparselt|nccl|npp|nvjitlink|nvjpeg"
    "|nvshmem|nvtx|nvfatbin|nvvm"
)

# These take pip's normalised names.
FRAMEWORKS = frozenset({"torch", "paddlepaddle", "tensorflow", "jax", "jaxlib", "dynet", "dynet38"})
_JAX_PLUGINS = tuple(f"jax-cuda{n}-{part}" for n in (11, 12, 13) for part in ("plugin", "pjrt"))
TIED_TO_JAX = frozenset({"jaxlib", *_JAX_PLUGINS})
OF_A_BUILD = {
    "jax": ("jax", *TIED_TO_JAX),
    "tensorflow": ("tensorflow", "tensorflow-cpu", "tensorflow-gpu"),
    "torch": ("torch", "torchvision", "torchaudio", "triton"),
}
TIED_TO_TORCH = frozenset({"torchvision", "torchaudio", "torchtext", "torchdata", "triton"})
CUDA_RUNTIME = re.compile(
    r"cudatoolkit|cuda(-toolkit|-version|-cudart|-runtime)?|pytorch-cuda"
    r"|nvidia-cuda-runtime(-cu\d+)?"
)
CUDA_WHEEL = re.compile(rf"nvidia-(cuda-[a-z-]+?|{_LIBRARIES})(-cu\d+)?|cuda-toolkit")
CUDA_FROM_CONDA = re.compile(
    rf"(lib)?({_LIBRARIES})(-dev|-static)?|cudatoolkit(-dev)?|cuda\d*|cuda-(?!python).*|cupti"
    r"|pytorch-(cuda|mutex)|cpuonly|nvcc-linux-64|magma(-cuda\d+)?|nsight-compute|gds-tools"
)
# What conda brings by itself, in the versions that suit the channel and the machine.
CONDA_PLUMBING = re.compile(
    r"-.*|pip|python-abi|blas|numpy-base|glib|mkl(-.*)?|(intel|llvm)-openmp|ld-impl-.*|ca-certificates|openssl"
    r"|lib(gcc|stdcxx|gomp|gfortran|cxx).*|anaconda.*|conda(-.*)?"
    r"|vc|vc14-runtime|vs20\d\d-runtime|ucrt|m2w64-.*|msys2-.*|icc-rt"
)
# In a freeze, these come from the system or its package manager, and mean nothing elsewhere.
SYSTEM_WHEEL = re.compile(
    r"pkg-resources|pywin32.*|pypiwin32|pywinpty|wincertstore|win-inet-pton|windows-curses|appnope"
    r"|mkl-(fft|random|service)|conda(-.*)?|anaconda-.*|libmambapy|tensorflow-(macos|metal|intel)"
    r"|python-apt|dbus-python|pygobject|systemd-python|pycups"
)


def cuda_wheels() -> list[str]:
    """Those whose versions follow CUDA's, which cuDNN's and NCCL's do not."""
    parts = "cuda-runtime cuda-cupti cuda-nvcc cuda-nvrtc cublas cufft curand cusolver cusparse"
    suffixes = ("", "-cu11", "-cu12")
    named = [f"nvidia-{part}{end}" for part in (*parts.split(), "nvjitlink") for end in suffixes]
    return ["cuda-toolkit", *named]


def on_pypi(conda_name: str) -> str:
    name = canonicalize_name(conda_name)
    return _ON_PYPI.get(name, name)


def is_known_on_pypi(conda_name: str) -> bool:
    """Many of these only gather other packages, so conda's index does not show it."""
    name = canonicalize_name(conda_name)
    return name in {*_ON_PYPI, *_ON_PYPI.values(), *_VARIANTS, *FRAMEWORKS, "faiss-gpu"}


def framework_of(name: str) -> str:
    return _VARIANTS.get(name, name)


def cuda_of_build(text: str) -> str:
    """11.8 from `torch==2.1.2+cu118`, from `.../whl/cu118`, or from conda's `cuda118py310`."""
    found = re.search(r"(?<![a-z])cu(?:da)?(\d{1,2})(\d)(?![\d.]\d|x)", text)
    return f"{found[1]}.{found[2]}" if found and int(found[1]) >= 8 else ""
