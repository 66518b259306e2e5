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
    cuda_path is set but cuda wasn.?t able to be loaded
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
    {raised}.*\blib(?:c10|torch)\.so. cannot open
    {raised}.*\blib(?:cu(?:df|ml|graph|vs|quantum|statevec)|rmm|raft|nvcomp|tensorrt)\w*\.so[.\d]*. cannot open
    \b(?:cudnn|cublas|cusparse|cusolver|cufft|cudart|nvrtc|nccl|cuda runtime) (?:(?:shared |dynamic )?(?:library|libraries|dlls?) )?{not-found}
    {gpu-library}\x20?\S*\.dll.*(?:is missing|not (?:be )?found)
    (?:LoadLibrary failed with error 126|{cannot-load}).*onnxruntime_providers_cuda|ExecutionProvider_Cuda\w*. failed to load
    module .cupy\.cuda. has no attribute .cudnn
    no module named .nvidia\.{gpu-library}
    missing (?:dll|library):? (?:lib)?{gpu-library}|library lib{gpu-library}\S* (?:is )?not present
    {gpu-library}\S*\.so[.\d]*. wrong elf class|cudaGetError(?:Name|String) symbol not found|cannot compile with cudnn
  hedges: |
    will (?:not be|be disabled)|is optional
  unless: |
    dso_loader|could not load dynamic library|tf-trt|image python extension|paging file|error code 1455|providers_tensorrt
    undefined symbol|libnvinfer.*(?:dlerror|tensorrt)|could not find tensorrt|nvtx|libcupti.*profil
    nccl info|libnccl-(?:net|tuner|profiler)|cuda.setup. (?:warning|problem|solution)|turning the option off
    ^--|sparse_attn|libtorch_cuda_(?:cu|cpp)\.so
    (?:ld|warning):.*needed by \S*libcufile
    cudart init failure|missing key|no cuda runtime is found|{gpu-library}\w*\.(?:h5|pth?|ckpt|json)\b
    dynamic_loader\.cc.*dynamic library. /|source=gpu\.go.*(?:wrong elf class|management library)
  packages:
    'onnxruntime .*\.so\.13': 'From 1.27, onnxruntime-gpu is built for CUDA 13. For CUDA 12, run: pip install "onnxruntime-gpu<1.27".'
    'torch(?:audio|vision|codec) .*lib(?:cudart|nvrtc|npp\w+)\.so\.(?P<major>\d+)': >-
      $failed was built for CUDA $major, and torch for another. Reinstall torch and $failed in one
      command, of matching releases and from one index (--index-url); `knowngood doctor` prints it.
    '(?:vllm|sgl_kernel) .*libcudart\.so\.(?P<major>\d+)': >-
      This $failed wheel was built for CUDA $major, and torch for another. Install its wheel for your
      CUDA version, from its releases page, or the torch build for CUDA $major, in a new environment.
    'cupy\w* .*(?:\.so\.|64_)(?P<major>1\d)': >-
      This CuPy is for CUDA $major. Uninstall every cupy, then install the one for your toolkit
      (cupy-cuda12x, cupy-cuda11x); or get both at once: conda install -c conda-forge cupy.
  fixes:
    'unable to load cu\w+\. is it installed|jaxlib.*library was not found': >-
      Most often the system's CUDA hides part of the one in the wheels, such as libnvJitLink. Run: unset
      LD_LIBRARY_PATH LD_PRELOAD, or put the site-packages/nvidia/*/lib folders first. Then: pip install -U "jax[cuda12]".
    'nvToolsExt': >-
      CUDA 12.9 dropped this library for the headers in nvtx3, as Windows did from 12.0. Upgrade torch, or what
      asks for it; or remove it from the build; or install it from an older toolkit (nvidia-nvtx-cu11).
    'onnxruntime_providers_cuda|cuda_path is set but|ExecutionProvider': >-
      This onnxruntime-gpu needs another CUDA or cuDNN than it finds. Install the release for yours
      (from 1.27: CUDA 13; 1.19 to 1.26: CUDA 12, cuDNN 9; up to 1.18: CUDA 11.8, cuDNN 8), or those libraries, with
      their folders on PATH or LD_LIBRARY_PATH. Importing torch first lends it torch's.
    'cudnn\x20?\w*(?:\.so\.|64_)(?P<major>\d)': >-
      It needs cuDNN $major. Run: pip install "nvidia-cudnn-cu12==$major.*" (cu11 for CUDA 11), and put
      site-packages/nvidia/cudnn/lib on LD_LIBRARY_PATH (bin on PATH, on Windows). Or install the
      release of the package that was built for the cuDNN you have (for cuDNN 8, ctranslate2==4.4.0).
    'lib(?:torch|c10)(?:_cuda)?\.so': >-
      A compiled package needs a CUDA build of torch. Import torch before it; if torch is a CPU build,
      install both for one CUDA version.
    'library (?:lib)?cublas\S*12\S* is not found or cannot be loaded': >-
      CTranslate2 needs CUDA 12. Run: pip install nvidia-cublas-cu12 nvidia-cudnn-cu12, and put their
      lib folders on LD_LIBRARY_PATH (bin on PATH, on Windows). For CUDA 11, install ctranslate2==3.24.0 and
      faster-whisper==0.10.1.
    'libcudart\.so\.13': >-
      A package was built for CUDA 13, as recent wheels of torchaudio, vLLM and onnxruntime-gpu (from 1.27) are.
      Install its build for your CUDA, or an older release of it. Or move torch to CUDA 13 too, which brings the
      library and needs driver 580; if the library is there, put its folder on LD_LIBRARY_PATH.
    'lib(?:cudart|cublas|cusolver|cusparse|curand|cufft)\.so\.(?P<needed>[89]\.\d|10\.[012])\b': >-
      A package was built for CUDA $needed. Install exactly that (conda install cudatoolkit=$needed) and
      put its lib folder on LD_LIBRARY_PATH; or install the package's release for the CUDA you have.
    '(?:cudart|cublas(?:lt)?|nvrtc|cupti|nvjitlink)(?:\.so\.|64_)(?P<major>9|1\d)': >-
      A package was built for CUDA $major, whose libraries are not found. If it extends torch, install
      torch's build for CUDA $major, which brings them, or the package's build for your torch's CUDA (from
      source, if there is none). Otherwise install CUDA $major's libraries (conda install -c conda-forge
      cuda-version=$major, with cuda-libraries or, before 12, cudatoolkit) and put their folder on
      LD_LIBRARY_PATH (PATH on Windows).
    'bitsandbytes': 'Run: pip install -U bitsandbytes, beside a torch built for CUDA. If it still fails, put the folder of that library on LD_LIBRARY_PATH.'
    'lib(?P<name>nccl|cusparselt|nvshmem|cufile)\w*\.so': >-
      One of the NVIDIA wheels that the framework needs is missing or damaged. Run: pip install
      --force-reinstall nvidia-$name-cu12 (cu13 for CUDA 13), or reinstall torch with it. Or install the
      system's lib$name package, or put the library's folder on LD_LIBRARY_PATH.

- id: tensorrt-missing
  cause: missing-library
  rank: 47
  weight: warning
  cases:
    'please install tensorrt libraries|failed to create TensorrtExecutionProvider': >-
      Install the TensorRT that this onnxruntime was built for, and put its lib folder on LD_LIBRARY_PATH
      (PATH on Windows). Or ask only for CUDAExecutionProvider.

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
    The toolkit's nvvm/libdevice folder is missing. Run: conda install -c nvidia cuda-nvcc (cudatoolkit
    before CUDA 12). Then name the toolkit with XLA_FLAGS=--xla_gpu_cuda_data_dir=FOLDER, or CUDA_HOME for Numba.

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
  fix: >-
    Install the CUDA and cuDNN that this TensorFlow was built for, and put their folder on
    LD_LIBRARY_PATH (PATH on Windows). For 2.5 to 2.11: conda install -c conda-forge cudatoolkit=11.2
    cudnn=8.1. From 2.15: pip install 'tensorflow[and-cuda]'.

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
    cuDNN versions that it was built with: pip install 'tensorflow[and-cuda]'. If that is there, put
    the site-packages/nvidia/*/lib folders on LD_LIBRARY_PATH.

