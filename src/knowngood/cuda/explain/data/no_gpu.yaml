# No driver, no device, or a container or job that was given none.

- id: driver-dropped-gpu
  cause: driver-dropped-gpu
  rank: 94
  weight: certain
  match: |
    supported through the nvidia \d+\.xx legacy drivers
    NVRM.*not supported by (?:the (?:nvidia [\d.]+ driver|[\d.]+ nvidia)|open\b)
  fix: This driver branch ignores this GPU. Install a branch that supports it.
  fixes:
    'nvidia (?P<branch>\d+)\.xx legacy': 'This driver ignores this GPU. Install branch $branch, the last that supports it.'
    'not supported by open\b': 'The open kernel module needs a Turing or newer GPU. Install the proprietary one.'

- id: stub-libcuda
  cause: no-gpu-visible
  rank: 89
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  codes: [34]
  match: |
    is a stub library
    STUB_LIBRARY|ErrorStubLibrary
    you should always run with libnvidia-ml\.so that is installed with your nvidia display driver
  fix: >-
    The toolkit's stub libcuda, meant only for linking, was loaded in place of the driver's. Take
    the stubs folder off LD_LIBRARY_PATH, remove links to it, and give the container a GPU.

- id: container-has-no-gpu
  cause: no-gpu-visible
  rank: 77
  weight: certain
  match: |
    could not select device driver.*with capabilities
    unknown (?:or invalid )?runtime (?:name|specified):? .?nvidia
    unresolvable cdi devices
    failed to discover gpu vendor from cdi
    nvidia-container-cli.*(?:initialization error|device error|detection error|driver error)
    nvidia-container-(?:runtime|toolkit)[\w-]*.*(?:executable file not found|no such file)
    no runtime for .nvidia. is configured
    error gathering device information.*/dev/nvidia
    nvidia-container-cli.*(?:load library failed|no adapters were found|no such file|not found in)
    nvidia-container-cli(?:\.real)?. (?:mount|container|ldcache) error
    failed to create nvidia container runtime
    could not select device driver|nvidia-container-cli.*(?:unknown device|nvml error)
    (?:error|failed).*(?:setting up|inject\w*) cdi devices
    RuntimeHandler .nvidia. not supported|exec. .nvidia-container-\w+
    no devices found\. waiting indefinitely|/run/nvidia-persistenced/socket. no such file
    factory\.go.*incompatible platform detected
  fix: >-
    Install the NVIDIA Container Toolkit, run `nvidia-ctk runtime configure` (for Podman, `nvidia-ctk
    cdi generate`) and restart the engine. nvidia-smi must work on the host.
  fixes:
    'mount error.*file exists': >-
      The image holds driver files of its own. Delete its libnvidia-*.so and libcuda.so* in a new layer,
      and build images without the NVIDIA runtime.
    'load library failed. libnvidia-ml': >-
      The container toolkit does not find the driver. If nvidia-smi works on the host, reinstall the
      NVIDIA Container Toolkit and restart Docker, which must be Docker Engine (docker-ce), not the snap
      or Docker Desktop for Linux. If it does not, install the NVIDIA driver.
    'wsl environment detected|driver error. failed to process request': >-
      The host's driver does not answer. Under WSL, update Windows, WSL (wsl --update), Docker Desktop
      and the Windows NVIDIA driver. On Linux, reinstall the driver and reboot.
    'cuda error. unknown error|/proc/driver/nvidia.*no such file': 'The driver has changed, or the host was suspended. Restart Docker, or reboot.'
    'ldcache error': >-
      The container toolkit could not run the host's ldconfig. Upgrade the toolkit, or use CDI in place of
      its hook: nvidia-ctk cdi generate, then --device nvidia.com/gpu=all.
    'persistenced/socket': 'Run: sudo systemctl restart nvidia-persistenced. If the driver was just updated, reboot.'
    'unresolvable cdi|from cdi': 'Run: sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml. It comes with the NVIDIA Container Toolkit. With no NVIDIA GPU, leave out --gpus.'
    'unknown (?:or invalid )?runtime': >-
      Docker has no runtime named nvidia. Use --gpus all in place of --runtime=nvidia; or install the
      NVIDIA Container Toolkit, run `nvidia-ctk runtime configure` and restart Docker.

