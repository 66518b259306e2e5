# Libraries that are absent, of the wrong version, or built without GPU support.

- id: library-missing
  cause: missing-library
  rank: 71
  confirmed_by: [gpu-error]
  cleared_by: [finite-loss, progress, built, did-without]
  match: |
    \b(?:lib)?{gpu-library}[\w.*\[\]-]*\.(?:so|dll|dylib)[\w.*\[\]-]*.?[:,]? (?:=> )?{not-found}
    \blib{gpu-library}[\w.]*\.so[.\d]*: .*{no-such-file}
    {cannot-load} (?:the |any |of |cuda |shared |dynamic |object |required |native )*(?:library |dll |module |file )?:? \W?(?:[\w/.@:\\-]*[/\\])?(?:lib)?{gpu-library}
    library not loaded. @rpath/lib{gpu-library}
    library \w*{gpu-library}[\w.]* (?:is )?not found
    dynamic library \(.*{gpu-library}.*\) that paddle depends on is not configured
    lib{gpu-library}[\w.]*, needed by.*not found
    CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED
    error loading .*{gpu-library}\w*\.dll. or one of its dependencies
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE
    cuda_path is set but cuda wasn.t able to be loaded
    DllNotFoundException.*{gpu-library}
    dll load failed while importing (?:_?cuda|_?cupy|nvrtc)
    make sure (?:that )?(?:lib)?{gpu-library}\S* is (?:in your library path|installed correctly)
    invalid handle\. cannot load symbol cu
    missing (?:cuda|cudnn|nvrtc) (?:runtime )?librar
    library (?:cudart|cublas\w*|nvrtc) is not initialized
    (?:error|exception).*\blib\w+_(?:cuda|gpu)\w*\.so[.\d]*. cannot open shared object
    {cannot-load} (?:library )?.?libnvidia-(?:ptxjitcompiler|nvvm|encode)
    ptx jit compiler library not found|JIT_COMPILER_NOT_FOUND|JitCompilerNotFound
    cudnn_dso_handle.*(?:null|not)|DynamicLibNotFoundError
    could not find an appropriate cuda runtime
    UnsatisfiedLinkError.*(?:{gpu-library}|cuda).*(?:java\.library\.path|dependent libraries)
    nvrtc. error. failed to (?:load|open).*builtins
    libcudnn \(R\d\) not found|{raised}.*cudnn is not (?:enabled|available)\.
    {raised}.*\blib(?:cu(?:df|ml|graph|vs|quantum|statevec)|rmm|raft|nvcomp|tensorrt)\w*\.so[.\d]*. cannot open
    \b(?:cudnn|cublas|cudart|nvrtc|nccl|cuda runtime) (?:(?:shared |dynamic )?(?:library|libraries|dlls?) )?{not-found}
    {gpu-library}\S*\.dll.*(?:is missing|not (?:be )?found)
    (?:LoadLibrary failed with error 126|{cannot-load}).*onnxruntime_providers_cuda|ExecutionProvider_Cuda\w*. failed to load
    module .cupy\.cuda. has no attribute .cudnn
    no module named .nvidia\.{gpu-library}
    missing (?:dll|library):? (?:lib)?{gpu-library}|library lib{gpu-library}\S* (?:is )?not present
    {gpu-library}\S*\.so[.\d]*. wrong elf class|cudaGetErrorName symbol not found|cannot compile with cudnn
  hedges: |
    will (?:not be|be disabled)|is optional
  unless: |
    dso_loader|could not load dynamic library|tf-trt|image python extension|paging file|error code 1455|providers_tensorrt
    undefined symbol|libnvinfer.*(?:dlerror|tensorrt)|could not find tensorrt|nvtx|libcupti.*profil
    nccl info|libnccl-(?:net|tuner|profiler)|cuda.setup. (?:warning|problem|solution)|turning the option off
    ^--|sparse_attn
    (?:ld|warning):.*needed by \S*libcufile
    missing key|no cuda runtime is found|{gpu-library}\w*\.(?:h5|pth?|ckpt|json)\b
    dynamic_loader\.cc.*dynamic library. /|source=gpu\.go.*(?:wrong elf class|management library)

- id: unnamed-library-missing
  cause: missing-library
  rank: 51
  weight: hint
  confirmed_by: [gpu-module-import]
  cleared_by: [finite-loss, progress]
  match: |
    (?:ImportError: dll load failed|LoadLibrary\w*).*module could not be found
    ImportError:.*cannot open shared object
    error. can.t locate lib|exception. error loading library

