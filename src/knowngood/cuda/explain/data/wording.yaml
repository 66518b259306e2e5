# The last resort, for tools whose wording no other rule knows: a line that reports a failure and
# holds all the words of one kind, in any order. These rank below every other rule for their cause,
# and yield to a later bug or to a run that goes on.

- id: words-for-gpu-memory
  cause: gpu-out-of-memory
  rank: 22
  weight: guess
  results_from: [kernel-assertion]
  not_with: [ptx-too-new, no-kernel-image]
  match: |
    out.of.memory|\bOOM\b|(?:(?:not|n.t) (?:have )?enough|insufficient|no more|too little) (?:free |available |gpu )*(?:memory|space)
    memory (?:is )?(?:exhausted|exceeded|overflow|too small)|(?:(?:does not|doesn.t|won.t|cannot) fit in|too (?:large|big) for).*(?:memory|vram)
    exceed\w* (?:the )?(?:gpu|device) memory|(?:requires|needs).*(?:vram|memory),? but only
    (?:failed|unable) to (?:alloc|reserve)|(?:could not|couldn.t|cannot|can.t) (?:be )?alloc|alloc\w* (?:has )?(?:fail|error)|error (?:when |while )?allocating
  hedges: |
    {hedge}
  besides: |
    {failure}
    {gpu-word}|vram|device
  unless: |
    {beside-the-point}|pinned|\bhost\b|shared mem|from device|not a failure|\bno error|memory\?|OOM on device|space left
    ptxas|nvidia\.com/gpu|tactic
    abstract type|constant size|context window
    failed. (?:unknown|invalid|an illegal|unspecified)|expected.*to be raised

- id: words-for-old-driver
  cause: driver-too-old
  rank: 21
  weight: guess
  match: |
    too old|outdated|out.of.date|insufficient|\b(?:newer|older|upgrade|update|minimum|at least)\b|not (?:sufficient|recent|new enough)|too low
    driver (?:version )?(?:[\d.]+ )?is (?:unsupported|not supported|incompatible)|(?:unsupported|incompatible) (?:nvidia |cuda |gpu )?driver
  hedges: |
    {hedge}
  besides: |
    {failure}
    \b(?:nvidia|cuda|gpu|graphics|display) driver\b|driver version
  unless: |
    {beside-the-point}|ptxas|(?:web|chrome|odbc|jdbc|database) driver

- id: words-for-rejected-target
  cause: arch-unsupported-by-toolkit
  rank: 19
  weight: guess
  match: |
    (?:\b(?:sm|compute)_|=cc)\d{2,3}|CUDA_ARCH\w*|(?:compute|device) capabilit
  hedges: |
    {hedge}
  besides: |
    {failure}
    nvcc|nvc\+\+|ptxas|nvrtc|nvvm|tool(?:kit|chain)|cmake|cannot (?:generate|compile|target)
    (?:not|no longer|n.t) (?:a )?(?:support|valid|recogni|known)|unsupported|unknown|invalid|cannot (?:generate|compile|target)
  unless: |
    {beside-the-point}|\x20-(?:gencode|[ID]\S)|\.cuh?\(\d+\). error. invalid

