# A build finds no toolkit, or the wrong one.

- id: toolkit-missing
  cause: missing-library
  rank: 62
  weight: fatal
  confirmed_by: [build-failed]
  cleared_by: [built, environment-report, finite-loss, progress]
  match: |
    command .[\w/.-]*nvcc. failed. no such file
    no CMAKE_CUDA_COMPILER could be found
    CMAKE_CUDA_COMPILER-NOTFOUND
    no cuda toolset found
    \b(?:CUDA_\w+_LIBRARY|CUDNN_\w+).*(?:NOTFOUND|\(ADVANCED\))
    ^(?:CMake Error.*)?(?-i:Could NOT find) (?:cuda|cudnn|cudatoolkit|nccl)\b
    (?:nvcc|ptxas).*(?:is not|was not|not be) found (?:in|on) (?:the |your )?\$?path
    \b(?:no|nor) {fitting}(?:nvcc|cuda (?:compiler|toolkit|installation|sdk)) (?:\w+\x20){0,2}(?:found|detected)
    no ptx compilation provider is available
    cuda toolkit.*(?:doesn.t|does not) contain (?:ptxas|nvcc|libdevice)
    invalid path to (?:cuda|cudnn).*toolkit|inconsistent cuda toolkit path
    (?:cmake|configure:) error.*(?:cuda|cudnn) (?:was |is )?(?:not found|required)
    \bCUDA_?(?:HOME|PATH|ROOT|TOOLKIT_ROOT_DIR).? (?:env\w* var\w* )?(?:{not-found}|is none|(?:is )?(?:not |un)(?:set|defined)|must be (?:set|defined))
    {raised}.*(?:set|define|specify) (?:the )?.?CUDA_?(?:HOME|PATH|ROOT)\b
    specify CUDA_TOOLKIT_ROOT_DIR|KeyError. .CUDA_(?:HOME|PATH)|name .bare_metal_version. is not defined
    \b{cuda-tool}(?:\.exe| binary| executable| compiler)?.?:? (?:command )?(?:{not-found}|{no-such-file}|is not recognized|is not a full path|未找到命令|不是内部或外部命令)
    (?:no such file or directory|command not found|which. no):? .?(?:[^'"\s]*[/\\])?{cuda-tool}(?:\.exe)?(?:['"]|$| in\b)
    {cannot-load} {fitting}(?:compiler |program |executable )?.?(?:{cuda-tool}|cuda.?(?:toolkit|install|root|path|home|compiler|headers|libraries|include|sdk|dir))
    \b(?:cuda|cudnn) (?:toolkit|installation|root|sdk|libraries|headers|\w+ path) (?:v[\d.]+ )?(?:(?:directory|folder) (?:'[^'\n]*' )?)?{not-found}
    {raised}.*\bnvcc is required|your cuda environment is invalid|\bnvlink: (?:command )?not found
    \b{cuda-header}(?:\.h|\.cuh|\.hpp).?:? (?:{no-such-file}|(?:file )?not found)
    \b(?:cuda/std/\w+|nv/target).?:? (?:{no-such-file}|file not found)
    {cannot-load} (?:any |(?:include |source |input )?file:? )?.?{cuda-header}\.(?:h|lib)\b
    (?:cannot find|not found for|file not found:|unable to find library) -l(?::lib)?(?:{gpu-library}|cuda\b)
    \s-l(?:{gpu-library}\w*|cuda) ?:.*{no-such-file}
    (?:no rule to make target|no library found under:|ninja. error:) \S*lib(?:{gpu-library}|cuda\.)
    (?:links to|target_link_libraries).*CUDA::\w+.*target was not found|configuration file provided by .(?:cuda|cudnn|nccl)
    imported project.*CUDA [\d.]+\.props. was not found
    {raised}.*(?:{cannot-load} cuda(?:[.!]|$)|\bcuda.? (?:is not installed|not found.*install cuda))
    package (?:cuda|{gpu-library})\S* was not found in the pkg-config|dependency .(?:cuda|cudnn). not found
    (?:error invoking|unknown compiler\(s\):|cannot find the file specified:) \W*nvcc
  unless: |
    ignore this if
    optional
    cuda_\w+\.(?:py|cu|cpp|o)\b
    (?:^|[^:])\blibcuda\b|cuda_setup|turning the option off|relying on driver|can.t find ptxas binary
    ^--
    no cuda runtime is found
    -lcufile
    \b(?:nccl|cudnn)\.hpp
  fix: >-
    Install the CUDA toolkit, in the version that the framework was built for (conda install -c nvidia
    cuda-toolkit; in Docker, a devel image). Then: export CUDA_HOME=/usr/local/cuda (or $CONDA_PREFIX)
    and put its bin folder on PATH. A prebuilt wheel of the package needs none of this.
  fixes:
    'could not find nvcc and default cuda_home': >-
      FlashInfer compiles its kernels with nvcc. Install the CUDA toolkit and set CUDA_HOME, or its compiled
      kernels: flashinfer-cubin and flashinfer-jit-cache, of the same release as flashinfer-python.
    'no cuda toolset found': >-
      Copy the files in CUDA's extras\visual_studio_integration\MSBuildExtensions into Visual Studio's
      MSBuild\Microsoft\VC\v170\BuildCustomizations, or install CUDA again after Visual Studio.
    'CMAKE_CUDA_COMPILER': >-
      Name nvcc: export CUDACXX=/usr/local/cuda/bin/nvcc, or put that folder on PATH. If there is
      none, install the CUDA toolkit (in Docker, use a devel image).
    'cudnn\w*\.h|\bCUDNN_|find cudnn': >-
      Install cuDNN with its headers (apt install libcudnn9-dev-cuda-12, or conda install cudnn), and
      name its folder with CUDNN_HOME (for torch), CUDNN_ROOT or CPATH.
    'nvshmem': 'NVSHMEM is not part of the toolkit. Run: pip install nvidia-nvshmem-cu12. Then name its folder with NVSHMEM_DIR.'
    '\b(?:thrust|cub|cuda/std)/': >-
      From CUDA 13 these headers are in the toolkit's include/cccl, which only nvcc searches: add that folder
      to CPATH. Before 13, add the toolkit's include folder. With conda, install the cuda-cccl of nvcc's version.
    '\.(?:h|cuh|hpp)\b|nv/target': >-
      The compiler does not find the toolkit's headers. Set CUDA_HOME, and add its include folder to CPATH
      (with conda, $CONDA_PREFIX/targets/x86_64-linux/include) or link it where the build looks. If there
      are none, install the whole toolkit (conda install -c nvidia cuda-toolkit; in Docker, a devel image).
    '-l:libcuda': 'The linker does not find the driver''s libcuda.so.1. Put its folder (such as /usr/local/nvidia/lib64) on LIBRARY_PATH.'
    '-lcuda\b': >-
      The linker finds no libcuda.so. Add the toolkit's stubs for the build alone
      (LIBRARY_PATH=$CUDA_HOME/lib64/stubs; under WSL, /usr/lib/wsl/lib), or link libcuda.so to the driver's
      libcuda.so.1. With conda, install cuda-toolkit, which has the stubs.
    '-l(?P<name>{gpu-library}\w*)': >-
      The linker does not find lib$name.so. Put the toolkit's lib64 (with conda, $CONDA_PREFIX/lib) on
      LIBRARY_PATH, or link the library into a folder that it searches. If there is none, install the whole toolkit.

- id: library-not-linked
  cause: missing-library
  rank: 43
  cleared_by: [built, finite-loss, progress]
  match: |
    (?:undefined reference to(?: symbol)?|ld(?:\.lld)?. error. undefined symbol.|unresolved external symbol|无法解析的外部符号) .?(?:__imp_)?_?{cuda-function}(?:['"]|$|\x20referenced|@\d)
    ^"_{cuda-function}", referenced from|\blib{gpu-library}\w*_static\.a\(.*in function
    error adding symbols.*lib(?:cuda|{gpu-library})|lib(?:cuda|{gpu-library})\S* error adding symbols
  unless: |
    libcufile|ForwardAlgorithm|Backward\w+Algorithm
  fix: >-
    The linker was not given the CUDA library that holds this function. Add it after the objects
    (such as -lcudart, -lcublas or -lcuda), from the toolkit whose headers the code was built with.
  fixes:
    '\.so\S* undefined reference to .(?-i:cu[A-Z])': >-
      The library needs the driver's libcuda.so.1, and an image that is being built has none. Link the
      toolkit's stubs/libcuda.so to that name, and put its folder on LD_LIBRARY_PATH for the build alone.
      Or link with -Wl,--allow-shlib-undefined.

- id: ptxas-missing
  cause: missing-library
  rank: 50
  weight: guess
  confirmed_by: [gpu-error]
  cleared_by: [finite-loss, progress]
  match: |
    couldn.t (?:invoke|get) ptxas|failed to launch ptxas|couldn.t find a suitable version of ptxas
  fix: ptxas is not on PATH. Install nvcc's package (cuda-nvcc), or add the toolkit's bin folder.

- id: cmake-found-no-toolkit
  cause: missing-library
  rank: 42
  weight: hint
  confirmed_by: [cmake-failed]
  cleared_by: [built]
  match: |
    -- (?:could not find (?:cuda|cudnn|cudatoolkit)\b|CUDA_TOOLKIT_ROOT_DIR not found)
    the cuda compiler identification is unknown
  fix: >-
    CMake did not find the CUDA toolkit or cuDNN. Install it, and name its folder with
    CUDAToolkit_ROOT, CUDA_TOOLKIT_ROOT_DIR or CUDNN_ROOT.

- id: toolkit-mismatch
  cause: library-version-mismatch
  rank: 82
  not_with: [mismatch-accepted]
  match: |
    detected cuda version \(.*\) mismatches the version
    installed cuda version [\d.]+ does not match the version
    cuda extensions are being compiled with a version of cuda that does not match
    cuda compiler and (?:cuda )?toolkit headers are incompatible
    findcuda says cuda version is.*but the cuda headers
    (?:only supported on|requires?|needs) (?:cuda|cudnn) (?:toolkit )?(?:version )?(?:>=? )?v?[\d.]+ {or-newer}
    could not find cuda\w*. found unsuitable (?:exact )?version
    nvlink fatal.*newer than toolkit
    cuda [\d.]+ (?:{or-newer} )?is required
    triton only supports? cuda [\d.]+ or higher
    knowngood: the image would be labelled
    (?:outdated|too old an?) (?:nvidia )?(?:cuda toolkit|cudnn)|(?:cuda|cudnn) (?:toolkit )?(?:version )?(?:v?[\d.]+ )?(?:is )?too (?:old|low)
    (?:cuda|cudnn) v?[\d.]+ (?:was )?(?:found|detected),? but.*(?:need|requir)
    please (?:update|upgrade) (?:your )?cuda (?:runtime|toolkit)
    version of cub in your include path is not compatible
  unless: |
    (?:are|is) compatible|compatible (?:gpu|device)|installation found
    driver
  hedges: |
    too (?:old|low).*(?:disabl|fall(?:ing|s)? back)|{statement}
  fix: >-
    Build with the toolkit that the message asks for: install it and point CUDA_HOME at it, or
    install the framework's build for the toolkit that you have.
  fixes:
    'toolkit headers are incompatible': >-
      nvcc and the CUDA headers are of different releases, as when pip mixes nvidia-cuda-nvcc and
      nvidia-cuda-runtime. Install one version of both, or point CUDA_HOME at one whole toolkit.
    'detected cuda version \((?P<found>[\d.]+)\).*pytorch \((?P<needed>[\d.]+)\)|installed cuda version (?P<found>[\d.]+) does not match.*with (?P<needed>\d+\.\d+)': >-
      nvcc is CUDA $found, and torch was built with $needed. Install toolkit $needed (conda install
      -c nvidia cuda-toolkit=$needed) and point CUDA_HOME at it, or install the torch build for CUDA $found.

- id: code-for-another-toolkit
  cause: library-version-mismatch
  rank: 41
  cleared_by: [built]
  match: |
    nvcc fatal.*value .c\+\+\d\d. is not defined for option
    unknown option .?-*(?:generate-dependencies-with-compile|forward-unknown-to-host-compiler|compress-mode)|nvcc fatal.*unknown option .-*threads
    error.*\b(?-i:(?:CU(?:DNN|BLAS(?:LT)?|SPARSE|SOLVER|FFT|PTI|DA_[RC])?|NVML|NVRTC)_[A-Z\d_]+|cu(?:dnn|sparse|blasLt)[A-Z]\w+|__(?:cvta_|cuda[A-Z])\w+).? {undeclared}
    error.*\b(?-i:cuda(?:Graph|MallocAsync|FreeAsync|MemPool|Launch(?:Kernel|Attr|Config)|(?:Unb|B)indTexture|DevAttr|Error[A-Z])\w*|__nv_(?:fp\d|bfloat16)\w*).? {undeclared}
    error. (?:namespace .(?:thrust|cub)\b[\w:]*|(?:class|struct)? .(?:const |struct )?cuda(?:DeviceProp|PointerAttributes)). has no member
    error.*is not a member of .cuda(?:DeviceProp|PointerAttributes)
    error. no member named .\w+. in .cuda(?:DeviceProp|PointerAttributes)|overloaded function .tex[123]D\w*. matches
    undefined reference to .cudnnGetConvolution\w+Algorithm['"]
    error. too (?:many|few) arguments (?:to|in) function .*\b{cuda-function}
    error. (?:argument of type.*incompatible with parameter of type|cannot convert.* to) .(?:const )?cudnn\w+
    (?:undefined reference to|unresolved external symbol) .?__(?:cuda(?:InitModule|P\w+CallConfiguration|RegisterFatBinaryEnd)|fatbinwrap_\d+_cuda_device_runtime)
    /include/(?:cccl/)?(?:cub|thrust)/\S+ error. #error
    could not determine kind of name for C\.(?:CU_|cuda)
  unless: |
    (?-i:_(?:CHECK|CALL|SAFE)\w*|_ERR|cudnn[A-Z]\w*Handle|cudnnHandle). {undeclared}|to function .cudaError_t cudaM(?:emcpy|alloc|emset)\(
  fix: >-
    The code was written for another version of the toolkit or of cuDNN. Build with the versions
    that its instructions name, or port that line.
  fixes:
    'namespace .(?:thrust|cub)': >-
      Newer toolkits include less of Thrust and CUB in passing, and CUDA 13 dropped some names. Include the
      header that declares this one, or build with the older toolkit that the instructions name.
    'CUDNN_CONVOLUTION_\w+_(?:PREFER|SPECIFY|NO_WORK)|cudnnGetConvolution\w+Algorithm': >-
      The code is for cuDNN 7. Build with that, or without cuDNN; or take a release that calls the _v7 functions.
    'unknown option': 'This nvcc is too old for the code. Install the CUDA toolkit that torch was built with, and point CUDA_HOME and PATH at it.'