- id: libdevice-missing
  cause: missing-library
  rank: 73
  confirmed_by: [gpu-error]
  cleared_by: [finite-loss, progress]
  match: |
    libdevice (?:is )?not found
    (?:can.t|cannot|could not|couldn.t) find libdevice
    missing libdevice file
    libnvvm cannot be found
    libdevice[\w.]*\.bc.? {not-found}
  fix: >-
    The toolkit's nvvm/libdevice folder is missing. Install nvcc's package (cuda-nvcc), and name the
    toolkit with XLA_FLAGS=--xla_gpu_cuda_data_dir=FOLDER, or CUDA_HOME for Numba.

- id: tensorflow-library-missing
  cause: missing-library
  rank: 69
  weight: hint
  confirmed_by: [tensorflow-skipped-gpu, tensorflow-needed-gpu, tensorflow-saw-gpu]
  not_with: [tensorflow-found-no-gpu, gpu-in-use]
  match: |
    could not (?:load dynamic|dlopen) library .(?:lib)?cudart
    couldn.t open cuda library (?:lib)?{gpu-library}
  note: TensorFlow says this of CUDA libraries on any machine that has no GPU.

- id: tensorflow-gpu-library-missing
  cause: missing-library
  rank: 70
  weight: warning
  confirmed_by: [tensorflow-skipped-gpu, tensorflow-needed-gpu]
  not_with: [tensorflow-found-no-gpu, gpu-in-use]
  match: |
    could not (?:load dynamic|dlopen) library .(?:lib)?(?:cublas|cudnn|cufft|curand|cusolver|cusparse)

- id: tensorflow-skipped-gpu
  cause: missing-library
  rank: 57
  weight: warning
  lasting: true
  not_with: [gpu-in-use]
  match: |
    cannot dlopen some gpu libraries
    skipping registering gpu devices
  fix: >-
    TensorFlow sees the GPU but not its CUDA libraries, so it uses the CPU. Install the CUDA and
    cuDNN versions that it was built with, for instance with pip install 'tensorflow[and-cuda]'.

- id: bitsandbytes-library-missing
  cause: missing-library
  rank: 48
  weight: hint
  confirmed_by: [bitsandbytes-failed]
  match: |
    no libcudart\.so found|cuda runtime library was not detected
    required library version not found. libbitsandbytes
    could not find the bitsandbytes cuda binary|configured cuda binary not found

- id: library-did-not-start
  cause: missing-library
  rank: 21
  match: |
    cuda setup failed despite (?:gpu|cuda) being available|cuda setup. (?:cuda detection|setup) failed
    dnn library is not found