- id: bitsandbytes-library-missing
  cause: missing-library
  rank: 48
  weight: warning
  confirmed_by: [bitsandbytes-failed]
  match: |
    no libcudart\.so found|cuda runtime library was not detected
    required library version not found. libbitsandbytes
    could not find the bitsandbytes cuda binary|configured cuda binary not found
  fix: &bitsandbytes >-
    Run: pip install -U bitsandbytes, since old releases know neither Windows nor newer CUDA
    versions. If it still fails, put the folder of libcudart.so on LD_LIBRARY_PATH.
  fixes:
    'binary not found.*libbitsandbytes_cuda\d': >-
      This bitsandbytes has no build for torch's CUDA. Run: pip install -U bitsandbytes. Or name one that it has,
      of the same major version, as in BNB_CUDA_VERSION=130; or install torch for that CUDA.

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
    CUDAMismatchException|wrong (?:cuda|cudnn) version
    engine plan file is not compatible with this version of tensorrt|version tag does not match|serialization assertion .*failed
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
      install the framework's build for the system's CUDA, or the library's release that the line names.
    'SUBLIBRARY_VERSION_MISMATCH': >-
      Parts of two cuDNNs are mixed. Run: unset LD_LIBRARY_PATH, or remove the system's copy; and reinstall the
      wheel's: pip install -U --force-reinstall nvidia-cudnn-cu12.
    'undefined symbol. (?P<name>cublas|cusparse|cusolver)': >-
      The $name that is loaded is older than the package needs. Upgrade it (pip install -U nvidia-$name-cu12)
      and take other copies off LD_LIBRARY_PATH; or install an older release of the package.
    'jax.plugin': 'Install jax, jaxlib and the CUDA plugin of one release: pip install -U "jax[cuda12]".'
    'found (?P<library>cu\w+) version \d+, but jax was built against|outdated (?P<library>cu\w+) installation': >-
      This JAX needs a newer $library. Run: pip install -U "jax[cuda12]", which brings one, and unset
      LD_LIBRARY_PATH so that it is loaded. Or pin an older jax that suits the $library you have.
    'engine plan|version tag does not match|serialization': 'Build the engine again with the TensorRT that runs it, or install the TensorRT that the program was built for.'
    'undefined symbol. nccl': >-
      An older NCCL than torch's own is loaded. Run: pip install --force-reinstall torch, which
      brings its nvidia-nccl wheel; take other copies off LD_LIBRARY_PATH, and import torch first.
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
    should not register a meta kernel directly to the operator .torchvision::
    torch(?:vision|audio)::\w+ does not exist|RuntimeError. no such operator \w+::
    couldn.t load custom c\+\+ ops|could not load this library.*(?:lib(?:torch(?:audio|text|vision|codec)|pyg)|torch_\w+[/\\])
    AttributeError. ._OpNamespace. ._(?:moe_)?C\w*. object has no attribute
    (?:undefined symbol|symbol not found). _?(?:THP\w+|(?:aoti_)?torch_\w+|_Z\w*(?:3c10|6thrust|3xla|4absl))
    {cannot-load}.*\blib\w+_pytorch_\d[\w.]*\.so|libtorch_cuda_(?:cu|cpp)\.so. cannot open
  unless: |
    image python extension|could not load this library.*libtorchcodec\w*\.dll
  fix: >-
    A compiled extension was built against another torch or TensorFlow. Reinstall the two as a
    matching pair (often an older release of one), or rebuild the extension (pip install
    --no-build-isolation --no-cache-dir).
  packages: &built-for-another
    '(?:vllm|sgl_kernel|xformers|nunchaku|torchao) ': >-
      Each release of $failed is built for one torch. Install the torch that it requires (pip check
      names it), or the $failed for your torch; best in a new environment, and in one command.
    'mmcv ': >-
      mmcv was built for another torch. Uninstall it, then install the build for your torch and CUDA:
      mim install mmcv (mmcv-full before 2.0); or build it from source.
    'tensorflow_(?:text|addons|io\w*|decision_forests) |tensorflow.plugins': >-
      $failed was built for another TensorFlow. Install the release that matches yours.
  fixes:
    'torchvision::|custom c\+\+ ops|torchvision[/\\]': >-
      torchvision was built for another torch. Uninstall both, then install a matching pair in one
      command and from one index; `knowngood doctor` prints it.
    'libtorch_cuda_(?:cu|cpp)\.so': 'A compiled package was built for another torch. Install its release for yours, or delete its build folder and rebuild it.'
    'THP': 'Import torch before the extension. If you do, it was built for another torch: rebuild it.'
    'operator xformers::': 'Reinstall the xformers that was built for this torch and CUDA, or uninstall it.'
    'torchaudio|torchtext': &torchaudio >-
      torchaudio or torchtext was built for another torch. Install the release made for your torch,
      from the same index; `knowngood doctor` prints it. torchtext ended with torch 2.3.
    'torch[/\\]lib[/\\]lib\w+\.so[.\d]*. undefined': >-
      torch's own libraries come from different installs. Uninstall torch until none is left, remove
      stale copies (libc10.so, libtorch.so) from /usr/local/lib and LD_LIBRARY_PATH, and install it again.
    'torchcodec': 'Install the torchcodec made for your torch (0.7 for torch 2.8, 0.8 or 0.9 for 2.9), and FFmpeg''s shared libraries.'
    'flash_attn': &flash-attn >-
      flash-attn was built for another torch. Install the torch that it was built for, or the wheel
      whose name has your torch, CUDA and C++ ABI, or an older release (2.7.4.post1 for torch 2.6); or rebuild it: FLASH_ATTENTION_FORCE_BUILD=TRUE pip install
      --no-build-isolation --no-cache-dir --force-reinstall --no-deps flash-attn.
    'symbol not found. _torch_': *torchaudio
    'torch_(?:scatter|sparse|cluster|spline)|libpyg': >-
      It was built for another torch. Uninstall it, then install it with --no-cache-dir -f
      https://data.pyg.org/whl/torch-RELEASE+CUDA.html for your torch, as in torch-2.5.1+cu124.

