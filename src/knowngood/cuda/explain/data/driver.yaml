# The driver and the GPU: too old, at odds with itself, or broken.

- id: driver-mismatch
  cause: driver-library-mismatch
  rank: 96
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  codes: [803]
  match: |
    driver [/-]? library version mismatch
    unsupported display driver
    SYSTEM_DRIVER_MISMATCH|SystemDriverMismatch|LibRmVersionMismatch|LIB_RM_VERSION_MISMATCH
    kernel version [\d.]+ does not match dso version
    NVRM: api mismatch
    nvidia.*kernel module.*version.*(?:does not match|mismatch)
    (?:nvml|nvidia|cuda).*(?:kernel|driver).*(?:and|/) (?:user.?(?:space|mode)|client|library).*(?:mismatch|do not match|differ\b)
    this (?:nvidia driver component|kernel module) has (?:the )?version
    rm has detected an nvml/rm version mismatch
    cuda.*(?:compat|compatibility).*(?:not supported on (?:this |the )?device|non supported hw)
    nvml version mismatch
    mismatch in versions between nvidia-smi and nvml
    version mismatch. nvidia\.ko|gsp firmware image version mismatch

- id: forward-compatibility
  cause: driver-library-mismatch
  rank: 97
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  codes: [804]
  match: |
    forward compatibility was attempted|attempted on non.supported hw
    COMPAT_NOT_SUPPORTED_ON_DEVICE|CompatNotSupportedOnDevice
  fix: >-
    A libcuda newer than the kernel module was loaded, which only data-centre GPUs allow. In a container,
    update the host's driver to the image's CUDA, or take an image for an older CUDA, or remove
    cuda-compat. If the driver was just updated, reboot.

- id: driver-symbol-missing
  cause: driver-library-mismatch
  rank: 93
  lasting: true
  cases:
    '(?:GetDeviceCount|cuInit).*(?:named symbol not found|CUDA_ERROR_NOT_FOUND|{code}500{whole})|error 500. named symbol not found': >-
      The container was given only part of the driver, as under WSL from driver 555. Update Docker
      Desktop (4.31 or newer) or the NVIDIA Container Toolkit (1.14.4 or newer).

- id: nvml-did-not-start
  cause: driver-library-mismatch
  rank: 36
  match: |
    NVML_SUCCESS ==.*nvmlInit\w*\(\) INTERNAL ASSERT FAILED

- id: fabric-manager
  cause: fabric-manager-missing
  rank: 95
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  codes: [802]
  match: |
    system not yet initialized
    CUDA_ERROR_SYSTEM_NOT_READY|cudaErrorSystemNotReady
    fabric manager nvidia gpu driver interface version.*(?:don.t|not) match
    (?:failed to start|job for) (?:nvidia.)?fabric.?manager
    configuration error in the fabric manager
    fabric.?manager.*(?:is not running|not started|is not installed|version mismatch|failed with (?:result|error))
  fixes:
    'configuration error in the fabric manager': >-
      NVLink SHARP does not start. Set NCCL_NVLS_ENABLE=0. To mend it, reset the GPUs and restart the
      fabric manager, or reboot.

