# The binary's GPU code does not suit the GPU or the driver.

- id: no-kernel-image
  cause: no-kernel-image
  rank: 84
  weight: certain
  codes: [209]
  match: |
    no (?:suitable |compatible )?kernel image|kern[ae]l image is available for execution
    NoKernelImageForDevice|NO_BINARY_FOR_GPU|ErrorNoBinaryForGpu
    no binary for gpu|cuda error \(\S*flash-attention.hopper\S*\). invalid argument
    is for sm\d+(?:-sm\d+)?, but was built for sm
    has no device code compatible with cuda arch
    (?:is|was) (?:not (?:compiled|built) (?:for|with support for)|(?:compiled|built) without support for) (?:(?:this|your|the current) gpu|sm_?\d|compute capability)
    program was not compiled for sm
    mismatched gpu architecture|likely mismatch of architecture|arch conditional mma instruction used without
    CUDNN_STATUS_(?:NOT_SUPPORTED_)?ARCH_MISMATCH|CUBLAS_STATUS_ARCH_MISMATCH
    (?:was|were) compiled for (?:sm_?\d+|compute capability).*(?:but|incompatible).*(?:gpu|device)
    cuModuleLoad\w* failed. no binary|kernel for this graphics card.*not found|requires a feature absent from the (?:gpu|device)
    not (?:compiled|built) for your gpu|compiled (?:only )?for (?:a )?different (?:gpu )?arch
    no (?:cubin|device code|kernel binary) (?:was )?(?:found|available|compatible)
    \bno (?:kernels?|cubins?|sass|ptx|binar\w+|code) (?:or \w+ )?(?:is |are |was )?(?:available |found |compiled |built )?for (?:sm_?|compute.?(?:capability)?) \d
    generated on an incompatible device|target gpu sm \d+ is not supported
    running kernels compiled for compute capability.*(?:not supported|incompatible)
    does not include support for the cuda architecture of
    assertion (?:failed|error).*unsupported sm\b
    not built to work with the selected device|(?:built|compiled) for sm_?\d+\w?,? but (?:the |this |your )?(?:device|gpu)
  fixes:
    'not supported by this tensorrt|unsupported sm\b': &tensorrt >-
      This TensorRT does not know the GPU. Install a newer one (8.5 for RTX 40, 10.8 for RTX 50), or 8.6
      for a GTX 10 card, and build the engine again.
    'flash-attention.hopper': &no-xformers >-
      This xformers has no working kernel for the GPU. Run: pip uninstall xformers, and torch's own
      attention is used. Or upgrade it, or build it from source.
    'engine plan|incompatible device': 'A TensorRT engine runs only on the kind of GPU that built it. Build it again on this one.'
    'ggml': >-
      Rebuild llama.cpp for this GPU (-DGGML_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=native) with a toolkit
      that knows it, or update to a release whose build includes it.
    'paddle': 'Install the newest paddlepaddle-gpu from the index of a CUDA that knows this GPU: cu129 for an RTX 50 card.'
    'onnxruntime': 'Install an onnxruntime-gpu that has code for this GPU: the latest for a new GPU, an older one for an old GPU.'

- id: invalid-device-function
  cause: no-kernel-image
  rank: 66
  codes: [48, 98]
  match: |
    invalid device (?:function|symbol)|rocblas error. cannot read.*TensileLibrary.*for gpu arch
    (?:device )?kernel image is invalid
    CUDA_ERROR_INVALID_(?:IMAGE|SOURCE)|cudaErrorInvalid(?:DeviceFunction|KernelImage)
    (?:cuda|error).*named symbol not found|named symbol not found.*\.cu\b
    InvalidDeviceFunction|ErrorInvalidImage|cudaErrorSymbolNotFound
    cutlass\w*. no kernel found to launch
  unless: |
    GetDeviceCount|cuInit|triton error.*kernel image
  fixes:
    '\bhip|rocblas': >-
      This ROCm build has no code for the GPU. Install one that has; or set HSA_OVERRIDE_GFX_VERSION to a
      near relative that it serves (10.3.0 for RDNA 2, 11.0.0 for RDNA 3).
    'cutlass\w*. no kernel found': 'Most often the model is in bfloat16, and the GPU is older than Ampere. Use float16 or float32.'
    'device kernel image is invalid$': >-
      The driver cannot load this GPU code. Most often it is older than the toolkit that compiled it: update
      it, or install a build for an older CUDA. Otherwise install or compile a build for this GPU.

