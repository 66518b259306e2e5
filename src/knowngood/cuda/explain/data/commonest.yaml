# Errors with several causes, of which one is much the commonest. They rank low, so that clearer lines win.

- id: cudnn-did-not-start
  cause: library-version-mismatch
  rank: 5
  weight: guess
  likeliest: true
  results_from: [kernel-assertion]
  cleared_by: [finite-loss]
  cases:
    'dnn library initialization failed|cusolver internal error|external/xla/.*could not create cudnn handle|RET_CHECK failure.*dnn != nullptr': >-
      Most often cuDNN is missing, or the one that is loaded is not the one it was built for. Run: unset
      LD_LIBRARY_PATH, and pip install -U "jax[cuda12]" (or "tensorflow[and-cuda]"). Otherwise the
      driver is too old, or GPU memory is full (XLA_PYTHON_CLIENT_PREALLOCATE=false).
    '(?:\(external\)|ExternalError.) cudnn error.*CUDNN_STATUS_(?:NOT_INITIALIZED|EXECUTION_FAILED|NOT_SUPPORTED)': >-
      Most often this paddlepaddle-gpu is for another CUDA or cuDNN, or for older GPUs. Install its build
      for your CUDA version, with the cuDNN that it names. Otherwise GPU memory is full.
    'was unable to find an engine to execute|cudnn error. CUDNN_STATUS_NOT_INITIALIZED|CUBLAS_STATUS_(?:INVALID_VALUE|NOT_SUPPORTED) when calling .cublas(?:Sgemm|Gemm)': >-
      Most often torch loads another cuDNN or cuBLAS than its own. Run: unset LD_LIBRARY_PATH, and reinstall
      torch for a CUDA version that suits the driver. Otherwise GPU memory is full.

- id: cudnn-had-no-room
  cause: gpu-out-of-memory
  rank: 4
  weight: guess
  likeliest: true
  results_from: [kernel-assertion]
  cleared_by: [finite-loss]
  cases:
    'unable to find a valid cudnn algorithm|cudnn error. CUDNN_STATUS_INTERNAL_ERROR': 'Most often GPU memory is full. Lower the batch size or the input size.'
    'failed to get convolution algorithm|could not create cudnn handle. CUDNN_STATUS_INTERNAL_ERROR|blas \w+ launch failed|fail to find the dnn implementation': >-
      Most often TensorFlow has taken all of the GPU's memory. Set TF_FORCE_GPU_ALLOW_GROWTH=true (or
      set_memory_growth), and end other processes on the GPU. Otherwise install the cuDNN and CUDA
      that this TensorFlow was built for; an RTX 30 card or newer needs TensorFlow 2.4 and CUDA 11.

- id: build-older-than-gpu
  cause: no-kernel-image
  rank: 3
  weight: guess
  likeliest: true
  results_from: [kernel-assertion]
  cleared_by: [finite-loss]
  match: |
    cudnn error. CUDNN_STATUS_(?:SUCCESS|MAPPING_ERROR)|cublas runtime error . the gpu program failed to execute

- id: nvrtc-and-headers-differ
  cause: library-version-mismatch
  rank: 6
  weight: guess
  likeliest: true
  cases:
    'cuda_(?:fp\d+|bf16)\.h(?:pp)?\(\d+\). error|error. incomplete type .__nv_|NVRTC_ERROR unknown|JitifyException. runtime compilation failed': >-
      Parts of two CUDA toolkits are mixed. Keep one: point CUDA_PATH and CUDA_HOME at it, take the
      other off PATH and LD_LIBRARY_PATH, and install the package's build for it.

# TensorFlow prints this as it starts, and goes on.
- id: protobuf-too-new
  cause: package-conflict
  rank: 1
  weight: hint
  confirmed_by: [traceback]
  cleared_by: [finite-loss, progress, traceback]
  cases:
    'object has no attribute .GetPrototype': 'Run: pip install "protobuf<6". Or upgrade the package that calls it.'

- id: compiled-half-differs
  cause: package-conflict
  rank: 6
  weight: guess
  likeliest: true
  cases:
    '\b(?P<name>\w*(?:fwd|bwd)\w*|rasterize_\w+)\(\). incompatible function arguments': >-
      The compiled package that holds $name is of another release than the Python that calls it.
      Uninstall it, then install the release or the fork that the project pins. causal-conv1d and mamba-ssm
      go in pairs, such as 1.1.1 of both.

- id: cuda-unknown-error
  cause: no-gpu-visible
  rank: 15
  weight: guess
  likeliest: true
  results_from: [kernel-assertion]
  match: |
    (?:cuda error|cudaSetDevice err|cudart init failure|cuda driver library init failure|cuInit err):? \(?999\b
    cuda failed with error unknown error
  fix: >-
    This often follows a suspend or a driver update. Reload the driver's memory module (sudo rmmod
    nvidia_uvm && sudo modprobe nvidia_uvm), or reboot.

- id: worker-vanished
  cause: shared-memory-too-small
  rank: 4
  weight: guess
  likeliest: true
  results_from: [bug, tensor-bug]
  cases:
    'dataloader worker.*exited unexpectedly': >-
      Most often the workers ran out of shared or main memory. In a container, raise both (docker
      --shm-size=8g or --ipc=host, and --memory). Or lower num_workers; with 0, an error of their own shows.

- id: worker-was-killed
  cause: host-out-of-memory
  rank: 3
  weight: guess
  likeliest: true
  results_from: [bug, tensor-bug]
  cases:
    'worker unexpectedly exits with a connection error code 2|a process in the process pool was terminated abruptly': >-
      Most often the kernel killed a worker for want of memory (dmesg says). Use fewer workers or smaller
      batches, or give the job more memory.

- id: lazy-import-failed
  cause: package-conflict
  rank: 1
  weight: guess
  likeliest: true
  cases:
    'failed to import (?P<package>transformers|diffusers|trl)\.\S+ because of the following error': >-
      The reason follows this line. Most often $package does not suit a package that it imports: upgrade
      both, or install the releases that the project pins. If a module is missing, install it.

- id: conda-libraries-differ
  cause: library-version-mismatch
  rank: 6
  weight: guess
  likeliest: true
  cases:
    'winerror 182.*torch.lib': >-
      Most often conda gave torch an MKL or OpenMP that is too new. Run: conda install mkl=2023.1
      intel-openmp=2023.1. Or reinstall torch with pip.

- id: extension-has-no-kernel
  cause: no-kernel-image
  rank: 6
  weight: guess
  likeliest: true
  cases:
    'no operator found for .memory_efficient_attention|.cutlass[FB]\S* is not supported because. requires device with capability': >-
      This xformers has no kernel for the GPU, or was built for another torch. Reinstall it from torch's
      own index (pip install -U xformers --index-url URL), or uninstall it, and torch's attention is used.
      Before Ampere, use float16 in place of bfloat16.
    '{thrown}sm\d+ kernel is not available': 'SageAttention was built without code for this GPU. Install its wheel for your torch and CUDA, or rebuild it here.'
    '{thrown}no available kernel\. aborting execution': >-
      The code allows only flash attention, which this GPU or build lacks. Allow the other kernels in
      its sdp_kernel call (enable_math=True, enable_mem_efficient=True).
