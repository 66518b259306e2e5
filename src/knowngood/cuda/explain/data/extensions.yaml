# Compiled extensions that do not build here, or were never built.

- id: extension-for-another-torch
  cause: package-conflict
  rank: 29
  cleared_by: [built]
  match: |
    error.*(?:is not a member of|in namespace) .(?:at|c10|torch)\b
    error. (?:class|namespace|.class|.const class|.struct) .?(?:at|c10|torch)\b.*has no member
    \b(?:ATen|c10|torch)/[\w/]+\.(?:h|cuh).?:? (?:{no-such-file}|file not found)
    error.*\b(?-i:THC(?:State|uda\w+|CeilDiv)|AT_(?:ERROR|ASSERTM)|TORCH_CHECK\w*|C10_\w+).? {undeclared}
  fix: >-
    The extension is written for another torch. Install the torch that its instructions name, or
    take a release or branch of it that is made for yours; then delete build/ and build again.
  cases:
    '\bTHC/THC\w*\.(?:h|cuh).?:? {no-such-file}': >-
      torch 1.11 removed the THC headers. Install torch 1.10 or older, or port the extension to ATen
      (<ATen/cuda/CUDAContext.h>, C10_CUDA_CHECK, at::ceil_div).
    'PyArray_Descr.* has no member named': 'The code is for NumPy 1. Run: pip install "numpy<2". Then build with --no-build-isolation; or take a newer release.'

- id: extension-for-another-python
  cause: python-unsupported
  rank: 29
  cleared_by: [built]
  match: |
    error.*\b(?-i:Py(?:ThreadState|FrameObject|LongObject|CodeObject|TypeObject)|_?PyCFrame|struct _frame)\b.*(?:no member|incomplete)
    error. (?:no member named .\w+. in|(?:invalid use of |member access into )?incomplete (?:type(?:def)?|definition of type)) .(?:struct )?(?:_ts|_frame|_longobject|_typeobject|PyFrameObject)
    error. (?:too few arguments to|implicit declaration of|call to undeclared) function ._?(?-i:Py[A-Z]\w+)
  fix: >-
    This release has no wheel for this Python, and its C code is too old to build for it. Use an older
    Python (3.10 or 3.11), or a newer release of the package.

- id: build-tool-too-old
  cause: missing-compiler
  rank: 27
  cleared_by: [built]
  cases:
    'cmake (?P<needed>\d[\d.]+) or higher is required': 'Upgrade CMake. Run: pip install "cmake>=$needed".'
    'invalid command .(?:dist_info|egg_info)|editable mode currently requires a setup': 'Run: pip install -U pip setuptools wheel. Then install again.'
    'error. invalid command .bdist_wheel': 'Run: pip install -U pip setuptools wheel. Then install again.'
    'UserWarning. it seems that the vc environment is activated but DISTUTILS_USE_SDK': 'Run: set DISTUTILS_USE_SDK=1. Then build again.'

- id: build-reads-another-encoding
  cause: build-error
  rank: 13
  weight: hint
  confirmed_by: [pip-build-failed]
  cleared_by: [built]
  cases:
    'UnicodeDecodeError. .(?:gbk|charmap|cp\d+|ascii|big5). codec': >-
      setup.py reads a UTF-8 file in the system's encoding. Set PYTHONUTF8=1 and install again, or give
      its open() encoding="utf-8".

- id: build-cannot-start
  cause: build-error
  rank: 14
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'could not install packages due to an \w+. \[Errno 2\] no such file or directory. .[a-z]:\\[^''\n]{200}|does not have windows long path support': >-
      A path is too long for Windows. Install a prebuilt wheel; or turn long paths on (LongPathsEnabled),
      or set TMP to a short folder.
    'successfully (?:installed|built) (?-i:UNKNOWN)\b': >-
      This setuptools is too old to read pyproject.toml, and installed nothing. Run: pip install -U pip
      setuptools. Then install again.

- id: code-for-another-cython
  cause: package-conflict
  rank: 28
  cleared_by: [built]
  cases:
    'Cython\.Compiler\.Errors\.CompileError|error compiling cython file': >-
      Most often the code is for an older Cython or NumPy. Run: pip install "cython<3" "numpy<2". Then
      install it with --no-build-isolation; or take a newer release, or a prebuilt wheel.

- id: header-missing
  cause: missing-system-package
  rank: 24
  weight: hint
  confirmed_by: [isolated-build, wheel-build-failed]
  cleared_by: [built]
  cases:
    'fatal error(?: C1083)?. (?:cannot open include file. )?\W?(?P<file>[\w/.+-]+\.h(?:pp)?).?:? (?:{no-such-file}|file not found)': >-
      Install the development package that holds $file (apt-file search $file names it). If it is the
      project's own, run: git submodule update --init --recursive.

