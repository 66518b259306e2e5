# The compiler rejects the GPU architecture or the host compiler.

- id: architecture-rejected
  cause: arch-unsupported-by-toolkit
  rank: 90
  weight: certain
  match: |
    unsupported (?:gpu|cuda) architecture
    value .?(?:sm|compute)_\w+.? is not defined for option
    invalid value for --gpu-architecture
    unknown cuda arch(?:itecture)? (?:\(|name)
    unsupported cuda arch \(
    unknown arch name .?(?:sm|compute)
    unsupported \.target .?sm_
    \.version \d+\.\d+ does not support \.target
    ptx version \d+\.\d+ does not support target
    sm version specified by \.target is higher than default sm version
    (?:ptxas|nvcc|nvrtc|toolkit|cuda version).*(?:too old for|does not support|doesn.t support|no longer supports) (?:cc \d|compute.(?:capability|\d)|sm_?\d|(?:the )?(?:gpu )?architecture)
    gpu compute capability \d+\.\d+ is not supported
    no supported gpu compute capabilities found
    nvcc cannot target gpu arch
    gpu arch(?:itecture)? .?sm_\d+.? is (?:not )?supported (?:by|between) cuda
    libnvvm.*-arch=compute_\d+ is an unsupported option
    -arch=compute_\d+ is an unsupported option
    (?:compute capability|sm_?) ?[\d.]+\w?\+? (?:is not supported by|requires) (?:the )?(?:current |installed )?(?:cuda|nvcc|nvrtc)
    unsupported arch(?:itecture)? .?(?:sm|compute)_\d
    cannot be compiled for architecture .sm_
    cuda [\d.]+ (?:does not|doesn.t|no longer) supports? (?:sm_?|compute_)\d
    (?:sm|compute)_\d+\w?.? is not (?:a )?(?:supported|valid|recognized) (?:by (?:this|the|your) )?(?:version of )?(?:nvcc|cuda|nvrtc|ptxas|gpu arch)
    nvrtc.*(?:invalid|unsupported|unknown) (?:value for )?(?:gpu.)?arch
    llvm error. .sm_\d+\w?. is not a recognized
    the cuda toolkit.*(?:does not|doesn.t) support (?:your|this) (?:gpu|device)
    unsupported (?:cuda |nvidia )?gpu arch
    \b(?:native|all|major|\d+\w?).? is not defined for option .(?:gpu-(?:architecture|name|code)|arch)
    CMAKE_CUDA_ARCHITECTURES.*do not all work with this compiler
    do not all work with this compiler
    remove unsupported architectures from CUDA_ARCH
    (?:cuda|nvcc) [\d.]+ or (?:higher|newer|later|above) is required for.*(?:compute capability|sm_?\d)
    (?:gpu|device|capability).*is not (?:fully |yet )?supported by (?:the |your |this )?(?:installed |current )?(?:cuda (?:toolkit|\d)|nvcc|nvrtc|ptxas)
    no supported cuda architectures found
    cannot be compiled to future architecture
    {raised}.*(?:unknown|invalid|unrecognized|unsupported) (?:cuda |gpu )+(?:arch\b|architecture)
    {raised}.*(?:invalid|unrecognized) (?:cuda )?compute capability
    (?:unrecognized|unknown|invalid|unsupported) (?:option|value|argument|target) .?-*(?:(?:gpu-)?arch(?:itecture)?=)?(?:sm|compute)_\d
    assertion.*computeCapability not supported|sm version (?:is )?not supported in this (?:nvrtc|cuda|nvcc)
    unsupported gpu code|(?:nvcc|ptxas) (?:error|fatal).*(?:target|arch).*(?:sm|compute)_\d+\w?.? is not supported
    capability [\d.]+\) is not supported on cuda \d
    {raised}.*(?:requires|needs) cuda [\d.]+\+? (?:or \w+ )?for (?:sm|compute)
    {raised}.*cuda [\d.]+ (?:does not|no longer) supports? (?:gpus?|architectures?)
  unless: |
    falling back to the cuda driver
    ptxas does not support cc|redzone_allocator|we fallback to the nvidia driver
  fixes:
    'sm_1\d\da. is not defined for option .gpu-name': >-
      This ptxas is older than the GPU. If it is Triton's, upgrade Triton, or name a newer one:
      TRITON_PTXAS_PATH=/usr/local/cuda/bin/ptxas. Otherwise install a newer CUDA toolkit.
    'architecture .compute_[''"]': >-
      The build found no GPU, or this CMake does not know "native" (3.24 does). Name the architecture, as in
      -DCMAKE_CUDA_ARCHITECTURES=86 or TORCH_CUDA_ARCH_LIST=8.6.
    'llvm error. ptx version': 'The framework is older than the GPU. Install its newest build, for CUDA 12.8 or newer.'
    'future architecture': 'JAX, or the XLA in TensorFlow, is older than the GPU. Upgrade it: pip install -U "jax[cuda12]" (0.6 or newer for Blackwell).'

# TensorFlow relays ptxas's fatal error as a warning, and lets the driver compile instead.
- id: tensorflow-ptxas-too-old
  cause: arch-unsupported-by-toolkit
  rank: 71
  weight: hint
  confirmed_by: [gpu-error]
  match: |
    (?:redzone_allocator|we fallback to the nvidia driver).*value .sm_\w+. is not defined
  note: This ptxas is older than the GPU, so the driver compiles instead. That is slower to start.

- id: old-ptxas-for-gpu
  cause: arch-unsupported-by-toolkit
  rank: 72
  weight: hint
  confirmed_by: [gpu-error, fatal-signal, code-generation-failed]
  cleared_by: [finite-loss, progress]
  match: |
    ptxas does not support cc
    is not a recognized processor for this target
    ptxas too old\. falling back
  fixes:
    'recognized processor': >-
      Triton, or XLA, is older than the GPU. Run: pip install -U triton (triton-windows on Windows),
      with a torch build for a CUDA that knows the GPU: 12.8 or newer for an RTX 50 card.
    'ptxas': 'This ptxas is older than the GPU. Put a newer one first on PATH: conda install -c nvidia cuda-nvcc.'
  note: This ptxas is older than the GPU, so the driver compiles instead. That is slower to start.

- id: triton-older-than-gpu
  cause: arch-unsupported-by-toolkit
  rank: 16
  weight: guess
  likeliest: true
  cases:
    'sm_1\d\da?. is not a recognized processor|triton\S*ptxas.*--gpu-name=sm_1\d\d.*returned non-zero': >-
      Triton is older than the GPU. Install a torch build for CUDA 12.8 or newer, with its triton (pip
      install -U triton; triton-windows on Windows), or name a newer ptxas with TRITON_PTXAS_PATH.

- id: feature-needs-newer-gpu
  cause: arch-unsupported-by-toolkit
  rank: 70
  match: |
    (?:feature|instruction|modifier).*(?:requires|not supported on) \.target .?sm_
    cuda (?:atomics|synchronization primitives) are only supported for sm_
    identifier .__(?:h2?(?:fma|add|sub|mul|div|max|min|neg|[gl][te]|eq)\w*|dp[24]a|ldg|shfl\w*|ballot|nanosleep|(?:reduce|match)_\w+_sync|funnelshift\w*). is undefined
    error.*(?:nvcuda::wmma|namespace .nvcuda. has no member)
    #error.*(?:compute capabilit|\bsm_?\d\d|cuda.arch).*(?:requir|support|higher|least)
    #error.*(?:requir|support).*(?:compute capabilit|\bsm_?\d\d)
  fixes:
    'not supported on \.target .?sm_(?P<sm>90|1\d\d)\b': >-
      This instruction exists only in code for one particular GPU. Build for sm_${sm}a in place of sm_$sm, or for
      the GPU that the kernel is written for; or turn that kernel off.
  fix: >-
    The code uses an instruction that one of the target architectures lacks. Build only for the
    architectures that the message allows, or turn that feature (often bfloat16 or FP8) off.

- id: atomic-needs-newer-gpu
  cause: arch-unsupported-by-toolkit
  rank: 69
  weight: hint
  confirmed_by: [wide-or-half-operands]
  match: |
    no instance of overloaded function .atomicAdd. matches
  fix: >-
    atomicAdd takes doubles from sm60, halves from sm70 and bfloat16 from sm80. Leave the older
    architectures out of the build, for instance with TORCH_CUDA_ARCH_LIST; or for those, define it with atomicCAS.

- id: nvrtc-rejected-an-option
  cause: arch-unsupported-by-toolkit
  rank: 27
  match: |
    NVRTC_ERROR_INVALID_OPTION|NVRTCException. ErrorInvalidOption

- id: host-compiler-rejected
  cause: host-compiler-unsupported
  rank: 91
  weight: certain
  match: |
    unsupported (?:gnu|clang|microsoft visual studio|icc|pgc\+\+|nvc\+\+|xlc) (?:version|configuration)
    (?:gcc|clang) versions? (?:later than|newer than|above) [\d.]+ (?:are|is) not supported
    gcc [\d.]+ and up are not supported
    of the host compiler \(.*\) is not supported
    host compiler targets unsupported os
    nvcc cannot find a supported (?:cl version|version of microsoft visual studio)
    current installed version of .*\(.*\) is (?:greater|less) than the (?:maximum|minimum) required version by cuda
    error STL100[12]\b
    (?:cuda|nvcc) [\d.]+ (?:is not compatible with|is incompatible with|requires|needs) (?:gcc|g\+\+|clang)
    (?:gcc|g\+\+|clang|host compiler) (?:version )?[\d.]* is (?:not supported by|too new for|too old for|incompatible with) (?:cuda|nvcc)
    trying to build pytorch with a too old version of gcc
    using an unsupported host compiler may cause
    (?:gcc|g\+\+|clang|host compiler|visual studio|msvc).*(?:is )?(?:not supported|unsupported|not compatible|incompatible) (?:by|with|for) (?:your |this |the )?(?:version of )?(?:cuda|nvcc)
    (?:cuda|nvcc) [\d.]* (?:only supports|supports only|supports up to|does not support) (?:gcc|g\+\+|clang|visual studio)
    nvcc fatal.*(?:compiler version|microsoft visual studio).*(?:not supported|unsupported)
    unsupported (?:gcc|host compiler) version
    nvcc fatal.*unsupported [\w+\x20]*compiler
    too old version of gcc|unexpected compiler version, expected cuda
    only the versions (?:between )?20\d\d.*are supported
    libc\+\+ is not supported on x86|compiler nvcc cannot compile programs
    #error.*visual studio.*is not supported yet
  unless: |
    \bmay not be\b|flag is not supported
  fixes:
    'too old version of gcc': 'This torch needs a newer GCC. Install the one that the line names, or newer, and name it with CC and CXX.'
    'gcc versions? later than (?P<last>\d+) are': >-
      Install GCC $last (apt install g++-$last) and build with CC=gcc-$last CXX=g++-$last
      CUDAHOSTCXX=g++-$last, or nvcc -ccbin. Or change to a newer toolkit.
    'STL1002|expected cuda': >-
      This Visual Studio needs a newer CUDA. Install CUDA 12.4 or newer, or an older MSVC toolset (14.39).
    'visual studio': >-
      Install a Visual Studio, or MSVC toolset, that this CUDA supports, or a newer CUDA. nvcc's
      -allow-unsupported-compiler often gets past the check.

- id: host-headers-too-new
  cause: host-compiler-unsupported
  rank: 74
  match: |
    (?:std_function|c10/util/variant)\.h.*parameter packs not expanded
    identifier ._?_Float(?:16|32|64|128)x?. is undefined
    identifier .(?:__builtin_\w+|__ieee128|__bf16|__(?:SV)?\w+\d_t|__type_pack_element). is undefined
    attribute .__malloc__. does not take arguments
    ._M_set_sharable\(\).*without object
    /c\+\+/\d[\d.]*/(?:tuple|chrono|type_traits):\d+:\d+. (?:error. mismatched argument pack|internal compiler error)
    identifier .__is_\w+. is undefined
    error. ._Float(?:16|32|64|128)x?. (?:does not name a type|was not declared|has not been declared)
    __float128 is not supported on this target
    msvc[/\\][\d.]+[/\\]+include[/\\]\w+(?:\.h)?\(\d+\). error\x20?:
    cudafe\+\+. died with status 0xC0000
    /usr/include/string\.h:\d+:\d+. error. .memcpy. was not declared
    /c\+\+/[\w./+-]*\(\d+\). error
    (?:intrin|arm_neon|floatn|floatn-common|mathcalls|math-vector)\.h\(\d+\). error
    (?:/usr|glibc\S*)/include/(?:\w+-linux-gnu/)?(?:(?:bits|sys)/[\w-]+|stdlib|stdio|string|math|wchar)\.h\(\d+\). error
  cases:
    'mathcalls\.h\S* error. exception(?: specifi|$)|exception specifi.*\b(?:(?:sin)?cospi|sinpi|rsqrt)|\b(?:(?:sin)?cospi|sinpi|rsqrt).*different exception specifi': >-
      glibc 2.41 and newer declare functions that this toolkit declares too, whatever the compiler. Use
      a newer CUDA, or add noexcept(true) to them in the toolkit's crt/math_functions.h.
  unless: |
    static assertion failed|no instance of|no operator|no suitable|cannot be referenced
  fix: >-
    nvcc cannot parse the headers of this C++ compiler or C library, which are newer than the
    toolkit. Name an older compiler with nvcc -ccbin or CUDAHOSTCXX, or use a newer toolkit.

- id: standard-library-under-nvcc
  cause: host-compiler-unsupported
  rank: 26
  weight: hint
  confirmed_by: [nvcc-ran]
  match: |
    /include/c\+\+/[\w./]+:\d+:\d+. error. (?:expected|invalid operands|parameter packs|wrong number|body of|.__\w+. )

- id: host-compiler-missing
  cause: host-compiler-unsupported
  rank: 60
  match: |
    nvcc fatal.*failed to preprocess host compiler properties
    nvcc fatal.*(?:visual studio configuration file|could not set up the environment for|no host compiler)
  fix: >-
    nvcc cannot run a C++ compiler. Install one that the toolkit supports (g++, or Visual Studio's
    cl.exe) and put it on PATH, or name it with -ccbin.

- id: host-compiler-too-old
  cause: host-compiler-unsupported
  rank: 59
  weight: hint
  confirmed_by: [standard-unsupported]
  match: |
    flag is not supported with the configured host compiler
    your compiler \(.*\) may be abi-incompatible
  fix: >-
    The C++ compiler that nvcc calls is too old for this code's standard. Name a newer one with
    nvcc -ccbin, or CUDA_HOST_COMPILER in CMake.

- id: traditional-preprocessor
  cause: host-compiler-unsupported
  rank: 61
  cleared_by: [built]
  cases:
    'error. msvc/cl\.exe with traditional preprocessor is used': >-
      This toolkit's headers need MSVC's conforming preprocessor. Give nvcc -Xcompiler=/Zc:preprocessor,
      through NVCC_PREPEND_FLAGS or CMAKE_CUDA_FLAGS.

- id: compiler-lacks-the-standard
  cause: host-compiler-unsupported
  rank: 27
  cleared_by: [built]
  match: |
    error. unrecognized command.line option .-std=(?:c|gnu)\+\+\d
    {raised}.*(?:gcc|g\+\+) (?:version )?(?:must be at least|>=? ?\d|[\d.]+ or (?:later|newer|higher))
    {raised}.*(?:compiler|\bgcc|\bg\+\+) (?:version )?(?:\([^()\n]*\) |[\d.]+ )?is too old
  fix: The C++ compiler is too old for this code. Name a newer one with CC, CXX and CUDAHOSTCXX.