- id: driver-too-old
  cause: driver-too-old
  rank: 88
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  codes: [36]
  match: |
    unsatisfied condition. (?:cuda|driver) ?>=
    requirement error. unsatisfied condition. (?:brand|driver)
    not supported in the installed cuda driver
    likely using older driver|CallRequiresNewerDriver|CALL_REQUIRES_NEWER_DRIVER
    was built for nvidia driver release [\d.]+ or later
    libcuda\.so[.\d]*. undefined symbol. cu
    undefined symbol. (?-i:cu(?:Get|Launch|Device|Mem|Tensor|Module|Library|Func|Ctx|Stream)\w+)
    minimum required nvidia driver.*is \d+|nvidia (?:gpu )?driver version is not supported\. required
    installed (?:nvidia |cuda )?driver.*(?:does not support|is not compatible with|is incompatible with) (?:this |the )?(?:version of )?cuda
    please (?:update|upgrade) (?:your |the )?(?:nvidia |gpu |cuda |graphics )+drivers? to
    cuda driver v?[\d.]+ is (?:not compatible|incompatible) with
    nvidia-container-cli. requirement error|please update your driver to a newer version
    (?:requires|only supports) (?:an )?nvidia drivers? for cuda [\d.]+
    driver does not support the required nvenc
    (?:undefined symbol.|can.t find) (?-i:nvml(?:Device|System)\w+)
    unsupported cuda version. driver [\d.]+ < image
    (?:nvidia|cuda|gpu|graphics) driver (?:on your system )?(?:version:? )?(?:\(?v?[\d.]+\)? )?(?:was found,? but it )?(?:is )?(?:too old|outdated|out of date)
    {raised}.*\bdriver (?:version )?(?:[\d.]+ )?is too old
    (?:requires?|needs?) (?:an? )?(?:(?:nvidia |cuda )driver (?:version |release )?(?:>=? ?\d|[\d.]+ {or-newer})|newer (?:nvidia |cuda )?driver)
    cuda.*(?:requires|needs) (?:a )?driver (?:version )?(?:>=? |of at least )?r?\d{3}\b
    (?:(?:nvidia|cuda) driver|driver version).*(?:lower|less|older|below|smaller) than (?:the )?(?:cuda )?(?:runtime|toolkit|required|minimum)
    (?:cuda|runtime|toolkit) (?:version|\d).*(?:newer|higher|greater) than (?:the |your )?(?:installed )?(?:cuda |nvidia )?driver
    \bdriver\b.*(?:does not|doesn.t) support (?:the required )?cuda (?:version |runtime )?\d
    driver (?:only supports|supports only) cuda|driver supports (?:up to )?cuda [\d.]+,? but|{raised}.*driver supports up to cuda
    (?:failed to get driver entry point|entry point) .?(?-i:cu[A-Z][a-z]\w+)
    OPTIX_ERROR_UNSUPPORTED_ABI_VERSION|NVMLError_FunctionNotFound|nothing provides __cuda >
    driver (?:version )?r?\d{3}[\d.]* {or-newer} is (?:required|needed)|driver v?[\d.]+ < (?:cuda |runtime|toolkit)
    {cannot-load} cu\w+ from nvcuda|(?-i:\bcu[A-Z]\w+) is missing from (?:the )?cuda (?:shared|driver) library
  unless: |
    older than the (?:ptxas|ptx compiler)|forward compatibility mode enabled|compatibility mode enabled
    \bptx\b|/(?:julia|python[\d.]*): undefined
  hedges: |
    {statement}|minor version compatibility

- id: insufficient-driver
  cause: driver-too-old
  rank: 82
  lasting: true
  confirmed_by: [gpu-error, no-gpu, no-gpu-symptom, nccl-failed]
  not_with: [no-driver]
  codes: [35]
  match: |
    driver (?:version )?is (?:insufficient|not sufficient)|insufficient for (?:the )?cuda runtime
    InsufficientDriver|INSUFFICIENT_DRIVER
    insufficient (?:cuda )?driver
  unless: |
    curl|download
  fix: >-
    Update the NVIDIA driver, or use a build for a CUDA version that the driver supports. Error 35
    also appears with no driver at all, as in a container started without --gpus: check nvidia-smi.

- id: gpu-lost
  cause: gpu-lost
  rank: 47
  weight: certain
  match: |
    gpu has fallen off the bus|NVRM. fallen off the bus
    (?-i:GPU is lost)|GPU_IS_LOST|GpuIsLost
    uncorrectable (?:ecc|nvlink) error|ECC_UNCORRECTABLE|cudaErrorECCUncorrectable
    NVRM: Xid \(.*\): (?:48|62|64|74|79|95|119|120|14[4-9]|150),|caused by previous xid 14[4-9]\b
    gpu requires reset|NVRM.*(?:gpu marked for reset|changed from.*to 0x1 \(gpu reset required)
    unable to determine the device handle for gpu.*unknown error
    over nvlink or a hardware error|cudaErrorContained

- id: driver-newer-than-warp
  cause: library-version-mismatch
  rank: 89
  cases:
    'warp cuda error.*cuDeviceGetUuid': >-
      This Warp is too old for driver 580. Run: pip install -U warp-lang. If a program bundles it, as Isaac Sim
      does, upgrade that, or go back to driver 570.

- id: driver-cannot-read-code
  cause: driver-too-old
  rank: 67
  cases:
    'cuda error. device kernel image is invalid\s{lines-on}.*current device. \d+, in function': >-
      This llama.cpp holds compressed GPU code, which the driver is too old to read. Update the driver, or build
      it with the driver's CUDA version.
    'triton error.*device kernel image is invalid': >-
      Triton's ptxas is newer than the driver. Update the driver, install an older Triton or the torch build for
      an older CUDA, or set TRITON_PTXAS_PATH to the ptxas of a toolkit that the driver knows.