- id: gpu-not-in-build
  cause: no-kernel-image
  rank: 83
  weight: warning
  confirmed_by: [gpu-error, serving]
  match: |
    with cuda capability sm_\d+ is not compatible with
    is not compatible with the current pytorch installation
    no longer supports this gpu because it is too old
    (?:minimum|maximum) cuda capability supported by this (?:library|version)
    ignoring visible gpu device.*minimum required cuda capability
    found gpu\d.*which (?:is of (?:cuda|compute) capability|requires CUDA_VERSION)|does not include kernels for this gpu
    gpu architecture in your current machine is.*not compatible with
    too old to be supported by the triton gpu compiler
    (?:gpu|device).*(?:compute|cuda) capability.*(?:is )?(?:not supported|too old)
    (?:only supports|requires) (?:nvidia )?{generation} (?:gpus?|architectures?|cards?) {or-newer}
    requires (?:a )?(?:gpu|device)s? with (?:compute )?capability
    requires (?:at least )?(?:cuda )?compute capability (?:of )?(?:at least |>=? )?\d
    compute capability.*(?:(?:lower|less) than|below) (?:the |it is )?(?:minimum|required)
    is not supported by (?:this|the current) (?:pytorch|build|binary|version of)\b.*(?:sm_?\d|capability)
    (?:unsupported|incompatible) (?:gpu|cuda) (?:compute )?capability
    unsupported sm:? (?:0x)?\d
    does not have (?:cuda )?compute capability
    \b(?:cc|sm|compute capability) ?\d+\.\d+\)? is not supported
    detected.*gpu, which is not (?:yet )?supported (?:by|in) this (?:version of the )?container
    (?:compute|cuda) capability [\d.]+\)? {or-newer}.*(?:is required|are supported)
    current pytorch install supports cuda capabilities
    expected is_sm\d+.*to be true|requires (?:gpus with )?sm_?\d+ ?(?:\+|or)
    (?:cuda )?gpu is too old
    not supported for the current gpu\. minimum capability
    {raised}.*(?:could not find|no) compatible .*for compute capability
    no supported gpu\(s\) detected to run this container
  unless: |
    bfloat16|bf16|fp8|mixed_float16|ptxas|nvvm
    \bavailable - requires|^requires device with capability
    (?:\busing|\buse|back to) (?:the )?\w+ (?:kernel|implementation|attention|backend)|cannot use fa version
  hedges: |
    {statement}
  note: The framework warned that it has no code for this GPU, yet the run went on.
  fixes:
    'unsupported sm:? 0x': *tensorrt
    'no operator found|memory_efficient_attention': *no-xformers
    'flash.?attention': >-
      FlashAttention 2 cannot run on this GPU, however it is built. Turn it off
      (attn_implementation="sdpa" or "eager", or uninstall flash-attn), or use an Ampere or newer GPU.
    'triton gpu compiler': >-
      Triton cannot run on this GPU, however it is built. Turn torch.compile off
      (TORCHDYNAMO_DISABLE=1), or use a newer GPU.
    'expected is_sm': >-
      This attention kernel does not suit the GPU. Upgrade torch, or turn the flash kernel off:
      torch.backends.cuda.enable_flash_sdp(False).