- id: library-version
  cause: library-version-mismatch
  rank: 81
  confirmed_by: [gpu-error]
  cleared_by: [finite-loss]
  match: |
    loaded (?:runtime )?cudnn (?:library|version).*but (?:the )?source was compiled
    bindings are for.*loaded cudnn is version
    cudnn version (?:incompatibility|mismatch)
    CUDNN_STATUS_(?:SUBLIBRARY_)?VERSION_MISMATCH
    were compiled with different cuda (?:major )?versions
    found (?:cuda|cudnn|cu\w+) version \d+, but jax was built against
    outdated cu\w+ installation found
    (?:lib)?{gpu-library}[\w.]*.? (?:undefined symbol|undefined reference|symbol \w+,? version)
    version .lib{gpu-library}[\w.]*. not (?:found|defined)
    undefined symbol. (?:_*(?:cuda|cublas|cudnn|cusparse|cusolver|nccl|nvJitLink|nvrtc)|_Z\w*(?:cudnn|cublas))
    could not load symbol (?:cudnn|cublas)\w+
    (?:cuda|cudnn|nccl|cublas|tensorrt) (?:runtime |library )?versions? (?:mismatch|(?:does|do) not match)
    (?:compiled|built) (?:with|against) (?:cuda|cudnn|nccl) ?(?:version )?v?[\d.]+.*but.*(?:running|loaded|linked|found|installed|runtime)
    (?:cudnn|cuda) compiled \(\d+\) and runtime \(\d+\) versions mismatch
    version of cu\w+.*(?:is|was) (?:older|lower) than.*(?:compiled|built)
    cupy.*(?:built|compiled) (?:with|for) cuda.*but
    (?:was|were) (?:compiled|built) (?:with|for|against) (?:a )?different (?:cuda|cudnn|version of (?:cuda|cudnn))
    (?:cuda|cudnn|nccl|cublas|nvrtc).*(?:is |are )?(?:incompatible|not compatible) with (?:the |this |your )?(?:installed |current )?(?:version of )?(?:pytorch|torch|tensorflow|jax|cupy|paddle|mxnet|cudnn)
    (?:error|exception).*(?:cuda|cudnn) versions?.*(?:mismatch|(?:does|do) not match|inconsistent|must match)
    mismatched nccl version|nccl version mismatch
    undefined reference to .(?:_*cuda|cublas|cudnn|cusparse)\w+@lib
    procedure entry point .?(?:cu|nv)\w+.? could not be located
    (?:winerror 127|specified procedure could not be found).*{gpu-library}
    (?:using|running|found) cuda v?[\d.]+,? but.*(?:compiled|built) (?:for|with|against) cuda
    unsupported (?:cuda|cudnn) (?:toolkit |runtime )?version
    need (?:a )?newer version of nvJitLink
    CUDAMismatchException|undefined symbol. iJIT_
    engine plan file is not compatible with this version of tensorrt|version tag does not match
    {gpu-library}[\w.]*. undefined reference to
    (?:cudnn|cuda|nccl) (?:header|library) version.*(?:does not match|differs|mismatch)
    libcudnn v\d+ with header v\d+ unmatched
    mixed dnn version\. the header is
    {raised}.*(?:cuda|cudnn|nccl|tensorrt).*(?:is required|expected|requires),? .*\b(?:found|got|but you have) (?:version )?v?\d+\.\d
    (?:compiled|built) (?:with|against|for) (?:cuda|cudnn) v?[\d.]+,? (?:while|whereas|but)
    engine plan.*incompatible version of tensorrt
  unless: |
    minor version mismatch
    driver
    image python extension
    installed paddle is compiled|lib mismatch
    capability|\bsm_\d|python extension
    libcufile
    dependency resolver|which is incompatible|\btensors?\b|shape|input size|{statement}
    nvcuda\.dll
    lld. error. undefined symbol

- id: library-version-warning
  cause: library-version-mismatch
  rank: 49
  weight: hint
  confirmed_by: [gpu-error, segfault]
  cleared_by: [finite-loss, progress]
  match: |
    installed paddle is compiled with cu\w+ [\d.]+, but
    cu(?:dnn|da) lib mismatch. linked-against version
    was linked against (?:cudnn|cublas[\w/]*(?:\x20lt)?) [\d.]+ but loaded
  note: A library's version differs from the one the framework was built with. Often that works.

- id: extension-built-for-another-version
  cause: library-version-mismatch
  rank: 67
  cleared_by: [finite-loss, progress, did-without]
  match: |
    (?:undefined symbol|symbol not found). _+Z\w*(?:c10|2at|5torch|6caffe2|10tensorflow|6paddle|3phi|3tsl)
    operator torchvision::nms does not exist
    couldn.t load custom c\+\+ ops
    undefined symbol. (?:THP\w+|_Z\w*(?:3c10|6thrust|3xla|4absl))
    mmcv==\S+ is used but incompatible|{cannot-load}.*\blib\w+_pytorch_\d[\w.]*\.so
  unless: |
    image python extension
  fix: >-
    A compiled extension was built against another version of the framework. Reinstall the two as
    a matching pair, or rebuild the extension (pip install --no-build-isolation --no-cache-dir).

- id: framework-symbol-missing
  cause: library-version-mismatch
  rank: 44
  weight: fatal
  cleared_by: [finite-loss, progress]
  match: |
    \.so[.\d]*. undefined symbol|symbol lookup error|procedure could not be found
  besides: |
    torch|tensorflow|jax|paddle|mxnet|caffe|cupy|onnxruntime|tensorrt|cuda|\bTH[A-Z]
  unless: |
    image python extension|AttributeError|libcufile
    libbitsandbytes_cpu\.so
  fix: >-
    The framework's libraries, or an extension, come from different builds. Remove stale copies from
    LD_LIBRARY_PATH, reinstall the framework, and rebuild extensions against it.

- id: extension-did-not-load
  cause: library-version-mismatch
  rank: 64
  weight: hint
  confirmed_by: [operator-missing]
  match: |
    xformers can.t load c\+\+/cuda extensions\. xformers was built for
  fix: Install the xFormers release that was built for this PyTorch and CUDA version.

