# Alarming lines that are no fault of the environment. They get a note and no cause.

- id: registered-twice
  match: |
    unable to register cu\w+ factory
  note: '"Unable to register ... factory" is harmless: TensorFlow loads some plug-ins twice.'

- id: optional-library
  match: |
    tf-trt warning|could not load dynamic library .(?:lib)?nvinfer
    failed to load image python extension
    nccl info.*(?:libnccl-(?:net|tuner|profiler)|libibverbs).*(?:{not-found}|could not|failed)
  note: An optional library did not load. That matters only if the program uses it.

- id: mpi-without-cuda
  match: |
    cuda-aware support is disabled|opal_warn_on_missing_libcuda
  note: Open MPI says this on any machine that has no NVIDIA driver.

- id: probed-for-gpudirect
  match: |
    libcufile\.so. undefined reference|cannot find -l(?:cufile|aio)
  note: DeepSpeed tries to link its optional storage libraries at every start. Failing is harmless.

- id: loss-scale
  match: |
    gradient overflow\. skipping step|overflow! rank \d+ skipping step|overflow detected, (?:setting|ignoring)
  note: Overflows that lower the loss scale are normal in mixed precision, above all at the start.

- id: validation-loss
  not_with: [nan-loss]
  match: |
    {held-out}loss\W+nan\b
  note: >-
    The validation loss is NaN. If the training loss is finite, suspect a validation set that is
    empty, smaller than one batch, or without labels.

- id: deprecated-architecture
  match: |
    architectures? (?:is|are) deprecated|support for offline compilation for architectures prior to
  note: This toolkit still compiles for the deprecated architectures. A later one will not.

- id: compiling-ptx
  match: |
    will be jit-compiled from ptx
  note: The build has no machine code for this GPU, so the driver compiles its PTX. That is slow once.

- id: compiling-kernels
  match: |
    precompiling \w+kernels
  note: >-
    Seq2SeqSharp compiles its kernels at the start: minutes with one core busy, the GPU idle and
    memory growing. That is slow, not hung.

- id: bad-kernel-argument
  match: |
    device-side assert triggered|illegal memory access|CUDA_ERROR_ILLEGAL_ADDRESS
  note: >-
    A kernel met a bad index or pointer, most often a label or token out of range. Run with
    CUDA_LAUNCH_BLOCKING=1, or on the CPU, to see where.

- id: wrong-device-number
  match: |
    invalid device ordinal
  note: The program asked for a GPU number that this job does not have. They count from 0.

- id: compile-error
  match: |
    \.(?:c|cc|cpp|cu|cuh|h|hpp)(?::\d+:\d+|\(\d+\)): (?:fatal )?error
  note: "The compiler rejected the source code: {line}"

- id: eigen-in-error
  match: |
    /eigen/src/.*(?:static.assert|required from)
    (?:: error:|argument types are:).*\bEigen::
  note: >-
    The compiler's error involves Eigen. Either the code misuses a matrix, or it was written for
    another version of Eigen.

- id: cuda-did-not-initialise
  match: |
    (?:cuda (?:runtime )?error\W*(?:3\W+)?|\bcu\w+ failed. )initialization error
  note: >-
    CUDA's error 3 has two usual causes: a process that forked after using the GPU (start workers
    with spawn), or a driver that is not working (check nvidia-smi).

- id: module-missing
  match: |
    ^ModuleNotFoundError. no module named
  note: >-
    Install the package that has this module, with this same Python (python -m pip install); or, if it
    is the project's own, put its folder on PYTHONPATH: {line}

- id: resolver-complained
  match: |
    requires \S+, but you have .* which is incompatible
  note: >-
    pip installed all the same. If the program fails, install a release within the range that it
    names: {line}

- id: kernel-too-large
  match: |
    out of resource. shared memory, required
  note: The kernel is tuned for a GPU with more shared memory. Lower its block sizes or num_stages.

- id: library-call-failed
  results_from: [kernel-assertion]
  not_with: [gpu-memory, no-kernel-image, gpu-not-in-build, library-version, library-missing, cudnn-did-not-start, cudnn-had-no-room]
  match: |
    CU(?:DNN|BLAS|SOLVER)_STATUS_(?:EXECUTION_FAILED|NOT_INITIALIZED|INTERNAL_ERROR|MAPPING_ERROR)
  note: >-
    This library error has three usual causes: full GPU memory, a build that is older than the GPU,
    or a second CUDA on LD_LIBRARY_PATH. `knowngood doctor` finds the last two.

- id: array-taken-for-a-number
  match: |
    only 0-dimensional arrays can be converted to python scalars
  note: If the array has one element, NumPy allowed this before 2.4. Call .item(), or install "numpy<2.4".