- id: development-package-missing
  cause: missing-system-package
  rank: 26
  weight: fatal
  cleared_by: [built, finite-loss, progress]
  unless: |
    -l(?:aio|cufile)|(?:-l|/lib|package .?)\w*(?:cuda|{gpu-library})
  cases:
    '\bglm/[\w/]+\.hpp.?:? {no-such-file}': 'Run: git submodule update --init --recursive. Or apt install libglm-dev.'
    '\bcutlass/[\w/]+\.h(?:pp)?.?:? {no-such-file}': 'Run: git submodule update --init --recursive.'
    '\bnumpy/\w+\.h.?:? (?:{no-such-file}|file not found)': 'Add numpy.get_include() to the extension''s include_dirs, or to CFLAGS after -I.'
    'fatal error. \W?(?P<file>(?:ffi|zlib|jpeglib|png|hdf5|lzma|sqlite3|(?:openssl|boost|X11|alsa|libav\w+|opencv2|gflags|glog|infiniband)/[\w/]+)\.h(?:pp)?).?:? (?:{no-such-file}|file not found)': >-
      Install the development package that holds $file (apt-file search $file names it).
    '\bld(?:\.\w+)?. cannot find (?:-l|\S*/lib)(?P<name>[\w+-]+)': >-
      Install the development package of lib$name (apt-file search lib$name.so names it), or put its
      folder on LIBRARY_PATH. Conda's linker does not see the system's libraries.
    'package \W?(?P<name>[\w.+-]+).? was not found in the pkg-config search path': 'Install the development package of $name (apt-file search $name.pc names it).'
    'cmake error at.* .*could not find (?P<name>Boost|Open(?:CV|SSL|GL|EXR|MP)|BLAS|LAPACK|ZLIB|PNG|JPEG|X11|GLEW|MPI|HDF5|Protobuf) \(missing': >-
      CMake does not find $name. Install its development package (with apt, lib...-dev; or from conda-forge),
      or name its folder in CMAKE_PREFIX_PATH.
    '\bfst/\w+\.h.?:? (?:{no-such-file}|file not found)': 'This pynini has no wheel here, and needs OpenFst to build. Run: conda install -c conda-forge pynini. Or, on Linux, take a newer release.'
    'unable to (?:pre-compile|jit load the) async_io': 'Run: apt install libaio-dev. Or set DS_BUILD_AIO=0, as Windows needs.'
    'espeak(?:-ng)? (?:is )?not (?:installed|found)|no espeak backend found': 'Run: apt install espeak-ng. If it is installed, name its library with PHONEMIZER_ESPEAK_LIBRARY.'
    'couldn.t find appropriate backend to handle uri': 'torchaudio has no backend. Run: pip install soundfile. Or install FFmpeg.'
    'cannot initialize a EGL device display|failed to initialize pyglet window with an opengl|gladLoadGL error|unable to load (?:EGL|OpenGL) library|NoSuchDisplayException|NoneType. object has no attribute .(?:glGetError|eglQueryString)': >-
      There is no OpenGL to render with. Run: apt install libosmesa6 libegl1 libgl1. Then set MUJOCO_GL and
      PYOPENGL_PLATFORM to osmesa or egl (glx with a display), or start it with xvfb-run.
    'linux/input(?:-event-codes)?\.h.*(?:missing|{no-such-file})|input-event-codes\.h. include files': 'Run: apt install linux-libc-dev. Or: conda install -c conda-forge evdev.'
    'could not load the qt platform plugin .xcb': 'Replace opencv-python with opencv-python-headless. Or run: apt install libxcb-cursor0 libxcb-xinerama0.'

- id: extension-not-built
  cause: cpu-only-build
  rank: 34
  weight: fatal
  cleared_by: [finite-loss, progress, did-without]
  cases:
    'NameError. name ._C. is not defined|cannot import name ._(?:C|ext|\w+_C)[''"]|(?:{thrown})no module named .(?:\w+\._(?:C|ext)|[\w.]+_cuda|amp_C|MultiScaleDeformableAttention)[''"]': >-
      The package's compiled extension was never built. With CUDA_HOME set, run pip install
      --no-build-isolation -e . in its source (or python setup.py build_ext --inplace). If a wheel is
      installed, leave the source folder, which hides it.
  unless: |
    \btorch\._C

- id: llama-library-did-not-load
  cause: missing-library
  rank: 30
  weight: fatal
  cases:
    'shared library with base name .llama. not found|failed to load shared library.*llama\.dll.*could not find module': >-
      Install the CUDA toolkit that this llama-cpp-python was built for, and set CUDA_PATH to it. Then
      reinstall it: pip install --force-reinstall --no-cache-dir llama-cpp-python.