- id: cpu-only-build
  cause: cpu-only-build
  rank: 63
  weight: fatal
  confirmed_by: [operator-missing]
  cleared_by: [finite-loss]
  match: |
    cannot use gpu in cpu-only caffe
    (?:gpu|cuda) tree learner was not enabled in this build
    because you have installed cpu version paddle
    while you are using paddlepaddle cpu version
    cannot initialize cuda without aten_cuda library
    doesn.t have nccl built in
    could not run .*with arguments from the .cuda. backend
    (?:torch\._C.|.module. object) has no attribute ._cuda_
    no cuda support\) the library is compiled without
    (?:cuda|gpu) (?:driver )?support (?:is )?not (?:available|compiled|included) in this (?:build|version)
    cannot use (?:gpu|cudaplace).*cpu.only
    (?:gpu|cuda) support (?:is |was )?(?:not (?:available|enabled|included|present|found|activated)?|disabled) (?:\w+\x20){0,3}(?:compil|build|built)
    (?:error|exception).*(?:no|without) (?:gpu|cuda) support\b
    implementation for device cuda:\d not found
    faiss. has no attribute .(?:StandardGpuResources|GpuIndex|index_cpu_to)
    (?:not|n.t) (?:been )?(?:compiled|buil[dt]|linked|configured) (?:\w+\x20)?(?:with|for|using) (?:support for |an?\x20)?(?:cuda|gpu|nvidia)
    (?:compiled|built) without (?:cuda|gpu)|without gpu package installed|(?:compiled|built) (?:for cpu.only|to use (?:only )?the cpu)
    (?:cuda|gpu) (?:(?:support|backend|code|feature) (?:is |was )?|is |was )not (?:enabled|compiled|built)
    (?:please |re)(?:compile|build) (?:\w+ )?with (?:cuda|gpu|-D\w*(?:cuda|gpu))|\bcompile\x20.*with (?:gpu|cuda) support
    compile with USE_CUDA=1|not compiled with.*WITH_GPU|(?:built|compiled) with \w*(?:cuda|gpu)\w*=(?:off|0)\b
    (?:this|the installed) (?:is a )?cpu.only (?:build|version|binary)
    {raised}.*(?:cpu.only (?:version|build|package)|cpu (?:version|build|package) of)
    this (?:build|binary|version) (?:of \w+ )?does not (?:support|have|include) (?:cuda|gpus?)(?:[.,!]|$| support)
    cannot use gpu, cupy is not installed|cv2\.cuda. has no attribute
    {raised}.*requires a (?:cuda|gpu)(?:.enabled)? build|AttributeError.*libbitsandbytes_cpu\.so. undefined symbol
  hedges: |
    {hedge}
    {statement}
  unless: |
    bitsandbytes was compiled|possible reason|(?:for|with) (?:gpu|cuda) (?:arch|kernel binaries|compute|sm_?\d)
    cuda.aware|\bmpi\b|ucx|tensorrt|cuda (?:malloc|graph)|offload support|flash|without cuda runtime
    ^--|support\W+(?:on|yes|true)\b|'quantized::|rebuild with cuda \d|TORCH_USE_CUDA_DSA|cuda (?:extensions?|ext) 

- id: cpu-only-build-warning
  cause: cpu-only-build
  rank: 54
  weight: hint
  confirmed_by: [no-gpu-symptom, bitsandbytes-failed]
  match: |
    but a cuda-enabled jaxlib is not installed
    not compiled with gpu offload support
    specified provider .CUDAExecutionProvider. is not in available provider names
    bitsandbytes was compiled without gpu support
  note: One package was built without GPU support. That matters only if it is meant to use the GPU.

- id: glibc-too-old
  cause: glibc-too-old
  rank: 79
  cleared_by: [finite-loss, progress]
  match: |
    version (?:GLIBC|GLIBCXX|CXXABI)_[\d.]+ not defined
    (?:requires|nothing provides) __glibc ?>=
    requires glibc ?>=
    (?:error|requires).*glibc.*(?:too old|or (?:later|newer|higher))
    (?:GLIBC|GLIBCXX|CXXABI)_[\d.]+\W* (?:is )?(?:not found|missing)
    \.so[.\d]*\W+version .(?:GLIBC|GLIBCXX|CXXABI)_\d
    (?:requires:|nothing provides) lib\S+\((?:GLIBC|GLIBCXX|CXXABI)_\d
    undefined reference to \S.*@(?:GLIBC_2\.[23]\d|GLIBCXX_3\.4\.\d\d|CXXABI_1\.3\.\d)
  unless: |
    libcufile
