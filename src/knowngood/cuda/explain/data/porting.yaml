# Source code that was written for another toolkit, C++ standard or system.

- id: name-not-in-toolkit
  cause: library-version-mismatch
  rank: 42
  traced: toolkit
  cleared_by: [built]
  match: |
    {undeclared}|has no member|no member named|is not a member of|unknown type name

- id: header-not-in-toolkit
  cause: missing-library
  rank: 63
  weight: fatal
  traced: toolkit
  cleared_by: [built, finite-loss, progress]
  match: |
    fatal error.*\.h(?:pp)?.?:? (?:{no-such-file}|file not found)

- id: code-for-older-toolkit
  cause: library-version-mismatch
  rank: 43
  cleared_by: [built]
  cases:
    '{thrust-lacks}(?:(?:stable_)?sort(?:_by_key)?|is_sorted)\b': 'Newer toolkits include less of Thrust in passing. Add #include <thrust/sort.h> to that file.'
    '{thrust-lacks}(?:tuple|make_tuple|get|tie)\b': >-
      Newer toolkits include less of Thrust in passing. Add #include <thrust/tuple.h> to that file, or use
      the same names from cuda::std.
    '{thrust-lacks}(?:device|host|seq|cuda)[''"]': 'Newer toolkits include less of Thrust in passing. Add #include <thrust/execution_policy.h> to that file.'
    '{thrust-lacks}(?:make_)?(?P<name>(?:counting|constant|discard|permutation|reverse|transform|zip)_iterator)\b': 'Newer toolkits include less of Thrust in passing. Add #include <thrust/iterator/$name.h> to that file.'
    '{thrust-lacks}(?:(?:in|ex)clusive_)?(?P<name>copy|count|distance|fill|find|for_each|gather|pair|partition|reduce|remove|scan|scatter|sequence|transform|unique|(?:device|host)_vector|device_ptr)(?:_if|_n|_by_key|_copy)?[''"]': >-
      Newer toolkits include less of Thrust in passing. Add #include <thrust/$name.h> to that file.
    'namespace .thrust. has no member (?:class )?.(?:un|bin)ary_function': 'CUDA 13 dropped this base class, and nothing needs it. Remove it, or build with CUDA 12.'
    '{cub-lacks}(?:Max|Min|Sum|Equality)[''"]': >-
      CUDA 13 dropped CUB's operators. Write cuda::maximum<>, cuda::minimum<>, cuda::std::plus<> or
      cuda::std::equal_to<> in their place (from <cuda/functional>), or build with CUDA 12.
    '{cub-lacks}(?:Transform|Counting|Constant)InputIterator': >-
      CUDA 13 dropped CUB's iterators. Use thrust::transform_iterator, counting_iterator or constant_iterator
      in their place, or build with CUDA 12.
    'convert.*(?:from .int. to|to) .cudaMemLocation': >-
      In CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a cudaMemLocation in place of a device's number.
      Update the code to pass one, or build with CUDA 12.
    'too few arguments{lines-on}.*cuCtxCreate_v4|cannot convert.*to .CUctxCreateParams|cuCtxCreate_v4.*does not take': 'In CUDA 13, cuCtxCreate takes its parameters second. Pass nullptr there, or build with CUDA 12.'
    'CUDA::nvToolsExt\s{lines-on}.*target was not found': 'Newer toolkits have no nvToolsExt library. Link CUDA::nvtx3 in its place, or upgrade what asks for it, often torch.'
    'error.*\bFLT_MAX.? {undeclared}': 'Newer toolkits no longer include <cfloat> in passing. Add #include <float.h> to that file.'
    'texture is not a template': >-
      CUDA 12 dropped texture references. Build with CUDA 11.8, or take a release of the code that uses
      texture objects, or port it to them.
    'cannot overload functions distinguished by return type alone{lines-on}.*atomicAdd|function .atomicAdd\(.*has already been defined': >-
      CUDA now has this atomicAdd itself. Remove the code's own, or keep it only for older GPUs (#if __CUDA_ARCH__ < 600).

- id: kernel-template-not-linked
  cause: library-version-mismatch
  rank: 42
  weight: hint
  confirmed_by: [symbol-not-linked]
  cleared_by: [built]
  cases:
    '-static-global-template-stub=true': >-
      From CUDA 13, a kernel template can be launched only in the file that instantiates it. Give nvcc
      -static-global-template-stub=false.

- id: symbol-not-linked
  match: |
    undefined reference to|ld(?:\.lld)?. error. undefined symbol

- id: standard-too-old
  cause: host-compiler-unsupported
  rank: 44
  cleared_by: [built]
  cases:
    'error.*(?:c\+\+\d\d or later compatible compiler is required|you need c\+\+\d\d to compile)': >-
      This torch needs a newer C++ standard. Change -std=c++NN in setup.py (or CMAKE_CXX_STANDARD) to
      the one that the line names, with GCC 9 or newer; or install the torch that the code is for.
    '(?:thrust|cub|libcu\+\+) requires at least c\+\+ (?P<needed>\d\d)|error.*c\+\+(?P<needed>\d\d) is required for this thrust': >-
      This toolkit needs C++$needed. Change -std=c++NN, or CMAKE_CXX_STANDARD and CMAKE_CUDA_STANDARD, to
      $needed, with a compiler that is new enough for it.
    '.strong_ordering. in namespace .std|namespace .std. has no member .strong_ordering': >-
      These headers need C++20, as a new torch's do. Change -std=c++17 to -std=c++20 for the compiler and nvcc.