# Its generated kernels hold PTX that no later generation accepts.
- id: tensorflow-older-than-gpu
  cause: no-kernel-image
  rank: 65
  weight: hint
  confirmed_by: [kernel-launch-failed]
  match: |
    tensorflow was not built with cuda kernel binaries compatible with compute capability
    tf_gpu_runtime_wrappers.*CUDA_ERROR_INVALID_PTX
    InternalError.*cuLaunchKernel.*CUDA_ERROR_INVALID_HANDLE
  fix: &tensorflow >-
    This TensorFlow has no code for the GPU. Install the newest, or tf-nightly[and-cuda]; or use
    NVIDIA's TensorFlow container, or build it from source for this GPU.

- id: type-needs-newer-gpu
  cause: no-kernel-image
  rank: 63
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    '{raised}.*(?:bfloat16 is only supported on gpus|device does not support bfloat16|doesn.t support bf16/gpu|--tf32 requires ampere)': >-
      bfloat16 and TF32 need an Ampere or newer GPU. Use float16 (--dtype half, --fp16) or float32.
    'requested \w+ compute type, but the target device or backend do not support': >-
      This GPU, or the CPU, cannot compute in that type. Pass compute_type="int8" or "float32".
    'cublas failed with status CUBLAS_STATUS_NOT_SUPPORTED': >-
      This CTranslate2 cannot compute in that type on this GPU, as with int8 on an RTX 50 card. Pass
      compute_type="float16", or upgrade ctranslate2.
    '{raised}.*(?:fp8e4nv.*not supported|_scaled_mm is only supported on)': >-
      FP8 needs an Ada or newer GPU. Use weights and settings without FP8, or fp8_e5m2.

- id: torch-has-newer-fft
  match: |
    torch\S*[\s:=-]+(?:version[\s:]+)?\d[\d.]+\+cu118|cuda used to build pytorch: 11\.8

- id: fft-on-ada
  cause: known-bad
  rank: 24
  not_with: [cuda-12-or-newer, torch-has-newer-fft, kernel-assertion]
  cases:
    'cufft error. CUFFT_INTERNAL_ERROR': >-
      cuFFT before CUDA 11.8 fails so on Ada GPUs, such as RTX 40 cards. Install a build for CUDA
      11.8 or newer, such as: pip install torch==2.0.1 --index-url
      https://download.pytorch.org/whl/cu118 --force-reinstall. On other GPUs, suspect full memory.

- id: ptx-too-new
  cause: ptx-too-new
  rank: 86
  weight: certain
  codes: [222]
  match: |
    comp\w+ with an unsupported tool ?chain|provided ptx was compiled with
    UNSUPPORTED_PTX_VERSION|UnsupportedPtxVersion
    ptx \.version \d+\.\d+.*(?:newer|not supported)
    unsupported ptx (?:isa )?version|ptx version.*(?:is )?not supported by (?:the|your) driver
    ptx.*unsupported tool ?chain
    ptx.*(?:too new for|(?:newer|higher) than) (?:the |this |your )?(?:installed )?driver

- id: ptxas-too-old
  cause: ptx-too-new
  rank: 87
  weight: certain
  match: |
    unsupported \.version \d+\.\d+
  fix: >-
    The ptxas or driver that reads this PTX is older than the compiler that wrote it. Put the newer
    toolkit's ptxas first on PATH; if the driver compiles it, update the driver or use its toolkit.

- id: ptx-did-not-compile
  cause: ptx-too-new
  rank: 64
  confirmed_by: [gpu-error]
  codes: [218]
  match: |
    ptx jit compilation failed
    CUDA_ERROR_INVALID_PTX|ErrorInvalidPtx
    failed to load ptx text as a module
  fixes:
    'tf_gpu_runtime_wrappers': *tensorflow

- id: driver-older-than-ptxas
  cause: ptx-too-new
  rank: 65
  weight: hint
  confirmed_by: [ptx-did-not-compile]
  cleared_by: [finite-loss, progress]
  match: |
    driver.s cuda version is [\d.]+ which is older than the (?:ptxas|ptx compiler)
  note: The driver is older than ptxas, so XLA compiles more slowly. That alone is harmless.
