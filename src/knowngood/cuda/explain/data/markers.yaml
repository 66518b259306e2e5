# Lines that name no cause, but tell what became of the run. Other rules refer to them.

- id: bug
  match: |
    ^(?:E\s+)?{exception}(?::\s.*|$)
  unless: |
    (?:Runtime|Assertion|Value|OS|System|Import|Internal|Unknown|Accelerator|Backend|\b)(?:Error|Exception)\b.*{gpu-word}
    {gpu-word}\w*(?:Error|Exception)|OutOfMemory|MemoryError
    ^AssertionError$
    ChildFailedError|CalledProcessError|ProcessExitedException
    worker.*exited unexpectedly
    ^error
    (?:engine|worker)\w* (?:core |process )?(?:initialization )?(?:failed|died)|failed to load model from file
  note: "No rule knows this error: {line}"

- id: tensor-bug
  match: |
    {misuse}
  unless: |
    warning

# After a kernel's assertion has failed, so does every later CUDA call.
- id: kernel-assertion
  match: |
    thread. \[[\d,]+\] assertion|device-side assert triggered

- id: chained
  match: |
    the above exception was the direct cause of|during handling of the above exception

- id: did-without
  match: |
    falling back to|(?:continuing|proceeding|going on) without|module for custom nodes|using (?:the )?bundled
  unless: |
    \bcpu|ExecutionProvider|driver