- id: header-not-included
  cause: host-compiler-unsupported
  rank: 25
  cleared_by: [built]
  cases:
    'error.*(?:\bu?int(?:8|16|32|64|ptr)_t.? (?:in namespace .std. )?(?:{undeclared}|is not a member)|has no member .u?int(?:8|16|32|64|ptr)_t)': >-
      GCC 13 no longer includes <cstdint> in passing. Add #include <cstdint> to that file, or build
      with GCC 12 or older.
    'error. .numeric_limits. is not a member of .std': 'GCC 11 no longer includes <limits> in passing. Add #include <limits> to that file, or build with GCC 10.'

- id: compiler-crashed
  cause: host-compiler-unsupported
  rank: 33
  cleared_by: [built]
  unless: |
    killed
  cases:
    'cast\.h:\d+:\d+. error. expected template-name before': >-
      nvcc 12.1 and older cannot compile this line of pybind11 with GCC 12. Use a newer toolkit, GCC 11, or
      pybind11 2.12 or newer.
    'nvcc error.*(?:cicc|ptxas). died (?:due to signal 11|with status 0xC0000005)': >-
      The toolkit's compiler crashed. Build with another CUDA version, or without the debugging and line options.
    'internal compiler error. (?:in \w+|segmentation)': >-
      The C++ compiler crashed, as old ones do on a new toolkit's headers. Name another with CC, CXX and
      CUDAHOSTCXX (in CMake, CMAKE_CUDA_HOST_COMPILER).
    'clang(?:\+\+)?. error. unsupported option .-fopenmp': 'Apple''s Clang has no OpenMP. Run: brew install llvm libomp. Then name that Clang with CC and CXX.'

- id: code-for-linux
  cause: build-error
  rank: 16
  cleared_by: [built]
  cases:
    'error C2872. .std.. ambiguous symbol': 'This is a fault of torch''s headers on Windows. Add -DUSE_CUDA to the flags of nvcc and the compiler, or build with torch 2.8.'
    'unresolved external symbol.*(?:data_ptr|\bdata|item)<long>': 'On Windows, long has 32 bits. Write int64_t in place of long in the extension''s source.'
    'CUDACachingAllocator\.h.*invalid combination of type specifiers': 'windows.h defines a macro, small, that torch uses as a name. Add -DWIN32_LEAN_AND_MEAN to the flags, or upgrade torch.'
    'D8021 . invalid numeric argument': 'setup.py passes a flag of GCC''s to Visual Studio. Remove it from extra_compile_args, or install a prebuilt wheel.'
    'error.*\bM_PI.?:? {undeclared}': 'Visual Studio defines M_PI only on request. Add -D_USE_MATH_DEFINES to the flags.'
    'C1083. cannot open compiler generated file': 'A path is too long for the compiler. Build in a short folder, and set TMP to one.'

- id: build-misconfigured
  cause: build-error
  rank: 16
  cleared_by: [built]
  cases:
    'error.*CUDA_ARCHITECTURES is empty for target|CMAKE_CUDA_ARCHITECTURES must be (?:non-empty|valid) if set|failed to detect a default cuda architecture': >-
      Name nvcc and the GPU: -DCMAKE_CUDA_COMPILER=/usr/local/cuda/bin/nvcc -DCMAKE_CUDA_ARCHITECTURES=86
      (or native), in a new build folder. If it stays, nvcc does not run: check that the C++ compiler
      suits it, or reinstall the toolkit.
    'cuda compiler.*is not able to compile a simple test program|compiling the cuda compiler identification source file': >-
      Most often this nvcc is too old for the C++ compiler, or is a second, older one. Name the right ones with
      CUDACXX and CUDAHOSTCXX, in a new build folder.
    'the source directory.*(?:third.?party|extern\w*|submodules|vendor|deps)\S* does not contain a CMakeLists': 'Run: git submodule update --init --recursive.'
    'package configuration file provided by .Torch': 'Add torch''s folder to CMAKE_PREFIX_PATH; torch.utils.cmake_prefix_path holds it.'
    'error.*--expt-relaxed-constexpr. can be used': 'Give nvcc --expt-relaxed-constexpr.'
    'relocation truncated to fit. R_X86_64': 'The library has grown past 2 GB. Build for fewer GPUs (TORCH_CUDA_ARCH_LIST, CMAKE_CUDA_ARCHITECTURES).'
    'undefined reference to symbol .__(?:cxa|gxx)_\w+@+CXXABI': 'The program is linked as C, and holds C++. Add -lstdc++ to LDFLAGS.'
    'undefined reference to .(?:c10|at|torch)::.*(?:__cxx11|abi:cxx11)': >-
      The code and torch use different C++ ABIs. Build with the -D_GLIBCXX_USE_CXX11_ABI that
      torch.compiled_with_cxx11_abi() gives, or take the cxx11 build of libtorch.
    'nvcc fatal.*a single input file is required': >-
      A path has a space in it, a variable such as CUDA_HOME is empty, or a flag is meant for another
      compiler. Read nvcc's command, and mend that argument.

- id: standard-unknown-to-cmake
  cause: build-error
  rank: 16
  weight: certain
  cases:
    'requires the language dialect .CUDA(?P<needed>\d\d)': >-
      CMake or nvcc is too old for C++$needed. Upgrade CMake (3.25.2 for C++20), and name a newer nvcc with CUDACXX
      (CUDA 11 for C++17, 12 for C++20), in a new build folder.

- id: conda-linker-is-blind
  cause: build-error
  rank: 82
  cleared_by: [built, finite-loss, progress]
  unless: |
    libcufile
  not_with: [probed-for-gpudirect]
  cases:
    'compiler_compat/ld. .*undefined reference to \S+@+(?:GLIBC_2\.2\.5|GOMP_)': >-
      conda's linker does not see the system's libraries. Put their folder (/usr/lib/x86_64-linux-gnu) on
      LD_LIBRARY_PATH for the build, or rename the environment's compiler_compat/ld.