- id: package-did-not-compile
  cause: build-error
  rank: 1
  weight: hint
  confirmed_by: [pip-build-failed, error-in-a-package]
  cleared_by: [built]
  match: |
    \.(?:c|cc|cpp|cu|cuh|h|hpp)(?::\d+:\d+|\(\d+\)): (?:fatal )?error
  fix: >-
    Most often this release of the package is older than the torch, CUDA or compiler that builds it.
    Install a prebuilt wheel, its newest release or its latest commit; or build it with the
    versions that it names.

- id: error-in-a-package
  match: |
    (?:site|dist)-packages\S*(?::\d+:\d+|\(\d+\)): (?:fatal )?error

# Packages whose builds nearly always fail for one reason.
- id: build-lacks-its-library
  cause: missing-system-package
  rank: 3
  weight: fatal
  likeliest: true
  not_with: [compile-error]
  cleared_by: [built, finite-loss, progress]
  cases:
    '{build-of}pyaudio': 'Run: apt install portaudio19-dev. It needs a C compiler and Python''s headers too.'
    '{build-of}mpi4py': 'Run: apt install libopenmpi-dev. With conda: conda install -c conda-forge mpi4py openmpi.'
    '{build-of}(?:pycairo|pygobject|manimpango)': 'Run: apt install libcairo2-dev libpango1.0-dev libgirepository1.0-dev pkg-config.'
    '{build-of}pygraphviz': 'Run: apt install libgraphviz-dev.'

- id: build-lacks-its-tool
  cause: missing-compiler
  rank: 3
  weight: fatal
  likeliest: true
  not_with: [compile-error, cmake-error]
  cleared_by: [built, finite-loss, progress]
  cases:
    '{build-of}box2d': 'Install SWIG first: pip install swig, or apt install swig. It needs a C++ compiler too.'
    '{build-of}(?:dlib|egl.probe|onnxsim)\b': 'Install CMake (pip install "cmake<4") and a C++ compiler; or a prebuilt package, as from conda-forge.'

# The last lines of a failed build, which people often paste without the error above them.
- id: build-failed-unexplained
  cause: build-error
  rank: 0
  weight: fatal
  not_with: [compile-error, cmake-error]
  cleared_by: [built, finite-loss, progress]
  unless: |
    could not load the custom kernel
  cases:
    'DeepSpeedCPUAdam. object has no attribute .ds_opt_adam': >-
      DeepSpeed could not compile its optimizer; the reason is above. Most often nvcc is not of torch's CUDA
      version: set CUDA_HOME, or DS_SKIP_CUDA_CHECK=1. Or build it ahead: DS_BUILD_CPU_ADAM=1 pip install deepspeed.
    'error. command .\S*nvcc\S* failed with exit|error building extension|error compiling objects for extension|command .\[.ninja.*returned non-zero|ninja. build stopped|ninja build failed': >-
      The reason is the first "error" or "Killed" above this line. Most often nvcc is not of torch's CUDA
      version (set CUDA_HOME), the C++ compiler does not suit it, or memory ran out (MAX_JOBS=4). A
      prebuilt wheel for your torch and CUDA needs no build.
    'error. could not compile .(?:tokenizers|\w+. \(lib\))': >-
      This release has no wheel for this Python, and its Rust code is too old for the compiler. Use an
      older Python, or a newer release. RUSTUP_TOOLCHAIN=1.72.1 builds old tokenizers.
    'CalledProcessError. command .\[?.?cmake\b.*returned non-zero': >-
      The reason is the first "error" or "Killed" above this line. If the compiling had begun, often memory ran
      out (MAX_JOBS=4). If not, often CMake 4 refuses an older project: pip install
      "cmake<4", or set CMAKE_POLICY_VERSION_MINIMUM=3.5.
    'failed building wheel for|could not build wheels for|legacy-install-failure|failed to build installable wheels|metadata-generation-failed|building wheel for \S+ \(\S+\) did not run successfully|failed to (?:download and )?build `|error. command .[^''\n]*(?:cl\.exe|gcc|g\+\+|clang(?:\+\+)?)(?:-\d+)?. failed with exit': >-
      The reason is the first error above this line. Most often there is no wheel for this Python or
      torch: install a prebuilt one, or use a Python that has one. To build it, install a C++ compiler,
      and for a CUDA extension torch and its toolkit, then pass --no-build-isolation.

# torch builds these on first use. One process then reports the failure, and the rest only this.
- id: extension-failed-to-build
  cause: build-error
  rank: 2
  weight: fatal
  cleared_by: [finite-loss, progress]
  match: |
    ImportError. \S*torch_extensions\S*\.so. cannot open shared object
  fix: >-
    The extension failed to compile on first use. Delete its folder in torch_extensions and run again
    to see why. It needs ninja, a C++ compiler and the CUDA toolkit of torch's version.