- id: extension-dll-did-not-load
  cause: library-version-mismatch
  rank: 45
  weight: fatal
  cleared_by: [finite-loss, progress, did-without]
  cases:
    'dll load failed while importing (?P<module>_C\b|_ext\b|flash_attn\w+|_fused|_qattn\w+|\w+_cuda\b)': >-
      $module was built for another torch, CUDA or Python. Install the wheel that matches all three,
      or rebuild it here; and import torch before it.
    'cannot load graphbolt c\+\+ library|cannot find dgl c\+\+ graphbolt library': >-
      DGL was built for another torch. Install the two as a matching pair: DGL's index and conda label name the
      torch and CUDA, and its last release is for torch 2.4.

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
  packages: *built-for-another
  fixes:
    'providers_tensorrt': 'Install the TensorRT release that this onnxruntime was built for; its documentation has the table.'
    'torchaudio|torchtext': *torchaudio
    'winerror 127': >-
      A compiled package (most often torchaudio, torchtext or xformers) was built for another torch.
      Reinstall it and torch as matching releases, from one index.
    'flash_attn': *flash-attn

- id: module-symbol-missing
  cause: library-version-mismatch
  rank: 20
  weight: guess
  likeliest: true
  cleared_by: [finite-loss, progress, did-without]
  unless: |
    libcufile|image python extension
  cases:
    '(?:ImportError|OSError|symbol lookup error).*\b(?:libmkl\w*\.so\S* undefined symbol|undefined symbol. mkl_)': >-
      Two MKLs are mixed. Take the system's off LD_LIBRARY_PATH, and update conda's (conda update mkl). Or
      install the framework with pip.
    'undefined symbol. ffi_type_pointer': 'conda''s libffi hides the system''s. Run: conda install libffi=3.3. Or set LD_PRELOAD to the system''s libffi.so.7.'
    'ImportError. \S+\.so[.\d]*. undefined symbol|ImportError. dlopen.*symbol not found': >-
      A compiled module meets another release of a library than it was built with. Take other copies off
      LD_LIBRARY_PATH, and reinstall or rebuild the package in this environment.
    'dll load failed while importing (?P<module>\w*(?:kernel|ops|ext|rasteriz|cuda|gpu)\w*)': >-
      $module was built for another torch, CUDA or Python. Install the wheel that matches all three,
      or rebuild it here; and import torch before it.

