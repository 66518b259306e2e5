"""The one vocabulary of failure that `plan`, `check`, `inspect`, `explain` and the gate share.

People script against these ids: add to them, and never rename one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType


@dataclass(frozen=True)
class Cause:
    meaning: str
    fix: str  # general advice, for when nothing more is known


_TOOLCHAIN = {
    "arch-unsupported-by-toolkit": Cause(
        "the compiler rejects the GPU architecture, as too old or too new",
        "Build only for architectures that this toolkit knows (CMAKE_CUDA_ARCHITECTURES, "
        "TORCH_CUDA_ARCH_LIST, CUDA_ARCH or -gencode), or change to a toolkit that knows yours.",
    ),
    "host-compiler-unsupported": Cause(
        "the C++ compiler or C library does not fit the toolkit",
        "Install a compiler that this toolkit supports, most often an older one, and name it with "
        "CC and CXX, CUDAHOSTCXX or nvcc -ccbin; or change to a toolkit that supports yours.",
    ),
    "eigen-incompatible": Cause(
        "Eigen is missing or does not fit the compiler or the framework",
        "Build against the Eigen version that the framework names, with its unsupported/ folder, "
        "and point EIGEN3_INCLUDE_DIR at it.",
    ),
    "build-error": Cause(
        "a build failed, with no more specific cause",
        "Read the first error in the build log.",
    ),
}

_SOFTWARE = {
    "no-kernel-image": Cause(
        "the binary has no code that this GPU can run",
        "Install a build that includes this GPU's architecture (for a new GPU a newer release or "
        "CUDA, for an old GPU an older one), or rebuild for it. "
        "`knowngood inspect` lists what a library or wheel holds.",
    ),
    "ptx-too-new": Cause(
        "the driver, or ptxas, cannot compile this PTX",
        "Update the driver to the one issued with the toolkit that wrote the PTX. Or install the "
        "toolkit, or the package's build, for the CUDA version that nvidia-smi shows; or rebuild "
        "with machine code for this GPU so that no PTX is compiled at run time.",
    ),
    "missing-library": Cause(
        "a CUDA, cuDNN or NVRTC library, or another part of the toolkit, is not found",
        "Install the version that the message names and put its folder on LD_LIBRARY_PATH (PATH "
        "on Windows), or install a framework build that brings its own libraries.",
    ),
    "library-version-mismatch": Cause(
        "code meets another CUDA, cuDNN or torch than it was compiled for, or another CUDA than "
        "it was written for",
        "Install the versions that the framework was built with, take other copies off "
        "LD_LIBRARY_PATH, and rebuild compiled extensions against what is installed.",
    ),
    "cpu-only-build": Cause(
        "it stopped because a package was built without GPU support",
        "Replace the package with its CUDA build, or rebuild it where the toolkit is visible.",
    ),
    "glibc-too-old": Cause(
        "the system's glibc or libstdc++ is older than the binary needs",
        "Run on a newer base system or in a container, or use a build made for this system.",
    ),
    "image-contents": Cause(
        "the image lacks a file that it needs, or holds one that it must not",
        "Correct the layer that installs it; `knowngood inspect IMAGE` names the file.",
    ),
}

_PYTHON = {
    "missing-compiler": Cause(
        "a C or C++ compiler, or another build tool, is not installed",
        "Install one (apt install build-essential; on Windows, Visual Studio's C++ build tools). "
        "In a matrix, add build-essential to workload.apt.",
    ),
    "missing-system-package": Cause(
        "a system header, library or program, other than CUDA's, is missing",
        "Install the system package that holds the file (apt-file search NAME finds it).",
    ),
    "missing-python-package": Cause(
        "a Python package is not installed",
        "Install it with the Python that runs the program: python -m pip install NAME.",
    ),
    "build-isolation": Cause(
        "a package's build needs one that pip's isolated build cannot see",
        "Install the needed package first, then this one with pip install --no-build-isolation.",
    ),
    "package-conflict": Cause(
        "Python packages are too new, or too old, for each other or for the code",
        "Install the releases that the code was written for: those that it pins, or else those of "
        "its time (uv pip install --exclude-newer DATE).",
    ),
    "install-refused": Cause(
        "the installer may not change this environment, or use this channel",
        "Install into an environment of your own: python -m venv .venv.",
    ),
    "python-unsupported": Cause(
        "a package does not support, or has no wheel for, this Python or platform",
        "Make a new environment with a Python that the package supports.",
    ),
}

_DRIVER = {
    "driver-too-old": Cause(
        "the driver is older than the runtime or image requires (error 35)",
        "Update the NVIDIA driver, or use a build for a CUDA version that the driver supports.",
    ),
    "driver-library-mismatch": Cause(
        "the kernel module and libcuda, or cuda-compat, disagree (errors 803, 804)",
        "Reboot, or reload the nvidia kernel modules, after a driver update. If that does not cure "
        "it, two drivers are installed: purge the NVIDIA packages and install the latest. In a "
        "container, remove any libcuda of its own, cuda-compat included, or put the host's first "
        "on LD_LIBRARY_PATH.",
    ),
    "driver-dropped-gpu": Cause(
        "this driver branch does not support this GPU",
        "Install a driver branch that supports the GPU.",
    ),
    "no-gpu-visible": Cause(
        "no driver, no libcuda, no device, or the container was given none",
        "Check that nvidia-smi works on the host, that the job asks for a GPU (docker --gpus all, "
        "apptainer --nv, sbatch --gres=gpu:1) and that CUDA_VISIBLE_DEVICES does not hide it.",
    ),
    "fabric-manager-missing": Cause(
        "an NVSwitch machine's fabric manager is not running (error 802)",
        "Install the nvidia-fabricmanager of exactly the driver's version on the host, and start "
        "its service.",
    ),
    "gpu-lost": Cause(
        "the GPU failed, or fell off the bus, while in use",
        "Look for Xid lines in the host's dmesg, then reset or replace the GPU.",
    ),
    "nccl-error": Cause(
        "NCCL, Gloo or the launcher could not connect the GPUs or the nodes",
        "Run again with NCCL_DEBUG=INFO and read the first WARN. Check NCCL_SOCKET_IFNAME and the "
        "firewall; NCCL_P2P_DISABLE=1 and NCCL_IB_DISABLE=1 tell which transport is at fault.",
    ),
}

_MEMORY = {
    "gpu-out-of-memory": Cause(
        "the GPU ran out of memory",
        "Lower the batch size, resolution or sequence length; use half precision, gradient "
        "checkpointing, or a smaller, quantised or offloaded model; evaluate under "
        "torch.no_grad(); and check with nvidia-smi that no other process holds the GPU's memory.",
    ),
    "too-many-files-or-threads": Cause(
        "the process reached its limit of open files or threads",
        "Raise the limit (ulimit -n, ulimit -u), or use fewer data-loader workers.",
    ),
    "host-out-of-memory": Cause(
        "the machine, container or job ran out of main memory",
        "Raise the limit (gate.memory, docker --memory, sbatch --mem) or add swap (on Windows, "
        "enlarge the page file). Or use fewer data-loader workers, and hold or offload less in "
        "main memory.",
    ),
    "shared-memory-too-small": Cause(
        "/dev/shm is too small for the data loaders or NCCL",
        "Enlarge /dev/shm (docker --shm-size=8g or --ipc=host; in Kubernetes, an emptyDir with "
        "medium: Memory), or use fewer data-loader workers.",
    ),
    "dynet-memory-pool": Cause(
        "DyNet's memory pool is full and cannot grow",
        "Reserve more at the start with --dynet-mem MB (a quarter each goes to the forward, "
        "backward, parameter and scratch pools), use smaller batches, or turn autobatching off.",
    ),
}

_TRAINING = {
    "segfault": Cause(
        "a segmentation fault with no more specific cause",
        "Run with PYTHONFAULTHANDLER=1, or under gdb, to see where. Look for empty or very long "
        "inputs, and for compiled packages built against another version of the framework.",
    ),
    "crash": Cause(
        "a fatal signal other than a segmentation fault",
        "Read the lines before the signal. PYTHONFAULTHANDLER=1, or gdb, shows where it struck.",
    ),
    "hang": Cause(
        "no output and no work for gate.stall",
        "Find where it waits (py-spy dump --pid PID). If it only pauses, raise gate.stall.",
    ),
    "timeout": Cause(
        "still busy at gate.timeout, or at the scheduler's time limit",
        "Raise the limit (gate.timeout, sbatch --time), or train on less data.",
    ),
    "nan-loss": Cause(
        "the loss is not finite",
        "Lower the learning rate, clip gradients, check the data for NaN, and try float32 or "
        "bfloat16 in place of float16.",
    ),
    "loss-did-not-fall": Cause(
        "the epoch ended with a loss no lower than at its start",
        "Check the learning rate, and that workload.loss captures the training loss.",
    ),
    "no-training": Cause(
        "it ended without finishing an epoch, or without writing its outputs",
        "Check that the data is not empty, that no earlier run's model makes it skip training, "
        "and that workload.epoch_done and workload.outputs match what it prints and writes.",
    ),
    "bad-outputs": Cause(
        "the outputs were written but did not pass the workload's own check",
        "Run the workload's verify command on the outputs and read its error.",
    ),
    "cpu-fallback": Cause(
        "it went on without the GPU, with at most a warning",
        "Pass the framework's GPU flag, install its GPU build, and check that the job has a GPU.",
    ),
    "gpu-unproven": Cause(
        "it trained, but nothing shows that the GPU did the work",
        "Train for longer, or on a host where NVML reports use by process.",
    ),
    "workload-error": Cause(
        "the workload's own bug",
        "Read the first error in the log, and try the same command outside the container.",
    ),
}

_PLANNING = {
    "no-framework-build": Cause(
        "the framework has no build for this CUDA version or GPU",
        "Choose a combination that it is built for, or add a layer that builds it.",
    ),
    "excluded-by-user": Cause(
        "the matrix file excludes it",
        "Remove the entry from exclude: to bring the cell back.",
    ),
    "known-bad": Cause(
        "the combination is known not to work",
        "Change the version or the option that the reason names.",
    ),
}

_HARNESS = {
    "gpu-mismatch": Cause(
        "the host's GPU or driver is not the cell's",
        "Run the cell on a host with its GPU generation and driver branch.",
    ),
    "disk-full": Cause(
        "a disk or a quota is full",
        "Free some space, or move the engine's data, TMPDIR or the outputs to a larger disk.",
    ),
    "network-error": Cause(
        "a download or a connection failed",
        "Check the network, proxy, mirror and certificate settings, then try again.",
    ),
    "damaged-file": Cause(
        "a downloaded model, package or archive is cut short, or is something else",
        "Most often the download or the save was cut short. Check that the disk has room, delete "
        "the file, from the cache too, and download it again.",
    ),
    "package-vanished": Cause(
        "a package, version or image is not on offer, for any Python",
        "Check the name, version and index. If it was withdrawn, pin one that is still on offer.",
    ),
    "runner-error": Cause(
        "the engine or the scheduler failed",
        "Check the engine or the scheduler, then try again. It says nothing of the image.",
    ),
    "push-refused": Cause(
        "the registry refused or dropped the candidate",
        "Check the registry's address, your login (docker login) and its quota, then try again.",
    ),
    "damaged-evidence": Cause(
        "the record of a failure cannot be read, so it still counts against the cell",
        "Restore the evidence file from another machine, or dismiss the attempt with a reason.",
    ),
    "withdrawn": Cause(
        "a person withdrew the image",
        "Change the cell's inputs so that a new image is built; a withdrawn one stays withdrawn.",
    ),
}

CAUSES: Mapping[str, Cause] = MappingProxyType(
    _TOOLCHAIN | _SOFTWARE | _PYTHON | _DRIVER | _MEMORY | _TRAINING | _PLANNING | _HARNESS
)