- id: container-has-old-driver
  cause: driver-library-mismatch
  rank: 78
  weight: certain
  match: |
    no such volume. nvidia_driver_\d
    (?:failed to (?:stat|fulfil mount request)|error mounting).*lib(?:nvidia-[\w-]+|cuda|EGL_nvidia)\.so\.\d{3}\..*no such file
  fix: >-
    The container or its CDI file names a driver that has since been replaced. Create the container
    again, and with CDI run `nvidia-ctk cdi generate` first.

- id: scheduler-has-no-gpu
  cause: no-gpu-visible
  rank: 58
  weight: certain
  cleared_by: [finite-loss, progress]
  match: |
    insufficient nvidia\.com/gpu
    invalid generic resource \(gres\) specification
    cannot allocate unhealthy devices nvidia
    requested node configuration is not available.*gpu
  fix: >-
    The scheduler has no such GPU to give. Compare the request with what the nodes offer
    (sinfo -o "%N %G", kubectl describe node), and check the device plugin.

- id: no-driver
  cause: no-gpu-visible
  rank: 76
  confirmed_by: [gpu-error]
  not_with: [mpi-without-cuda]
  cleared_by: [finite-loss, progress]
  match: |
    found no nvidia driver
    nvidia driver was not detected
    (?:couldn.t|could not|cannot) communicate with the nvidia driver
    (?:libcuda|libnvidia-ml)\.(?:so|dylib)[.\d]*.?[:,]? {not-found}
    libcuda\.so[.\d]*: .*{no-such-file}|dlopen failed.*libcuda\.so|could not load symbol .cu(?:Init|DriverGetVersion)\b
    {cannot-load} (?:shared library |library |dll |the )?.?(?:libcuda\.so|libnvidia-ml\.so|nvcuda(?:\.dll)?\b|nvml\.dll)
    unable to load (?:shared library|dll) .(?:lib)?cuda(?:\.so)?['"]
    libcuda\.so cannot found
    (?:cuda|nvidia) driver (?:library )?{not-found}
    nvml shared library not found|NVMLError_(?:LibraryNotFound|DriverNotLoaded)
    (?:nvml|nvml error)[:\s]+driver not loaded
    nvidia driver (?:is )?not (?:found|detected|installed)
    could not find any nv(?:idia)? (?:libraries|binaries|files) on this host
    {cannot-load} {fitting}(?:cuda|nvidia) driver|{cannot-load} cuda lib\w*.*\bnvcuda\b
    consult /var/lib/dkms/nvidia\S*/make\.log
    nvidia kernel module (?:is )?not loaded|RmInitAdapter(?: failed|. cannot initialize)|none of the nvidia.*were initialized|could not load uvm kernel module|modprobe. (?:fatal|error).*nvidia
    no {fitting}(?:cuda|nvidia) drivers? (?:was |were |is )?(?:found|detected|installed|available)
    /dev/nvidia\w*.?:? (?:no such file|does not exist|not found|permission denied)
    {cannot-load} (?:the )?nvml
    nvidia-smi has failed because|nvidia-smi couldn.t find libnvidia-ml
    nvcuda\.dll.? (?:was |is )?{not-found}|DllNotFoundException.*\bnvcuda\b
    (?:could not find module|unable to dynamically load the) .(?:nv)?cuda(?:\.dll)?['"]
    libcuda\.so[.\d]*, needed by.*not found
    could not load library .libcuda['"]|function .cu(?:Init|DeviceGetCount). not found
  unless: |
    dso_loader
    dlerror
    stream_executor/
    vllm\._C|dpkg-shlibdeps
    nccl info|could not load dynamic library
    could not find cuda drivers on your machine|uvm-tools|nvidia-modeset|nvidia-caps
    cuda.setup. warning
  note: No NVIDIA driver was found. That is harmless unless the run was meant to use a GPU.
  fixes:
    'libcuda\.so cannot found': >-
      Triton looks for libcuda.so in the loader's cache. Run ldconfig on the driver's folder, or
      link libcuda.so to libcuda.so.1 there and name that folder with TRITON_LIBCUDA_PATH.
    'error while loading shared libraries. libcuda\.so\.1': >-
      Give the container the host's driver (docker --gpus all, apptainer --nv), and put its folder on
      LD_LIBRARY_PATH (/usr/local/nvidia/lib64; under WSL, /usr/lib/wsl/lib). An image that is being built has
      none: link the toolkit's stubs/libcuda.so to libcuda.so.1, and use that folder for the build alone.
    'found no nvidia driver|libcuda\.so\.1': >-
      Install the NVIDIA driver, or give the container the host's (docker --gpus all, apptainer --nv;
      a build has none, so set TORCH_CUDA_ARCH_LIST there). With no NVIDIA GPU, make the program use the CPU, or install its CPU build.
    'RmInitAdapter': >-
      The driver cannot start the GPU. An RTX 50 card needs the open kernel module. Otherwise turn on Above 4G
      Decoding and Resizable BAR in the firmware, and check the card's power and seating.
    'dkms/nvidia': >-
      The driver does not build for this kernel. Install a newer driver, with this kernel's headers and
      the GCC that built it; or boot the earlier kernel.
    'communicate with the nvidia driver|modprobe|module (?:is )?not loaded|driver.?not.?loaded': >-
      The kernel module is not loaded, as after a kernel update or under Secure Boot. Reinstall the
      driver with this kernel's headers (DKMS), sign it or turn Secure Boot off, and reboot. An older GPU
      needs an older branch: 580 for Maxwell to Volta, 470 for Kepler.
    'libcuda|nvcuda|cu(?:Init|DeviceGetCount)': >-
      The driver's libcuda is not found. If nvidia-smi works, put its folder on LD_LIBRARY_PATH (under WSL,
      /usr/lib/wsl/lib). Otherwise install the driver, or give the container a GPU (docker --gpus all).

- id: driver-has-no-version
  cause: no-gpu-visible
  rank: 89
  weight: warning
  lasting: true
  confirmed_by: [insufficient-driver, driver-too-old]
  cases:
    'installed cuda driver version is 0\.0': 'There is no NVIDIA driver here. Install one, give the container a GPU, or run on the CPU.'
    'nothing provides __cuda needed by': >-
      conda sees no NVIDIA driver, as on a login node or in a build. Set CONDA_OVERRIDE_CUDA to the CUDA version
      that the GPU machines support, or take the CPU build.

- id: no-gpu
  cause: no-gpu-visible
  rank: 56
  cleared_by: [finite-loss, progress, gpu-in-use]
  codes: [38, 46, 100]
  match: |
    no (?:opencl.compatible or )?(?:cuda|nvenc).(?:capable|enabled|compatible|supported) (?:device|gpu|platform)
    CUDA_ERROR_NO_DEVICE|ErrorNoDevice|ErrorDevicesUnavailable|NVIDIA_DEVICE_NOT.FOUND
    no cuda gpus are available
    (?-i:No devices were found)|^no cuda devices?[.!]?$
    failed to initialize nvml. \w
    no visible gpu
    cuda driver initialization failed, you might not have a cuda gpu
    no (?:nvidia|cuda) (?:gpus?|devices?) (?:is |are |was |were )?(?:found|detected|available)
    no gpus? (?:were |was )?found,? but.*requested|(?:cuda|gpu)(?: device)?s? (?:was |is )?requested,? but no (?:devices?|gpus?)\b|any of the 0 detected device
    \bcuInit(?:\(0?\))?:? (?:failed|returned|err|unknown)|exception.*\bcuInit:
    cudaGetDeviceCount\S* (?:== cudaSuccess\W* )?(?:failed|returned|error)
    failed to initialize cuda. (?:unknown|initiali)
    no (?:opencl|compute|compatible|usable|suitable|visible|available) (?:cuda |gpu )?(?:devices?|gpus?) (?:were |was |is |are )?(?:found|available|detected)
    there (?:is|are) no (?:available )?(?:cuda|gpu) devices?|no (?:available )?device(?:s|\(s\))? (?:supporting|that supports?) cuda
    (?:cannot|could not|couldn.t|can.t|unable to|failed to) (?:find|detect) {fitting}(?:cuda.(?:capable|enabled) )?(?:gpus?|cuda devices?)\b
    (?:requested|request for) \d+ gpus?,? but (?:only )?(?:0|none|no)
    no gpus found but dynet|failed to create cuda context, no more unused gpus
    cuda driver initialization failed
    error. nvml. unknown error|NVMLError_Unknown
    initiali[sz]ing (?:the )?cuda driver failed
    there (?:is|are) no gpus?(?:[.!]|$| (?:available|on|in)\b)
    but no gpu found in runtime|detected 0 cuda capable device
  hedges: |
    {on-the-cpu}
  unless: |
    failed call to cuInit|returned (?:0\b|cuda_?success)|GetDeviceCount\S* returned \d+ (?:device|gpu)|-arch=native.*default arch
    gpu\.(?:json|ya?ml|cfg|txt|py)\b|gpu config|no gpus? in use
    gpu (?:arch|name|memory|info|id|kernel|binary|librar|\d)
  fixes:
    'gpu-layers option will be ignored': >-
      llama.cpp has no CUDA backend, or could not load its libraries. Take the CUDA build (-DGGML_CUDA=ON), put
      the folder of libcudart and libcublas on LD_LIBRARY_PATH (PATH on Windows), and check nvidia-smi.
    'blocked by the operating system': 'Update Windows (21H2 or newer), WSL (wsl --update) and the Windows NVIDIA driver, then run: wsl --shutdown.'
    'initialize cuda. unknown error|\b999\b': &reload >-
      Reload the driver's memory module (sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm) or
      reboot; this often follows a suspend or a driver update. Check that nvidia-modprobe is installed.
    'no cuda gpus are available': >-
      Check CUDA_VISIBLE_DEVICES, also in the code: it must name a GPU that exists, counting from 0.
      Then check that nvidia-smi works there, and that the job has a GPU (docker --gpus all, sbatch
      --gres=gpu:1, a GPU runtime in a notebook).
    'nvml. unknown error': >-
      The container has lost its GPU devices, as when systemd reloads. Restart it. To prevent that,
      set no-cgroups = false for the NVIDIA runtime, and use CDI or Docker's cgroupfs driver.

- id: no-gpu-symptom
  cause: no-gpu-visible
  rank: 46
  cleared_by: [finite-loss, progress]
  match: |
    attempting to deserialize object on (?:a )?cuda device
    (?:error|exception)\b.*(?:cuda|gpu)s? (?:device )?(?:is |are )?(?:not availab|unavailable|not found|not detected)
    (?:error|exception)\b.*\bno (?:supported |usable |available |nvidia )?(?:cuda|gpu)s? (?:devices? |backend |gpus? )?(?:is |are |was |were )?(?:found|available|detected)
    (?:error|exception)\b.*(?:cuda\.is_available\(\) (?:should be true but )?(?:is|returned|returns|=+) false|torch is not able to use gpu)
    but your machine only has. \[\]
    only supported with gpus, no gpus found
    cuda unavailable, invalid device
    invalid cuda .*device.*requested
    gpuaccelerator can not run on your system|cudaaccelerator.? can not run on your system
    0 active drivers \(\[\]\)
    cuda unknown error - this may be due to an incorrectly set up environment
    unable to initialize backend .cuda.. (?:failed_precondition|internal). no
    all cuda-capable devices are busy or unavailable|no more unused gpus
    cuda-capable device\(s\) is/are busy or unavailable
    error at driver init|wasn.t able to create a context on any of the
    {raised}.*(?:clGetPlatformIDs|CL_PLATFORM_NOT_FOUND|CL_DEVICE_NOT_FOUND|CUDA\.functional\(|no registered platform called .cuda)
    unable to get the number of gpus|this \w+ (?:needs|requires) an? (?:nvidia |cuda.\w+ |cuda )+gpu \(
    (?:error|exception)\b.*no gpu resources
    (?:error|exception)\b.*(?:requires|needs) (?:a )?(?:cuda|gpu)(?:\.|$)
    (?:error|exception)\b.*(?:cuda|gpu) is required
    (?:error|exception)\b.*(?:unknown backend:? .?gpu|no platforms that are instances of gpu|no gpu found)
    (?:error|exception)\b.*failed to infer device type
    cannot assign a device for operation.*available devices are \[[^G]*\]
    gpus? requested but only 0|no gpus found
    unexpected error from cudaGetDeviceCount
    call to cuInit results in
    (?:error|exception|fatal)\b.*(?:cuda|gpu) (?:device|driver|backend|runtime)s? (?:was |is |are )?not (?:found|available|detected|present)
    (?:error|exception)\b.*(?:needs|requires|must have) (?:an? |at least one )?(?:nvidia |cuda )?gpu\b
    (?:error|exception)\b.*cuda (?:initialization|init) (?:failed|failure|error)
    (?:error|exception|fatal)\b.*\bno (?:\w+\x20)?(?:gpus?|cuda devices?)(?:[.,!]|$)
    {raised}.*\bno (?:cuda |nvidia )?(?:gpu|cuda|accelerator)s?(?:/\w+| or \w+)? (?:\w+\x20){0,2}(?:found|available|detected|present|visible)
    {raised}.*(?:only|but|found|has|have|detected|count is) (?:0|zero) (?:\w+\x20)?(?:gpus?|cuda devices?)
    {raised}.*(?:gpu|device) count (?:is:?|=+) 0|{raised}.*number of gpus? (?:is|=+) 0
    {raised}.*(?:cuda|gpu)\b.*but.*(?:is not available|isn.t available|none (?:is |are |was |were )?(?:available|found))
    {raised}.*(?:requires|needs) (?:a )?cuda.(?:enabled|capable|compatible)
    {raised}.*cannot access accelerator device when none is available
    torch is not able to use gpu|{raised}.*only works on nvidia gpus
    backend .cuda. (?:failed to initialize|is not in the list of known backends)
    (?:/device:|/)gpu:0.*(?:unknown device|no devices matching that specification)
    cuda runtime error \((?:30|999)\).*THCGeneral
    not enough gpu hardware devices|must have at least one device
    {raised}.*(?:\bneeds?|can only be used on|only (?:runs|works) on) (?:an? )?(?:nvidia |cuda )?(?:gpu\b|cuda devices)
    {raised}.*gpus? requested but none
    {raised}.*(?:cpu (?:training|mode) is not (?:allowed|supported)|cuda environment is not correctly set up)
    {raised}.*device 0 is not recognized, available devices are
    tensor_gpu-inl\.h:35.*cuda. unknown error
  hedges: |
    {on-the-cpu}
  unless: |
    gpu with|--gpus? is required
    (?:Type|Attribute|Name|Key|Index|ModuleNotFound)Error
    device_count\(\)(?: is|:) [1-9]|cmake error
  fixes:
    'attempting to deserialize': >-
      To load it without a GPU, pass map_location="cpu" to torch.load. If there should be a GPU,
      `knowngood doctor` says why torch sees none.
    'cuda unknown error|error \((?:30|999)\)': *reload
    'torch is not able to use gpu': >-
      Update the NVIDIA driver, then delete the venv folder so that a CUDA build of torch is installed.
      With no NVIDIA GPU, install torch's build for yours (ROCm, DirectML), or pass
      --skip-torch-cuda-test to use the CPU.
    'backend .cuda|unknown backend|instances of gpu': >-
      Install JAX's CUDA build: pip install -U "jax[cuda12]". If it is there, unset LD_LIBRARY_PATH, and
      check with nvidia-smi that the job has a GPU.
    'is.available|gpus? (?:found|requested)|your machine only has|accelerator|cuda (?:is )?(?:not |un)available': >-
      torch sees no GPU. Most often it is a CPU build, or one for a CUDA newer than the driver:
      reinstall the build that `knowngood doctor` prints. Otherwise check nvidia-smi and that the job has
      a GPU (docker --gpus all); with none, make the program use the CPU.
    'busy or unavailable': >-
      Another process holds the GPU, or it is in exclusive mode. End that process (nvidia-smi lists
      it), or run: sudo nvidia-smi -c DEFAULT.

# What people paste when they have asked the framework themselves.
- id: framework-sees-no-gpu
  cause: no-gpu-visible
  rank: 13
  weight: guess
  likeliest: true
  quoted: true
  cleared_by: [gpu-in-use]
  cases:
    'torch\.cuda\.is_available\(\)\)?\W* (?:returns? |is )?(?-i:False)\W*$': >-
      torch sees no GPU. Most often it is a CPU build, or one for a CUDA newer than the driver:
      reinstall the build that `knowngood doctor` prints. Otherwise check nvidia-smi.
    '^num gpus available. 0$|list_physical_devices\(.gpu.\)\)? \[\]': >-
      TensorFlow sees no GPU. Run: pip install "tensorflow[and-cuda]", and check nvidia-smi. On Windows,
      use WSL, or TensorFlow 2.10 with CUDA 11.2 and cuDNN 8.1.
  unless: |
    \b(?:if|assert)\b|\x20=\x20torch

- id: asserted-a-gpu
  cause: no-gpu-visible
  rank: 33
  weight: hint
  quoted: true
  confirmed_by: [assertion-failed]
  match: |
    ^(?:-+> \d+ )?assert \(?(?:torch\.cuda\.is_available\(\)|torch\.cuda\.device_count\(\) > 0)\)?(?:,|$)

- id: extension-found-no-gpu
  cause: no-gpu-visible
  rank: 33
  weight: hint
  confirmed_by: [index-error]
  match: |
    line \d+, in _get_cuda_arch_flags
  fix: >-
    PyTorch looked for a GPU to choose the architectures, and a build has none. Name them, for
    instance with TORCH_CUDA_ARCH_LIST="8.0;8.6".

- id: no-nvidia-smi
  cause: no-gpu-visible
  rank: 15
  weight: guess
  match: |
    nvidia-smi.?:? (?:command not found|not found|no such file|executable file not found|is not recognized)
    (?:no such file or directory|command not found):? .?nvidia-smi

- id: marian-found-no-gpu
  cause: no-gpu-visible
  rank: 35
  match: |
    curand error 203
    marian::CurandRandomGenerator:: CurandRandomGenerator
  fix: >-
    This is Marian's first CUDA call failing: there is no GPU, or the driver is too old for the
    build. Check nvidia-smi where Marian runs, or train on the CPU with --cpu-threads.

- id: tensorflow-found-no-gpu
  cause: no-gpu-visible
  rank: 55
  weight: warning
  confirmed_by: [tensorflow-needed-gpu]
  not_with: [cpu-machine, gpu-in-use, tensorflow-has-gpu]
  match: |
    cuInit.*(?:CUDA_ERROR_NO_DEVICE|CUDA_ERROR_UNKNOWN|UNKNOWN ERROR \((?:303|-1|100)\))
    kernel driver does not appear to be running on this host
    failed to find libcuda\.so on this system|couldn.t open cuda library (?:libcuda\.so|nvcuda\.dll)
  fixes:
    'CUDA_ERROR_UNKNOWN': *reload
  note: TensorFlow found no GPU and used the CPU. That is harmless unless you meant to use one.