- id: gpu-error
  results_from: [kernel-assertion]
  match: |
    {exception}(?::|\s\().*(?:{gpu-word})
    (?:cuda|cudnn|cublas|gpu)\w*(?:error|exception):\s
    \b(?:cuda|cudnn|cublas|cusolver) (?:runtime )?(?:error|failure)\b
    CU(?:DNN|BLAS|SOLVER)_STATUS_(?:EXECUTION_FAILED|NOT_INITIALIZED|INTERNAL_ERROR|MAPPING_ERROR)
    (?:what\(\)|check failed):.*(?:{gpu-word})
    jit compilation failed|dnn library is not found
  unless: |
    warning|dlerror|cuInit|\bW\b
    {misuse}|out of memory|illegal memory access|invalid (?:configuration )?argument|bad_param
    (?:Type|Attribute|Name|Key|Index|ModuleNotFound|FileNotFound)Error|dtype|expected (?:a |all )?(?:tensor|device)
    too many resources|driver shutting down|cannot pin|size mismatch|must match

- id: tensorflow-needed-gpu
  match: |
    dnn library (?:is not found|initialization failed)|fail to find the dnn implementation
    failed to get convolution algorithm|blas \w+ launch failed|stream without blas support
    cannot assign a device for operation|gpu device not found
    no opkernel was registered to support op .cudnn
  unless: |
    {misuse}

- id: tensorflow-saw-gpu
  match: |
    found device \d with properties

- id: tensorflow-has-gpu
  match: |
    created (?:tensorflow )?device \(?/\S*gpu:\d|loaded cudnn version \d

- id: jax-wanted-gpu
  match: |
    \[CpuDevice\(id=0\)\]|jax.*(?:backend|platform|devices?)\W+cpu\b
    cuda backend failed to initialize|jax plugin configuration error

# PyTorch, or a program like it, has the GPU, whatever another package in the process says.
- id: gpu-in-use
  match: |
    gpu available. true(?: \(cuda\))?, used. true|LOCAL_RANK. \d+ - CUDA_VISIBLE_DEVICES. \[\d
    (?:using|use|running on|training on) (?:device:? )?cuda(?::\d| device)?$
    ^device:? cuda(?::\d|$)
    torch-\S+ cuda:\d \(|setting ds_accelerator to cuda|total vram \d+ mb
    inference compute.*library=cuda
  unless: |
    \b(?:not|no|cannot|error)\b

- id: bitsandbytes-failed
  match: |
    cuda setup failed despite gpu being available
    could not load bitsandbytes native library
    (?:error|exception).*libbitsandbytes|function .c\w+. not found

- id: cmake-failed
  match: |
    cmake error at\s\S*(?:cuda|cudnn|caffe2)|cmake error.*required internal cmake variable
    (?:cuda|cudnn)\w* is required|cannot find the (?:cuda|cudnn) libraries
  unless: |
    _generated_\S*\.cu\.o

- id: mismatch-accepted
  match: |
    accepting this combination

# A report of the machine's software, which looks for nvcc only to print its version.
- id: environment-report
  match: |
    \bsys\.platform\W+(?:linux|win32)

- id: gpu-module-import
  match: |
    failed to import cupy|in init cupy|cupy is not correctly installed
    import (?:\w+_cuda|pycuda\S*)\b|from pycuda\._driver import
    ^finding {gpu-library}|could not initialize pygpu|panicked at.*cudarc\S*{gpu-library}

- id: dynet-build-failed
  match: |
    CMakeFiles/g?dynet\.dir/.*(?:\] error|failed)|failed (?:building wheel for|to build) dynet

- id: standard-unsupported
  match: |
    error.*requires compiler and library support for the
    error.*c\+\+\d\d or later compatible compiler is required
    error. unrecognized command.line option .-std=

- id: native-error
  match: |
    terminate called after throwing
    assertion .*failed|check fail(?:ed|ure stack trace)|^panic. |thread .* panicked at
    error. aborted from

- id: code-generation-failed
  match: |
    llvm error. cannot select|ptx codegen error|ptxas exited with non-zero|failed to get ptx kernel|PassManager::run failed

- id: build-failed
  match: |
    ninja. build stopped|make(?:\[\d+\])?. \*\*\*|error building extension|error compiling objects
    error. command .* failed with exit|\d+ errors? detected in the compilation

- id: nvcc-ran
  match: |
    \bnvcc\x20.*\.cu\b|building (?:nvcc|cuda) .*object
    nvcc warning

- id: wide-or-half-operands
  match: |
    argument types are. \((?:double|(?:__)?half2?|(?:__)?nv_bfloat162?) \*

- id: cmake-error
  match: |
    cmake error|configuring incomplete

- id: assertion-failed
  match: |
    ^AssertionError\b

- id: index-error
  match: |
    ^IndexError. list index out of range

- id: operator-missing
  match: |
    NotImplementedError. no operator found for|_OpNamespace. ._\w+. object has no attribute
    NameError. name ._C. is not defined

- id: finite-loss
  match: |
    (?:loss|cost)(?:_\w+|/\w+)?["']?[\t\x20:=(\[]+(?:tensor\()?{number}
  unless: |
    \b(?:nan|inf)\b
    best|loss.(?:scale|weight)|cost.*(?:sec|time)|time.cost
    ^\W*(?:val|eval|test|dev)
    ^wandb:
    loss\W+0\.0$

- id: progress
  match: |
    \bepoch[\s:=\[]*\d+\b.*(?:\b\d+/\d+|done|finished|complete|acc)
    \d+/\d+ \[=+\]|\ds/step
    (?:test|val\w*).acc(?:uracy)?\W+\d
    uvicorn running on|application startup complete|running on local url|server is listening
    \b\d+ passed\b.* in \d
    \d+/\d+ \[[\d:]+<[\d:]+
    tokens per second|\b(?:step|iter\w*)[\s:=#\[]*\d+\b.*(?:acc|lr|loss)
    \b(?:epoch|iter\w*|step|update)[\s:=#\[(]*\d+\b.*\d\.\d\d
    \d (?:it|img|images|samples|tokens|words|examples)/s
  unless: |
    \b0%|\b0/\d
    \d+ failed
    download|loading|fetching|shards|[kMG]i?B/s
    \bnan\b|^(?:#\d|step \d+/\d+ :)|{exception}:

- id: finished
  match: |
    training (?:has |is )?(?:complete|finished|done)|finished training
    (?:completed|finished|installed|ran) successfully|saving (?:the )?(?:final )?model|model saved
    (?:process|job) finished with exit code 0
    ^(?:done|success|ok|passed|finished)[.!]*$

# pip names the wheels that it built, and then those that it did not.
- id: built
  unless: |
    failed to build
  match: |
    successfully built[^\n]*\n[^\n]*failed to build
    successfully (?:built|installed|tagged)
    \[100%\] built target
    build files have been written to|-- generating done
    writing image sha256

- id: retried
  match: |
    (?:oom|out of memory).*(?:skipping|retrying|attempting to recover|reducing)
    attempting to recover from oom
    (?:reducing|decreasing|halving|lowering) (?:the )?batch.size (?:to|from)
    (?:retrying|trying again) with (?:a )?(?:smaller )?batch
    batch size \d+ failed, trying
    finished batch size finder|AutoBatch. using batch-size
  note: It ran out of memory, then tried again or skipped the batch.

- id: stopped-on-purpose
  match: |
    KeyboardInterrupt
    (?:job|step) \S+ on \S+ cancelled at

- id: step-torn-down
  match: |
    srun. terminating (?:StepId|job step)|got fatal signal from worker processes

- id: nccl-went-on
  match: |
    nccl info.*(?:using network \w|init complete)

- id: cpu-machine
  match: |
    ignore above cudart dlerror
    could not find cuda drivers on your machine

- id: paddle-parallel
  match: |
    paddle::Parallel(?:Thread|NeuralNetwork)
    --parallel_nn

- id: isolated-build
  match: |
    pip-build-env-|getting requirements to build \w+.*(?:error|did not run)|get_requires_for_build_
    (?:setup\.py egg_info|preparing metadata \(\S+\)).*(?:error|did not run)|metadata-generation-failed
    the build backend returned an error|does not support pep 517 builds|subprocess-exited-with-error
    doesn.t declare it as a build dependency|this error originates from a subprocess|\[end of output\]
    (?:failed|unable) to build.*wheel|command .*egg_info. failed|pip-(?:install|req-build)-\w+

- id: cuda-12-or-newer
  match: |
    \+cu1[23]\d\b|cuda used to build pytorch. 1[23]\.|\+cu118\b

# The last line of a log that the gate saved.
- id: gate-cause
  latest: true
  match: |
    ^knowngood: the gate's cause is (?P<gate_cause>[a-z-]+)$

- id: framework-import
  quoted: true
  match: |
    from torch\._C import|_load_dll_libraries|torch[/\\]+__init__\.py|torch[/\\]+lib[/\\]|_pywrap_tensorflow|onnxruntime_pybind11_state

# It drops builds from day to day.
- id: nightly-index
  match: |
    looking in indexes.*/nightly/

- id: wheel-build-failed
  match: |
    failed building wheel for|error compiling objects for extension|error. command .* failed with exit

- id: build-needs-failed
  match: |
    subprocess to install build dependencies did not run

- id: index-not-reached
  match: |
    error sending request for url

- id: pip-build-failed
  match: |
    subprocess-exited-with-error|metadata-generation-failed|failed (?:building wheel for|to build)\s
    getting requirements to build wheel \.+ error|could not build wheels for|failed to download and build

- id: kernel-launch-failed
  match: |
    cuLaunchKernel.*failed with .CUDA_ERROR_INVALID_HANDLE

# A server starts without touching the GPU, so that proves nothing of it.
- id: serving
  not_with: [finite-loss, served]
  match: |
    running on local url|uvicorn running on|to see the gui go to

- id: served
  match: |
    prompt executed in|100%\|.*(?:it/s|s/it)

- id: traceback
  match: |
    traceback \(most recent call last\)

- id: msvc-ran
  match: |
    (?:cl|link)\.exe. failed with exit

# Hugging Face's libraries go on to blame the connection.
- id: path-taken-for-a-repository
  match: |
    HFValidationError. repo id must
  note: The model's folder was not found, so its path was taken for a name on Hugging Face. Check the path.