- id: words-for-capability
  cause: no-kernel-image
  rank: 18
  weight: guess
  match: |
    (?:compute|cuda|\d\.\d) capabilit|\bsm_?\d{2,3}\b|gpu arch|{generation} (?:gpus? |cards? )?{or-newer}
    (?:gpu|graphics card|cuda device) (?:\d |\([^()\n]*\) )?is (?:not supported|unsupported|incompatible|too old)
    (?:assertion|runtime).*unsupported (?:gpu|(?:gpu |device )?architecture)(?:$| \(|\.)
  hedges: |
    {hedge}
  besides: |
    {failure}
    requires?\b|required|minimum|at least|{or-newer}|not (?:supported|compatible)|unsupported|incompatible|too (?:old|low|new)
  unless: |
    {beside-the-point}|nvcc|ptxas|nvrtc|cmake|bfloat16|bf16|fp8|fp16|cannot use fa version

- id: words-for-host-compiler
  cause: host-compiler-unsupported
  rank: 17
  weight: guess
  match: |
    \b(?:gcc|g\+\+|clang|msvc|visual studio|host compiler)\W
  hedges: |
    {hedge}
  besides: |
    {failure}
    \b(?:cuda|nvcc)\b
    not (?:supported|compatible)|unsupported|incompatible|too (?:old|new)
  unless: |
    {beside-the-point}|\x20-[A-Za-z]|option|flag

- id: words-for-version-mismatch
  cause: library-version-mismatch
  rank: 16
  weight: guess
  match: |
    mismatch|incompatible|not compatible|(?:does|do) not match|doesn.t match|different version|wrong version
    too (?:old|new)|(?:older|newer|lower) than|(?:must be|requires|needs) at least|versions? (?:below|above|before|after) \d|version must be
    (?:cuda|cudnn)(?: v?[\d.]+)? is not supported (?:by|in) this version|version of (?:cuda|cudnn) is not supported
    expected (?:cuda|cudnn) v?\d|found (?:cuda|cudnn) v?[\d.]+,? (?:but )?(?:need|requir|expect)
    (?:not (?:yet )?support\w*|unsupported) (?:cuda|cudnn) (?:with \w+ |version )?v?\d+\.\d
  hedges: |
    {hedge}
  besides: |
    {failure}
    \b(?:cuda|cudnn|cublas|nccl|nvrtc|nvcc|tensorrt)(?:[^\w/\\]|$)
    version|(?:built|compiled) (?:with|against|for)|(?:cuda|cudnn|nccl|tensorrt) v?\d+\b(?:[^:]|$)
  unless: |
    {beside-the-point}|driver|size mismatch|input size|shape|dtype|capabilit|\bsm_?\d|\bgcc\b|dependency resolver|which is incompatible

- id: words-for-missing-library
  cause: missing-library
  rank: 15
  weight: guess
  cleared_by: [did-without]
  match: |
    \b(?:lib)?(?:cudart|cudnn|cublas|cufft|curand|cusolver|cusparse|nvrtc|nvvm|nvjitlink|cuda (?:runtime|toolkit))
  hedges: |
    {hedge}
  besides: |
    {failure}
    not (?:be )?(?:found|loaded|installed)|\bmissing\b|no such file|(?:library|dll|\.so\b).*not (?:initialized|available)|{cannot-load}
  unless: |
    {beside-the-point}|dlerror|dso_loader|python extension|find image|^--|cuda.setup|nccl info
    state_dict|checkpoint|\blayer\b|\.h5\b|\bkeys?\b|attribute|argument|mandatory value
    algorithm|engine|execution plan|\.(?:py|cc|cpp|cu):\d

- id: words-for-no-gpu
  cause: no-gpu-visible
  rank: 14
  weight: guess
  cleared_by: [gpu-in-use]
  match: |
    (?:cuda|gpu|nvml|nvidia driver).*(?:init(?:iali[sz]ation)? (?:error|fail)|no[tn] (?:available|detected|functional|usable|accessible)|did not initiali)|\bgpus? unavailable|(?:cuda|gpu) (?:device )?(?:is )?not present
    (?:(?:failed|unable) to|cannot|can.t|could not|couldn.t) (?:(?:find/)?init\w*|start|query|enumerate|get|detect|access|construct) {fitting}(?:number of |specified )?(?:cuda|gpus?|nvml|nvidia driver|accelerator)\b
    (?:needs?|requires?) (?:an? |at least one )(?:cuda|nvidia)(?:.\w+)? (?:gpu|device|card)
    (?:number of gpus|(?:gpu|device).count)\b.*\b(?:got|is|=) 0{whole}|(?:found|detected) 0 (?:cuda|gpu)|\(0 devices\)
    (?:cuda|gpu) (?:device )?(?:was )?requested,? but (?:was |is )?no|cuda is not supported on this (?:system|machine)
    (?:cuda|gpu) must be available|please use a gpu|未检测到.?gpu
    (?:error|failed) in \w*get_?device_?count|get_?device_?count\S* failed|in function .get\w*DeviceCount
    {cuda-error}(?:30|999){whole}.*(?:GetDeviceCount|SetDevice|cuInit)|(?:GetDeviceCount|SetDevice|cuInit).*unknown error
    THCGeneral\.c(?:pp)?\b.*unknown error|unknown error at.*THCGeneral
    init\w* of (?:the )?(?:cuda|gpu) failed|cuda initiali[sz]e error
    \bno (?:\w+\x20)?(?:gpus?|cuda devices?|nvidia (?:gpu|card|device)s?) (?:\w+\x20){0,2}(?:found|available|detected|present|visible)
  hedges: |
    {hedge}
  besides: |
    {failure}|^\W*no (?:nvidia |cuda )?gpus? (?:detected|found|available)\W*$
  unless: |
    {beside-the-point}|fork|worker|kernel|\bop\b|extension|memory|cudnn|cublas|nccl|dnn library|graph|stream|generator|profiler
    (?:cuda (?:runtime )?error\W*(?:3\W+)?|\bcu\w+ failed. |\berror=3 : )initialization error
    utili[sz]ation|pointer|temperature|\btensors?\b|\bops\b|gpu (?:name|power|fan|clock|stat|usage|[1-9] is)|\b(?:amd|rocm|intel) gpu

- id: words-for-nan
  cause: nan-loss
  rank: 13
  weight: guess
  match: |
    \bnans?\b|non-finite
  hedges: |
    {hedge}
  besides: |
    error|exception|fatal|abort|stop|terminat
    loss|gradient|\bgrads?\b|training|(?:network|model) outputs?|weights
  unless: |
    {beside-the-point}|(?:input|data\w*|labels?|\b[xy](?:_\w+)?|sample.weights?) contains?\b|convert|nan iterations|(?:stop|abort|terminate) on nan|[_-]nan|nan[_-]|errors?\W+[\d.]