- id: extension-did-not-load
  cause: library-version-mismatch
  rank: 64
  weight: warning
  confirmed_by: [operator-missing]
  match: |
    xformers can.t load c\+\+/cuda extensions
  fix: &xformers >-
    Reinstall xformers for this torch and CUDA, from torch's own index: pip install -U xformers
    --index-url https://download.pytorch.org/whl/cuNNN. Or uninstall it, and torch's attention is used.

- id: cpu-only-build
  cause: cpu-only-build
  rank: 63
  weight: fatal
  confirmed_by: [operator-missing]
  cleared_by: [finite-loss]
  match: |
    invalid choice. .cuda. \(choose from .cpu.\)
    cannot use gpu in cpu-only caffe|CUDAExecutionProvider.*does not contain a subset of available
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
    'torchaudio::': 'torchaudio was built without CUDA, or for another torch. Install the release made for your torch, from the same index.'
    'xformers': *xformers
    'ExecutionProvider': 'Run: pip uninstall onnxruntime onnxruntime-gpu, then pip install onnxruntime-gpu.'
    'lightgbm|tree learner': 'Build LightGBM for the GPU: pip install --no-binary lightgbm -C cmake.define.USE_CUDA=ON lightgbm.'
    'execution-provider': 'Run: pip uninstall onnxruntime onnxruntime-gpu, then pip install onnxruntime-gpu.'
    'ctranslate2': 'This CTranslate2 has no CUDA, as those for a Mac and for ARM do not. Pass device="cpu", or build it from source with CUDA.'
    'faiss': 'Uninstall faiss-cpu, then install faiss-gpu (conda install -c conda-forge faiss-gpu).'
    'paddle': 'Uninstall paddlepaddle, then install paddlepaddle-gpu for your CUDA version.'
    'nccl built in': 'This build has no NCCL, as none for Windows or macOS has. Use backend="gloo".'
    'bitsandbytes': *bitsandbytes
    'implementation for device cuda|(?:compiled|built) with (?:gpu|cuda) support': >-
      The extension was compiled where no CUDA toolkit was visible. Delete its build folder and
      rebuild it with CUDA_HOME set and FORCE_CUDA=1, or install its wheel for your torch and CUDA.

