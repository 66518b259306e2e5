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
  fixes:
    'cudnn\w*(?:\.so\.|64_)(?P<major>\d)': >-
      It needs cuDNN $major. Run: pip install "nvidia-cudnn-cu12==$major.*" (cu11 for CUDA 11), and put
      site-packages/nvidia/cudnn/lib on LD_LIBRARY_PATH (bin on PATH, on Windows). Or install the
      release of the package that was built for the cuDNN you have.
    'libtorch_cuda_(?:cu|cpp)\.so': >-
      A compiled package was built for torch 1. Reinstall it, or rebuild it, for the installed torch.
    'lib(?:torch|c10)_cuda\.so': >-
      A compiled package needs a CUDA build of torch. Import torch before it; if torch is a CPU build,
      install both for one CUDA version.
    '(?:cudart|cublas(?:lt)?|nvrtc|cupti|nvjitlink)(?:\.so\.|64_)(?P<major>9|1\d)': >-
      A package was built for CUDA $major, whose libraries are not found. Install the package's build
      for the CUDA that you have; or install CUDA $major's libraries and put their folder on
      LD_LIBRARY_PATH (PATH on Windows).
    'libnccl\.so|libcusparselt\.so|libnvshmem': >-
      One of the NVIDIA wheels that the framework needs is missing or damaged. Reinstall the
      framework with them (pip install --force-reinstall torch), or put the library's folder on
      LD_LIBRARY_PATH.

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
  fix: &bitsandbytes >-
    Run: pip install -U bitsandbytes, since old releases know neither Windows nor newer CUDA
    versions. If it still fails, put the folder of libcudart.so on LD_LIBRARY_PATH.

- id: library-did-not-start
  cause: missing-library
  rank: 21
  match: |
    cuda setup failed despite (?:gpu|cuda) being available|cuda setup. (?:cuda detection|setup) failed
    dnn library is not found
  fixes:
    'cuda setup': *bitsandbytes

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
    CUDAMismatchException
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
  fixes:
    'were compiled with different cuda': >-
      Reinstall torch, torchvision and torchaudio together, in one command, from the index of one
      CUDA version.
    'nvJitLink|(?:cublas|cusparse|cudnn)\w*\.so\S* (?:undefined symbol|symbol)|cudnn version incompatibility. pytorch': >-
      A system CUDA or cuDNN is loaded in place of the one in the environment's wheels. Run: unset
      LD_LIBRARY_PATH, or put the wheel's folder (site-packages/nvidia/NAME/lib) first on it. Or
      install the framework's build for the system's CUDA.
    'undefined symbol. nccl': >-
      An older NCCL than torch's own is loaded. Run: pip install --force-reinstall torch, which
      brings its nvidia-nccl wheel, and take other copies off LD_LIBRARY_PATH.
    'loaded runtime cudnn library.*compiled with. (?P<needed>\d+\.\d+)': >-
      Install cuDNN $needed, or a later one of that major version: pip install -U
      "nvidia-cudnn-cu12~=$needed". Take older copies off LD_LIBRARY_PATH.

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
  fixes:
    'torchvision::nms|custom c\+\+ ops|torchvision[/\\]': >-
      torchvision was built for another torch. Uninstall both, then install a matching pair in one
      command and from one index; `knowngood doctor` prints it.
    'torchaudio|torchtext': >-
      torchaudio or torchtext was built for another torch. Install the release made for your torch,
      from the same index; `knowngood doctor` prints it. torchtext ended with torch 2.3.
    'torch[/\\]lib[/\\]lib\w+\.so[.\d]*. undefined': >-
      torch's own libraries come from different installs. Uninstall torch until none is left, remove
      stale copies (libc10.so, libtorch.so) from /usr/local/lib and LD_LIBRARY_PATH, and install it again.
    'flash_attn': &flash-attn >-
      flash-attn was built for another torch. Install the wheel whose name has your torch, CUDA and
      C++ ABI, or an older release; or rebuild it: FLASH_ATTENTION_FORCE_BUILD=TRUE pip install
      --no-build-isolation --no-cache-dir --force-reinstall --no-deps flash-attn.
    'torch_(?:scatter|sparse|cluster|spline)|libpyg': >-
      It was built for another torch. Uninstall it, then install it with --no-cache-dir -f
      https://data.pyg.org/whl/torch-RELEASE+CUDA.html for your torch, as in torch-2.5.1+cu124.
    'mmcv==\S+ is used': 'Install an mmcv within the range that the message gives: mim install "mmcv==RELEASE".'

- id: extension-dll-did-not-load
  cause: library-version-mismatch
  rank: 45
  weight: fatal
  cleared_by: [finite-loss, progress, did-without]
  cases:
    'ImportError. dll load failed while importing (?P<module>_C\b|_ext\b|flash_attn\w+|_fused|_qattn\w+|\w+_cuda\b)': >-
      $module was built for another torch, CUDA or Python. Install the wheel that matches all three,
      or rebuild it here; and import torch before it.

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
  fixes:
    'flash_attn': *flash-attn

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
  fixes:
    'torchvision::': >-
      torchvision is a CPU build beside a CUDA torch. Uninstall both, then install them in one
      command from the index of one CUDA version.
    'faiss': 'Uninstall faiss-cpu, then install faiss-gpu (conda install -c conda-forge faiss-gpu).'
    'paddle': 'Uninstall paddlepaddle, then install paddlepaddle-gpu for your CUDA version.'
    'nccl built in': 'This build has no NCCL, as none for Windows or macOS has. Use backend="gloo".'
    'bitsandbytes': *bitsandbytes
    'implementation for device cuda|(?:compiled|built) with (?:gpu|cuda) support': >-
      The extension was compiled where no CUDA toolkit was visible. Delete its build folder and
      rebuild it with CUDA_HOME set and FORCE_CUDA=1, or install its wheel for your torch and CUDA.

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
  fixes:
    'GLIBCXX|CXXABI': >-
      An old libstdc++ is loaded. With conda, run: conda install -c conda-forge libstdcxx-ng, and put
      $CONDA_PREFIX/lib first on LD_LIBRARY_PATH; if the old one is conda's own, remove it. Otherwise
      install a newer libstdc++6, or build the package on this system.
    'GLIBC_': >-
      The binary was built on a newer system. Install an older release of the package, or build it
      from source here (pip install --no-binary NAME); or run on a newer system or in a container.

- id: two-openmp-runtimes
  cause: library-version-mismatch
  rank: 45
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'omp. error #15. initializing lib': >-
      Two packages each bring an OpenMP runtime. Install numpy and the framework from one source, or
      remove the second libiomp5. KMP_DUPLICATE_LIB_OK=TRUE gets past it, at some risk.
    'MKL_THREADING_LAYER=INTEL is incompatible with libgomp': 'Set MKL_THREADING_LAYER=GNU, or import numpy before torch.'
    'cannot allocate memory in static tls block': 'Load the library that the line names first: set LD_PRELOAD to its path, or import its package before the others.'
