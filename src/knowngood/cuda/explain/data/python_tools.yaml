# What a Python package needs of the system: a compiler, headers, libraries and the right Python.

- id: compiler-missing
  cause: missing-compiler
  rank: 68
  weight: fatal
  cleared_by: [built, finite-loss]
  match: |
    (?:command|unable to execute) .(?:[\w/.-]*[/-])?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?).(?: failed)?. {no-such-file}
    (?:^|: )(?:gcc|g\+\+|cc|c\+\+|make): (?:command )?(?:not found|{no-such-file})
    exec. .(?:gcc|g\+\+|cc|make).. executable file not found
    no such file or directory. .(?:gcc|g\+\+|cc|c\+\+|make)['"]
    no CMAKE_(?:C|CXX)_COMPILER could be found|CMAKE_(?:C|CXX)_COMPILER not set
    {raised}.*unsupported compiler.*c\+\+\d\d support is needed|c\+* compiler cannot create executables
    no acceptable c compiler found|linker .cc. not found|unknown compiler\(s\). \[\[.(?:cc|c\+\+|icl|gcc)
    command .\[.which., .[cg]\+\+.\]. returned non-zero
  cases:
    'InvalidCxxCompiler|no working c\+\+ compiler|compiler. cl is not found': >-
      torch.compile builds C++ while it runs. Install a compiler (apt install g++; on Windows,
      Visual Studio's C++ build tools, with cl.exe on PATH) or name one with CXX; or turn
      compiling off with TORCHDYNAMO_DISABLE=1.
    'failed to find c compiler': >-
      Triton builds a C module while it runs. Install a compiler (apt install build-essential; on
      Windows, Visual Studio's C++ build tools) or name one with CC. In a matrix, set workload.compiler to true.
    'microsoft visual c\+\+ [\d.]+ (?:or greater )?is required|unable to find vcvarsall|{raised}.*\bcl(?:\.exe)?.? (?:was |is )?not (?:found|recognized)|{raised}.*could not find (?:msvc|visual studio)|command .\[.where., .cl.\]. returned non-zero|command .cl(?:\.exe)?. failed. none|.nmake. .-\?.|could not find any instance of visual studio': >-
      Install Visual Studio's Build Tools with "Desktop development with C++", and run from its
      x64 Native Tools prompt, which has cl.exe on PATH. Or use a Python for which the package has
      a prebuilt wheel.
    'C1083.*\b(?:basetsd|corecrt|io|stddef|crtdefs|windows)\.h\b|cannot (?:run .rc\.exe|open file .kernel32\.lib)': >-
      The Windows SDK is missing. In Visual Studio's installer, add it and "Desktop development with
      C++", or reinstall the Build Tools. Then run from the x64 Native Tools prompt.
    'can.t find rust compiler|cargo, the rust package manager, is not installed': >-
      This release has no wheel for this Python, so pip builds it. Use a Python that it has a wheel
      for, or a newer release of it; or install Rust with rustup.
    'nvcc fatal.*cannot find compiler': 'nvcc needs cl.exe. Install Visual Studio''s Build Tools with "Desktop development with C++", and put cl.exe''s folder on PATH, as its x64 Native Tools prompt does.'
    'ninja is required to load c\+\+ extensions|no such file or directory. .ninja.': >-
      Run: pip install ninja. The environment's bin folder must be on PATH.
    'cmake must be installed to build|no such file or directory. .cmake.|(?:^|: )cmake: (?:command )?not found|cmake is not installed on your system|could not find .cmake. executable': >-
      Install CMake (pip install cmake, or apt install cmake) and a C++ compiler.
    'unable to find a build program corresponding to .Ninja': 'Run: pip install ninja. The environment''s bin folder must be on PATH.'
    'xcrun. error. invalid active developer path': 'Run: xcode-select --install.'
    'pkg-config (?:probably )?not (?:installed|found)|no such file or directory. .pkg-config': 'Run: apt install pkg-config.'
    'command .swig(?:\.exe)?. failed': 'Install SWIG first: pip install swig, or apt install swig.'
    'unknown compiler\(s\). \[\[.(?:gfortran|ifort)|no fortran compiler found': >-
      This release has no wheel for this Python, so pip builds it. Use a Python that it has a wheel
      for, or a newer release of it; or apt install gfortran.

- id: cl-not-found
  cause: missing-compiler
  rank: 23
  weight: hint
  confirmed_by: [wheel-build-failed, pip-build-failed]
  not_with: [msvc-ran]
  cleared_by: [built]
  match: |
    error checking compiler version for cl. \[winerror 2\]
  fix: >-
    Install Visual Studio's Build Tools with "Desktop development with C++", and run from its x64
    Native Tools prompt, which has cl.exe on PATH. The CUDA toolkit must be installed too.

- id: cxx-front-end-missing
  cause: missing-compiler
  rank: 61
  match: |
    (?:error trying to exec|cannot execute) .cc1plus
  fix: >-
    This GCC has no C++ half. Install the g++ of the same version as the gcc that is called, which
    under nvcc may not be the system's default (apt install g++-VERSION).

- id: system-package-missing
  cause: missing-system-package
  rank: 61
  weight: fatal
  cleared_by: [built, finite-loss]
  cases:
    'include file .Python\.h. not found': >-
      This Python has no headers, as embedded ones do not. Copy the include and libs folders from a full
      installation of the same version.
    '\b(?:Python|pyconfig)\.h.?:? (?:{no-such-file}|(?:file )?not found)': >-
      Install the headers of this Python: apt install python$python-dev, or dnf install
      python$python-devel.
    'dll load failed (?:while importing )?(?:onnxruntime_pybind11\w*|libtriton|cuda_utils|__triton_launcher|cv2|onnx_cpp2py_export)': >-
      Install or update Microsoft's Visual C++ Redistributable (x64), then reinstall the package. For
      Triton, also delete the .triton\cache folder; for onnx, install onnx==1.16.1. An older release
      ("onnxruntime<1.21") does with an older Redistributable.
    'cannot open file .python3\d+\.lib': >-
      This Python has no libs and include folders, as embedded ones do not. Copy them from a full
      installation of the same version. A free-threaded one has the file, with a t in its name.
    'lib(?:GL|gthread-2\.0|glib-2\.0|SM|Xext|Xrender|X11|xcb)\.so\.\d. cannot open': >-
      Run: apt install libgl1 libglib2.0-0 libxcb1 libsm6 libxext6 libxrender1. Or replace opencv-python
      with opencv-python-headless.
    'cannot find command .git[''"]|bad git executable': 'Install Git and put it on PATH: apt install git.'
    'git-lfs:? (?:command )?not found': 'The repository keeps files in Git LFS. Run: apt install git-lfs. Or skip them: GIT_LFS_SKIP_SMUDGE=1.'
    'library not loaded. \S*libomp\.dylib|libxgboost\.dylib\) could not be loaded': 'Run: brew install libomp.'
    'failed to find libmagic': 'Run: apt install libmagic1. On a Mac, brew install libmagic; on Windows, pip install python-magic-bin.'
    'no module named .?ensurepip|because ensurepip is not available': 'Run: apt install python$python-venv. Or make the environment with uv venv.'
    'no module named ._?tkinter[''"]': 'This Python has no Tk. Run: apt install python3-tk. On a Mac, brew install python-tk.'
    'tesseract is not installed or': 'Run: apt install tesseract-ocr. Or name it with pytesseract.tesseract_cmd.'
    'is poppler installed and in path': 'Run: apt install poppler-utils.'
    'make sure the graphviz executables are on': 'Run: apt install graphviz.'
    'audioread\S*NoBackendError': 'Install FFmpeg and put it on PATH: apt install ffmpeg.'
    'you appear to be missing mujoco': 'mujoco-py needs MuJoCo 2.1.0 unpacked in ~/.mujoco/mujoco210, with its bin folder on LD_LIBRARY_PATH.'
    'vk::\w+. Error(?:IncompatibleDriver|InitializationFailed|ExtensionNotPresent)|cannot find a suitable rendering device': >-
      Vulkan does not find NVIDIA's driver. Run: apt install libvulkan1. Check that nvidia_icd.json is in
      /usr/share/vulkan/icd.d; in a container, set NVIDIA_DRIVER_CAPABILITIES=all.
    'unsupported version of sqlite3': 'Use a Python with a newer SQLite, as conda''s has. Or run pip install pysqlite3-binary, and put it in sys.modules as sqlite3.'
    'ssl module in python is not available': 'This Python has no SSL. On Windows, activate the conda environment. Otherwise apt install libssl-dev, and build Python again.'
    'libEGL\.so\S* cannot open': 'Run: apt install libegl1.'
    'libgomp\.so\.1. cannot open': 'Run: apt install libgomp1.'
    'libopenblas\.so\S* cannot open': 'Run: apt install libopenblas-dev.'
    'libnuma\.so\S* cannot open|\bnuma\.h. {no-such-file}': 'Run: apt install libnuma-dev.'
    'libmpi\w*\.so\S* cannot open|\bmpi\.h.?:? (?:{no-such-file}|file not found)|cannot (?:compile|link) mpi programs': 'Run: apt install libopenmpi-dev. With conda: conda install -c conda-forge mpi4py openmpi.'
    'libsndfile\S* cannot open|sndfile library not found': 'Run: apt install libsndfile1.'
    'libaio\.h. {no-such-file}': 'Run: apt install libaio-dev.'
    'portaudio\.h.?:? (?:{no-such-file}|file not found)|portaudio library not found': 'Run: apt install portaudio19-dev.'
    '\bcrypt\.h. {no-such-file}': 'Run: apt install libcrypt-dev. With conda: conda install -c conda-forge libxcrypt, and set CPATH=$CONDA_PREFIX/include.'
    '\bGL/osmesa\.h. {no-such-file}': 'Run: apt install libosmesa6-dev.'
    '\b(?:GL/(?:glew|glu?)|EGL/egl)\.h. {no-such-file}': 'Run: apt install libglew-dev libgl1-mesa-dev libegl1-mesa-dev.'
    'sparsehash/\w+.? {no-such-file}|google/dense_hash_map. {no-such-file}': 'Run: apt install libsparsehash-dev.'
    '\bcblas\.h. {no-such-file}': 'Run: apt install libopenblas-dev.'
    'no such file or directory. .ff(?:mpeg|probe)[''"]|ff(?:mpeg|probe). (?:was |command )?not found|ffmpeg (?:is not installed|libraries are not found|extension is not available)': 'Install FFmpeg and put it on PATH: apt install ffmpeg, or conda install ffmpeg.'
    'could not (?:find module|load this library).*libtorchcodec\w*\.dll': >-
      TorchCodec does not find FFmpeg's DLLs. Install a "shared" build of FFmpeg, and copy the DLLs in
      its bin folder into site-packages\torchcodec, since Python does not look for them on PATH.
      TorchCodec must also be the release made for this torch.
    'could not load libtorchcodec|ffmpeg version \d. libav\w+\.so\S* cannot open': >-
      TorchCodec needs FFmpeg's shared libraries (apt install ffmpeg, or conda install ffmpeg), and
      must be the release made for this torch.
    'no module named ._(?:bz2|lzma|sqlite3|ssl|ctypes)[''"]': >-
      This Python was built without a library's headers. Install them (apt install libbz2-dev
      liblzma-dev libsqlite3-dev libssl-dev libffi-dev), then build Python again.
    'libpython(?P<python>3(?:\.\d+)?)\w*\.so\S* cannot open': >-
      Put this Python's lib folder on LD_LIBRARY_PATH (with conda, $CONDA_PREFIX/lib), or install
      its shared library: apt install libpython$python.
    'winerror 1114.*c10\.dll': >-
      Update Microsoft's Visual C++ Redistributable (x64), and import torch before PyQt and other
      packages that bring an older one. Or install torch 2.8, which tolerates it.
    '(?:winerror 126|^error loading|found\. error loading).*(?:fbgemm|c10|shm|asmjit)\.dll|microsoft visual c\+\+ redistributable is not installed': >-
      Install Microsoft's Visual C++ Redistributable. torch 2.4.0 also lacks libomp140 on Windows:
      use 2.4.1 or newer.

- id: system-library-missing
  cause: missing-system-package
  rank: 45
  weight: fatal
  cleared_by: [built, finite-loss, progress]
  not_with: [gpu-module-import]
  cases:
    '(?P<file>lib(?:hip|roc|MIOpen|amdhip|rccl)\w*\.so[.\d]*). cannot open shared object': >-
      $file is part of ROCm. Put the lib folder of /opt/rocm, or of the _rocm_sdk wheels, on LD_LIBRARY_PATH; or
      reinstall torch from one ROCm index.
    '(?:(?:Import|OS)Error.*\b|error while loading shared libraries. )(?P<file>lib[\w+.-]+\.so[.\d]*). cannot open shared object': &holds-file >-
      Install the package that holds $file (apt-file search $file names it), or put its folder on
      LD_LIBRARY_PATH.
    'library not loaded. \S*?(?P<file>lib[\w+.-]+\.dylib)': 'Install the package that holds $file, with brew or conda.'
    '(?:OSError|Error \w+ \w+). (?:cannot load library|could not find module) .(?P<file>(?:lib)[\w+.-]+)[''"]|(?:Import|OS)Error. (?:unable|failed) to (?:find|locate) (?:the )?(?P<file>\w+) (?:shared|dynamic) library': >-
      The package only wraps $file. Install that library (with apt, brew or conda; on Windows, its
      DLLs), and put its folder on LD_LIBRARY_PATH, or PATH on Windows.
  unless: |
    {gpu-library}|cuda|nvidia|libtorch|libc10|libtensorflow|libmkl

# With no exception's name before it, the line may be a probe that the program got over.
- id: system-library-not-found
  cause: missing-system-package
  rank: 6
  weight: guess
  cleared_by: [built, finite-loss, progress, did-without]
  not_with: [gpu-module-import]
  hedges: |
    {hedge}
  cases:
    '\b(?P<file>lib[\w+.-]+\.so[.\d]*). cannot open shared object': *holds-file
  unless: |
    {gpu-library}|cuda|nvidia-|libtorch|libc10|libtensorflow|libmkl|dlerror|preload|plugin|image python extension
    nccl|libibverbs|libamdhip|librocm|libtpu

- id: program-missing
  cause: missing-system-package
  rank: 6
  weight: fatal
  quoted: true
  cleared_by: [built, finite-loss, progress, finished, did-without]
  cases:
    'in _execute_child{lines-on}.*FileNotFoundError. \[Errno 2\] no such file or directory. .(?P<name>[a-z][\w+-]*)[''"]': &holds-program >-
      Install the package that holds the program $name (apt-file search bin/$name names it), or put its
      folder on PATH.
    'in _execute_child{lines-on}.*FileNotFoundError. \[WinError 2\]': >-
      The last frame above subprocess.py starts a program that is not on PATH, most often ffmpeg, git or
      cl. Install it, and open a new terminal.
    '\b(?P<name>[a-z][\w+-]*): (?:command )?not found\s{lines-on}.*{exit-code}127\b': *holds-program
  unless: |
    {cuda-tool}|nvidia-smi

# The compiler's own message is often lost, and only its exit status is left.
- id: triton-could-not-build
  cause: missing-system-package
  rank: 35
  cases:
    'command .\[.*(?:\b_*(?:cuda_utils|triton_launcher)\.|main\.c.*triton.*returned non-zero)': >-
      Triton could not compile its helper module. It needs Python's headers (apt install
      python$python-dev; in an embedded Python for Windows, copy in the include and libs folders),
      a C compiler and a libcuda.so to link with.

- id: dll-did-not-load
  cause: missing-system-package
  rank: 34
  weight: hint
  confirmed_by: [framework-import]
  cases:
    '{thrown}dll load failed(?:.\x20| while importing (?:_pywrap|onnxruntime))|OSError. \[winerror (?:126|1114)\]': >-
      Install or update Microsoft's Visual C++ Redistributable (x64). If that is not enough,
      reinstall the framework in a new environment, in a build that suits this machine.

- id: build-cannot-see-package
  cause: build-isolation
  rank: 60
  weight: hint
  confirmed_by: [isolated-build]
  not_with: [isolation-is-off]
  cases:
    'no module named .(?P<needed>torch|numpy|cython|packaging|psutil|pybind11|tensorflow|wheel|pip)[''"]': >-
      The build imports $needed, which pip hides from it. Install $needed first, then run the same
      pip install with --no-build-isolation. In a uv project, list it under
      [tool.uv.extra-build-dependencies].

- id: build-imports-package
  cause: build-isolation
  rank: 12
  weight: hint
  confirmed_by: [pip-build-failed, isolated-build]
  not_with: [isolation-is-off]
  cleared_by: [built]
  cases:
    'ModuleNotFoundError. no module named .(?P<needed>\w+)[''"]': >-
      The build imports $needed. Install the package that has it first, then run the same pip install
      with --no-build-isolation; or take a prebuilt wheel.

- id: build-wants-torch
  cause: build-isolation
  rank: 35
  cleared_by: [built]
  match: |
    {raised}.*(?:without torch installed|(?:py)?torch (?:must be|needs to be|is not|not) installed.*(?:before|first|build)|install (?:py)?torch (?:first|before))
    depends on .torch., but doesn.t declare it as a build dependency
    you (?:run|use) .?pip install.? with --no-build-isolation|{raised}.*(?:use|with|pass) .?--no-build-isolation
  fix: >-
    Install torch first, then run the same pip install with --no-build-isolation. For DeepSpeed on
    Windows, also set DS_BUILD_OPS=0, or take a prebuilt wheel.

- id: python-unsupported
  cause: python-unsupported
  rank: 48
  weight: fatal
  cleared_by: [finite-loss]
  match: |
    requires a different python. [\d.]+ not in|cannot install on python version
    incompatible with the existing python installation|url dependency is incompatible with the current platform
    package \S+ requires python [<>=]\S+ but none of the providers
    module found for the active version of python
    the (?:current|requested) python version \(.*\) does not satisfy
    ha(?:s|ve) no wheels (?:are available )?with a matching python (?:abi|version|implementation)
  cases:
    'python interpreter version \([\d.]+\) is newer than pyo3.s maximum': >-
      This release has no wheel for this Python, and its Rust code is too old for it. Use an older Python, or
      loosen the pin to a newer release of the package.
    'unsupported pickle protocol. 5': 'Python 3.8 or newer wrote this file. Load it with one, or with the pickle5 package.'
    'bad marshal data|code\(\) argument \d+ must be|code expected at (?:least|most) \d+ arguments': >-
      The file holds code that another Python compiled. Load it with the Python that saved it; if it is a
      .pyc file, delete it.
    'ForwardRef\._evaluate\(\) missing 1 required keyword': 'pydantic is too old for Python 3.12.4. Run: pip install -U pydantic (1.10.17 or newer, for version 1).'
    'Pickler\._batch_setitems\(\) (?:takes|missing)': 'datasets or dill is too old for Python 3.14. Upgrade both, or use Python 3.13.'
    'windows not yet supported for torch\.compile': 'Upgrade torch, run under WSL, or do without torch.compile.'
    'cannot instantiate .(?:pathlib\S*\.)?(?P<name>Posix|Windows)Path. on your system': >-
      The file was pickled on another system. Before loading it, set pathlib.${name}Path to this system's class; or load it there, and save it again without paths.
    'language version [\d.]+ which is not supported on this os': 'This wheel is for a newer macOS. Upgrade macOS, or install the wheel for yours.'
    '(?:dynamo|torch\.compile) is not supported on python|python [\d.]+\+? not yet supported for torch\.compile': >-
      This torch cannot compile on so new a Python. Upgrade torch, use an older Python, or do without
      torch.compile.
    'cannot install on python version \S+ only versions (?P<allowed>[<>=][\d.,<>=]*\d)': >-
      Make a new environment with a Python that the package supports: conda create -n NAME "python$allowed".
      Or ask for a newer release of it, if the installer went back to an old one.
    'requires a different python. \S+ not in .(?P<allowed>[^''\n]+)': >-
      Make a new environment with a Python that the package supports: conda create -n NAME "python$allowed".
    'no wheels with a matching python \w+ tag \(e\.g\., .cp3(?P<minor>\d+)': >-
      This release has no wheel for Python 3.$minor. Choose an older Python (uv python pin, or --python),
      or a release that has one.
    'is not a supported wheel on this platform': >-
      The wheel is for another Python or system. Take the one whose name has this Python's tag
      (cp311 for 3.11) and platform, or make an environment with the Python that it names.
    'module .pkgutil. has no attribute .ImpImporter|module .configparser. has no attribute .SafeConfigParser|no module named .imp[''"]|longintrepr\.h.?:? (?:{no-such-file}|file not found)': >-
      A package is too old for this Python. Use Python 3.10 or 3.11, or a newer release of the
      package and of pip and setuptools.
    'cannot import .setuptools\.build_meta|KeyError. .__version__.$': >-
      A pinned release has no wheel for this Python, and is too old to build on it. Use Python 3.11 or
      3.10, or loosen the pin. Upgrading pip and setuptools helps if they are old.
    'no module named .numpy\.distutils|no module named .distutils\.msvccompiler': 'NumPy has no distutils from Python 3.12. Use Python 3.11, with "setuptools<65".'
    'no module named .distutils[''".]': >-
      Python 3.12 has no distutils. Run: pip install -U setuptools. Or use Python 3.11.
    'no module named .(?:audioop|pyaudioop|cgi|imghdr|aifc|lib2to3)[''"]': >-
      Python 3.13 dropped this module. Use Python 3.12 or older, or install its backport (such as
      audioop-lts, legacy-cgi or standard-imghdr).
    '(?:module .collections. has no attribute|cannot import name) .(?:Mutable)?(?:Mapping|Sequence|Set|Iterable|Callable)[''"](?:$| from .collections.)': >-
      Python 3.10 moved this name to collections.abc. Upgrade the package that uses it, import it
      from there, or use Python 3.9.
    'pydantic\.v1\.errors\.ConfigError. unable to infer type': >-
      A package is too old for Python 3.14. Use Python 3.13 or older, or upgrade the package.
    'mutable default .* for field \w+ is not allowed. use default_factory': >-
      Python 3.11 refuses this default. Use Python 3.10, upgrade the package (often fairseq or
      hydra-core), or give the field a default_factory.
    'unsupported operand type\(s\) for \|. .(?:type|torch\.tensortype|types\.GenericAlias|_\w*GenericAlias|\w*Meta(?:class)?|_SpecialForm). and|[''"](?:type|ABCMeta). object is not subscriptable': >-
      The code is written for a newer Python. Use Python 3.11 or newer, or an older release of the
      package.
    'failed to load pytorch c extensions': >-
      Most often this torch was installed for another Python, and reached through PYTHONPATH. Run the
      Python that it came with, or install torch for this one. In torch's source folder, leave it.
    'undefined symbol. _?Py[A-Z_]\w+|module was compiled for python [\d.]+, but the interpreter': >-
      A compiled module was built for another Python. Reinstall or rebuild it in this environment.

- id: not-in-this-python
  cause: python-unsupported
  rank: 47
  weight: fatal
  traced: python
  cleared_by: [finite-loss, progress, did-without]
  match: |
    cannot import name|\bmodule .[\w.]+. has no attribute|no module named .[a-z]

- id: not-on-this-system
  cause: python-unsupported
  rank: 33
  weight: fatal
  cleared_by: [finite-loss, progress, did-without]
  cases:
    'no module named .(?:fcntl|pwd|grp|termios|posix|resource)[''"]|{thrown}module .(?:os|signal|socket). has no attribute .(?:fork|get[eu]*[ug]id|uname|setsid|killpg|SIG(?:ALRM|KILL|HUP|USR\d|QUIT|PIPE)|AF_UNIX)[''"]|uvloop does not support windows': >-
      The code needs a part of Python that Windows lacks. Run it under WSL or in Docker, or guard that
      import or call.
    'which was built for mac ?os ?x? (?P<needed>\d[\d.]*\d)': >-
      This wheel needs macOS $needed. Upgrade macOS, or install an older release of the package.
    'mach-o file, but is an incompatible architecture|mach-o, but wrong architecture': >-
      Intel and Apple silicon builds are mixed. Make a new environment with an arm64 Python, outside
      Rosetta, and install with --no-cache-dir.

# An installed package parses on the Pythons that it was written for.
- id: syntax-of-another-python
  cause: python-unsupported
  rank: 33
  weight: fatal
  quoted: true
  cleared_by: [finite-loss, progress]
  cases:
    '\basync=(?:True|False){lines-on}.*SyntaxError': 'async is a keyword from Python 3.7. Write non_blocking in its place, or use Python 3.6.'
    'SyntaxError. missing parentheses in call to .(?:print|exec)': 'The code is for Python 2. Use Python 2.7, or a release or fork that is for Python 3.'
    '(?:-packages[^"\n]*|<fstring>)", line \d+\s(?:[^\n]*\n){0,2}.*SyntaxError': >-
      A package is written for a newer Python. Make an environment with a newer one, or install an older
      release of the package.

# These have wheels for every Python that they support, so pip builds them only for another.
- id: built-for-want-of-a-wheel
  cause: python-unsupported
  rank: 11
  weight: hint
  confirmed_by: [pip-build-failed]
  cleared_by: [built]
  cases:
    '(?:downloading|using cached) (?:\S*/)?(?P<needed>{prebuilt})-\d[\d.]*\.(?:tar\.gz|zip)|(?:failed (?:building wheel for|to (?:download and )?build)|could not build wheels for) \W?(?P<needed>{prebuilt})(?:[^\w-]|$)': >-
      This release of $needed has no wheel for this Python, so pip tried to build it. Use an older
      Python (3.10 or 3.11), or a newer release of $needed.

# pip says only that there is no such release, when it means none for this Python.
- id: no-wheel-for-python
  cause: python-unsupported
  rank: 8
  likeliest: true
  not_with: [nightly-index]
  cleared_by: [built]
  cases:
    '(?:for|requirement) triton(?:[<>=~][\d.=]+)?(?: \(from [^()\n]*\))?(?: \(from versions. none|$)': >-
      Triton has wheels for Linux only. On Windows, install triton-windows or use WSL; on macOS, leave
      it out. On Linux, use a Python that it has a wheel for.
    '(?:for|requirement) faiss-gpu': >-
      PyPI's faiss-gpu ends at Python 3.10, and its successors are for Linux only. Install faiss-gpu-cu12
      or faiss-cpu in its place; or run: conda install -c conda-forge faiss-gpu.
    '(?:for|requirement) nvidia-(?:nccl|cufile|nvshmem)-cu': 'NVIDIA publishes this wheel only for Linux. Elsewhere, remove the nvidia- lines from the requirements, or use WSL.'
    '(?:for|requirement) decord\b': 'decord has no wheel for ARM, nor for a Mac with a recent Python. Install decord2 or eva-decord in its place.'
    '(?:satisfies the requirement|no matching distribution found for) tts(?:[<>=~\s]|$)': >-
      TTS supports only Python 3.9 to 3.11. Use one of those, or install its maintained fork: pip
      install coqui-tts.
    'satisfies the requirement (?P<needed>{python-bound})(?:[<>=~\[][^\s+]*)? (?:\(from [^()\n]*\) )?\(from versions. none\)|no matching distribution found for (?P<needed>{python-bound})$': >-
      $needed has no wheel for this Python on this index. Use a 64-bit Python that it supports,
      often one or two versions older than the newest.
    'satisfies the requirement (?P<needed>{python-bound}[=>]=[\d.]+)(?: (?:\(from [^()\n]*\) )?\(from versions. (?:\d|none)|$)|no matching distribution found for (?P<needed>{python-bound}[=>]=[\d.]+)(?:$| \(from -r)': >-
      $needed has no wheel for this Python. Make an environment with a Python of its time, or
      choose one of the releases that pip lists.
    'satisfies the requirement (?P<needed>{python-bound}[=>]=[\d.]+); .*\(from versions': >-
      $needed has no wheel for this Python or system. Use one that it has a wheel for, or leave it out.
    'satisfies the requirement (?P<needed>[\w.-]+==[\d.*]+) (?:\(from [^()\n]*\) )?\(from versions. none\)': >-
      Most often $needed has no wheel for this Python or system. Use a Python of its time. Otherwise
      check the name and the index, or install it from its repository.
    'RuntimeError. couldn.t install torch': >-
      Most often the torch that it pins has no wheel for this Python. Install the Python that the project
      names (3.10 for Stable Diffusion web UI), delete the venv folder and start again.

- id: releases-are-for-other-pythons
  cause: python-unsupported
  rank: 8
  likeliest: true
  cleared_by: [built]
  match: |
    ignored the following versions that require a different python version|link requires a different python
  fix: >-
    The wanted release is for another Python. Make an environment with one that its Requires-Python
    allows (conda create -n NAME python=VERSION), or choose a release that supports yours. If the versions
    that pip ignored are another package's, this one is not on the index: install it from its repository.