# Its long message is full of ifs, and often pasted without the exception's name.
- id: torchvision-for-the-cpu
  cause: cpu-only-build
  rank: 64
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'could not run .torchvision::\w+. with arguments from the .cuda. backend': >-
      torchvision is a CPU build beside a CUDA torch. Uninstall both, then install them in one
      command from the index of one CUDA version.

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
    you.re on linux \(.manylinux_2_(?:1\d|2[0-7])_x86_64.*only has wheels.*manylinux_2_(?:28|3\d)_x86_64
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
    'GLIBC_|manylinux': >-
      The binary was built on a newer system. Install an older release of the package, or build it
      from source here (pip install --no-binary NAME); or run on a newer system or in a container.

- id: two-openmp-runtimes
  cause: library-version-mismatch
  rank: 45
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'omp. error #15. initializing lib': >-
      Two packages each bring an OpenMP runtime. Install numpy, faiss and the framework from one source, upgrade them, or
      remove the second libiomp5. KMP_DUPLICATE_LIB_OK=TRUE gets past it, at some risk.
    'MKL_THREADING_LAYER=INTEL is incompatible with libgomp': 'Set MKL_THREADING_LAYER=GNU, or import numpy before torch.'
    'cannot allocate memory in static tls block': 'Load the library that the line names first: set LD_PRELOAD to its path, or import its package before the others.'
