# The ways to run out of memory.

- id: dynet-pool
  cause: dynet-memory-pool
  rank: 75
  weight: certain
  match: |
    dynet does not support both dynamic increasing of memory pool
    dynamic increasing of memory pool size
    is out of memory, try increasing with --dynet.mem
    pre-allocate enough memory using the --dynet.mem
    ran out of memory when (?:executing|allocating|attempting).*(?:node|pool|--dynet)
    (?:dynet|forward|backward|parameter|scratch) memory.*is out of memory
    dynet.*memory pool.*(?:exhausted|full|exceeded)
    aux_mem_pool allocate memory failed

- id: gpu-memory
  cause: gpu-out-of-memory
  rank: 53
  cleared_by: [retried]
  match: |
    (?:cuda|gpu|hip|cudnn|cublas)[\s:]+out[\s-]*of[\s-]*memory|CUDA_ERROR_OUT_OF_MEMORY
    (?:cuda|gpu|\bcu[A-Z]\w+).*(?:error|fail\w*|exception).*\bout of memory
    (?-i:cudaErrorMemoryAllocation)|ErrorOutOfDeviceMemory|CL_MEM_OBJECT_ALLOCATION_FAILURE
    out of memory error on gpu
    out of memory allocating [\d,]+ bytes \(allocated so far
    OOM when allocating tensor
    resource.exhausted.*(?:out of memory|failed to allocate)
    cudaMalloc\w*(?:\(\))? returned 2\b
    (?:failed|unable) to allocate (?:cuda\d*|gpu|device) (?:buffer|memory)
    no available memory for the cache blocks|not enough memory for kv cache|{raised}.*kv cache is needed|available kv cache memory. -\d
    free memory on device.*is less than desired gpu memory utilization
    bfc_?arena.*failed to allocate memory for requested buffer
    std::bad_alloc. (?:out_of_memory|cuda|rmm)
    dst tensor is not initialized
    allocator \(gpu\w*\) ran out of memory trying to allocate.*(?:rounded to|current allocation summary)
    allocation on device \d* would exceed allowed memory
    (?:cuda|gpu) (?:ran|is|runs) out of memory
    cannot allocate [\d.]+\w+ memory on gpu
    unable to allocate (?:backend|rocm\d|vulkan\d) buffer
    EnforceNotMet.*out of memory|ResourceExhaustedError.*(?:memory|alloc)
    (?:pooled|gpu)_\w*storage\w*\.h.*memory allocation failed
    (?:failed|unable) to allocate.*(?:on|in|from) (?:the )?(?:gpu|device|vram)\b
    thrust::system::detail::bad_alloc
    cuMemAlloc\w* (?:failed|returned (?:[^0\s]))|(?-i:Allocation on device)\s*$
    out of memory.*(?:\.cu\b|THC|cuda)|\.cuh?[:(]\d+\W+out of memory
    ran out of memory in memory space hbm
    exceeds? (?:the )?(?:available|free|total) (?:gpu|device) memory
    cuda runtime \(out of memory\)
    (?:mps backend|xpu) out of memory|(?:CUDA|GPU) OOM(?:[^\w\x20]|$|\x20(?:error|at|on|in|during|while|when|detected|occurred)\b)|OutOfMemoryError.*(?:gpu|cuda|device|to allocate \d+ bytes)
    error allocating \d+ bytes of device memory|\b(?:gpu|cuda) ?\d*: (?:insufficient|not enough) memory
    make sure you have enough gpu ram|not enough memory.*mem.fraction.static
    failed to allocate a memory region of \d+ bytes|rmm.*maximum pool size exceeded
    NVML_SUCCESS == r INTERNAL ASSERT FAILED at .*CUDACachingAllocator
    no executable batch size found|CNMEM_STATUS_OUT_OF_MEMORY
    allocate too much memory for the gpu memory pool|we need an .offload_dir.? to dispatch this model
    cuda initialization failure with error:? 2\b|GPUassert. out of memory
    error code 2. OutOfMemory|requires more (?:gpu|device|video) memory
    not enough memory, use lower resolution
    {cuda-error}2{whole}
    (?:out of|not enough|[iu]nsufficient) (?:free |available |gpu )?(?:(?:gpu|device|cuda|video|graphics) (?:memory|ram)|vram)
    (?:(?:gpu|device|cuda|video) memory|vram) (?:is |was )?(?:not enough|insufficient|exhausted|full[.!]?$)|显存不足
    (?:failed|unable) to (?:allocate|reserve) [\d.]+ \w+ of (?:gpu|device|video) memory|out of memory on (?:the )?(?:device|gpu)
    larger than the (?:maximum number of tokens that can be stored in kv cache|available kv cache memory)
    available memory of \d+ is smaller than requested bytes|memory allocation error on worker
    ErrorOutOfMemory|OUT_OF_DEVICE_MEMORY|cuda\.(?:memory\.)?OutOfMemoryError|torch\.OutOfMemoryError
    cuda\w*allocator out of memory|out of memory.*\(error.code 2\)
  unless: |
    by allocator (?:cpu|mklcpu)|cudaHostAlloc|cudaMallocHost|pinned
    failed to allocate [\d.]+\w+ \(\d+ ?\w*\) from device
    this is not a failure|memory\?
    hostalloc|alloc(?:ate)? \d+ bytes on host
    device memory is insufficient to use tactic
    expected.*to be raised
    \bno error|cannot import name|has no attribute
  hedges: |
    retrying|skipping|attempting to recover|trying (?:again|a smaller|with)
    (?:if|when) (?:you|it|there|the).*(?:out.of.(?:\w+\x20)?memory|oom|vram)|to (?:avoid|prevent) (?:\w+\x20)?(?:cuda|gpu|oom|out)
    (?:may|might|can|could) (?:cause|lead|result|run).*(?:out.of.memory|oom)|in case of|gpus with (?:not enough|insufficient)
  fixes:
    'less than desired gpu memory': >-
      Lower --gpu-memory-utilization to what is free, or end the other process that nvidia-smi lists.
    'cache blocks|kv cache|gpu memory utilization': >-
      Lower --max-model-len or --max-num-seqs, or raise --gpu-memory-utilization; check with nvidia-smi that no other
      process holds the GPU's memory.
    'RESOURCE_EXHAUSTED': >-
      Lower the batch size or the input size, and end other processes on the GPU. For JAX, also adjust its
      share with XLA_PYTHON_CLIENT_MEM_FRACTION, or set XLA_PYTHON_CLIENT_PREALLOCATE=false.
    'bfc_?arena': 'Run fewer sessions or threads at once, or smaller inputs; or limit each with gpu_mem_limit. Check with nvidia-smi that no other process holds the GPU.'
    'cuda\d* buffer|ggml|llama': 'Put fewer layers on the GPU (-ngl, num_gpu), shorten the context, or take a smaller quantisation.'

# An allocation is often a program's first CUDA call, and so reports whatever else is wrong.
- id: gpu-allocation-failed
  cause: gpu-out-of-memory
  rank: 53
  cleared_by: [retried]
  not_with: [ptx-too-new, ptx-did-not-compile, no-kernel-image, insufficient-driver, driver-mismatch, no-gpu]
  match: |
    cudaMalloc\w*(?:\(\))? (?:failed|error)
    cuda failure in cudaMalloc|cuda is unable to allocate enough gpu memory
    (?:gpu|device|cuda) memory allocation (?:of (?:size )?\d+ (?:bytes )?)?fail
  unless: |
    cudaMallocHost|pinned|\bno error|failed. (?:unknown|invalid|an illegal|unspecified)
  hedges: |
    retrying|skipping|trying (?:again|a smaller|with)

- id: gpu-memory-symptom
  cause: gpu-out-of-memory
  rank: 38
  cleared_by: [finite-loss, retried]
  results_from: [kernel-assertion]
  match: |
    CU(?:BLAS|DNN|SPARSE|SOLVER|FFT|RAND)_(?:STATUS_)?ALLOC(?:ATION)?_FAILED
    ResourceExhaustedError. graph execution error
    failed to allocate compute (?:pp )?buffers
    cuda_dnn\.cc.*memory usage. \d{1,8} bytes free

- id: gpu-allocation-refused
  cause: gpu-out-of-memory
  rank: 23
  weight: guess
  cleared_by: [tensorflow-has-gpu]
  match: |
    failed to allocate [\d.]+\w+ \([1-9]\d* \w*\) from device

- id: gpu-allocator-retry
  cause: gpu-out-of-memory
  rank: 37
  weight: hint
  confirmed_by: [tensorflow-needed-gpu]
  cleared_by: [finite-loss, progress]
  match: |
    allocator \(gpu\w*\) ran out of memory
    failed to allocate [\d.]+\w+ \([1-9]\d* \w*\) from device
    memory allocation failed with OOM on device
  note: The GPU allocator failed once and tried again. Alone, that only costs speed.

- id: shared-memory
  cause: shared-memory-too-small
  rank: 65
  weight: certain
  match: |
    insufficient shared memory|mm_iface failed to allocate receive fifo
    workers are out of shared memory
    dataloader (?:worker|process).*killed by signal. bus error
    unable to (?:write to|resize) file <(?:/torch_|filename not specified)
    unable to allocate shared memory
    error while (?:creating|attaching to) shared memory segment
    (?:posix_fallocate|shm\w*) failed.*no space left
    failed to extend /dev/shm
    /dev/shm.*no space left|no space left.*/dev/shm
    not enough (?:free )?space in /dev/shm
    unable to (?:open shared memory object|mmap \d+ bytes from file <.torch_).*(?:no space|cannot allocate)
    shared memory allocation failed
    (?:shared memory|/dev/shm).*(?:too small|is full|insufficient|exhausted|has only \d+ \w+ free)
    not enough (?:space in )?shared memory
    unexpected bus error encountered in (?:dataloader )?worker
    (?:could not|failed to|unable to|cannot) (?:resize|increase|grow|extend|reserve) (?:the )?shared memory|failed to map shared memory.*(?:cannot allocate|no space)
    {raised}.*(?:exceeds /dev/shm size|/dev/shm (?:has |is )only|(?:increas\w+|use|pass\w*|set\w*) .?-*shm.size)
    (?:shared memory|\bshm).*no space left on device
    memory map failed when create shared memory
  unless: |
    no such file or directory \(2\)
    shmem allocation limit|(?:may|might) be (?:insufficient|too small)
    per block|shared memory (?:available )?on the (?:gpu|device)|kernel|triton\.|out of resource|hardware limit|broadcast block|object store

- id: no-space-for-workers
  cause: shared-memory-too-small
  rank: 62
  weight: hint
  quoted: true
  confirmed_by: [disk-full]
  match: |
    _share_(?:fd|filename)_|_new_shared|_new_using_fd|_multiprocessing\.SemLock|shm_open

- id: host-memory
  cause: host-out-of-memory
  rank: 52
  weight: fatal
  cleared_by: [retried]
  match: |
    \b(?-i:_?(?:Array)?MemoryError)\b
    DefaultCPUAllocator. (?:can.t allocate|not enough) memory
    cannot allocate memory
    std::bad_alloc
    unable to allocate [\d.]+ [KMGTP]iB for an array
    (?:cc1plus|cc1|cicc|ld|fatal error|llvm error). out of memory
    virtual memory exhausted
    (?:cpu memory|host) allocation (?:of size \d+ )?failed
    OOM when allocating tensor.*by allocator (?:cpu|mklcpu)
    System\.OutOfMemoryException|java\.lang\.OutOfMemoryError
    paging file is too small
    (?:cudaHostAlloc|cudaMallocHost).*(?:out of memory|failed)
    memory allocation of \d+ bytes failed
    requires more system memory
    ggml_backend_cpu_buffer_type_alloc_buffer. failed to allocate
    (?:failed|unable) to allocate cpu buffer
    compiler is out of heap space
    (?:(?:failed|unable) to|can.?no?t|can.t) allocate (?:enough )?\[?(?:cpu|host|system)\]? memory|posix_memalign.*\b12 vs
    can.t allocate memory|not enough (?:cpu |host |system )?memory(?:\.|:|$| to| for)
    out of (?:host|system|cpu) memory|ErrorOutOfHostMemory
    (?:malloc|realloc|mmap) of size \d+ failed|you tried to allocate \d+\w* ?(?:bytes|GB)
    cannot allocate vector of size|bad allocation|os error 12\b|\bENOMEM\b
    unable to allocate array with shape|RayOutOfMemoryError|ray\.exceptions\.OutOfMemoryError
    insufficient memory\) failed to allocate \d+ bytes|openblas.*memory allocation.*failed
    heap out of memory|cuda.*failed to alloc \d+ bytes on host
    (?:system|host|cpu) (?:memory|ram) (?:is )?(?:exhausted|full\b)|(?:not enough|out of|insufficient) (?:system )?ram\b
    \bx?malloc(?:\(\))?:? (?:failed|cannot allocate)|ptxas fatal . memory allocation failure
    \[errno 12\]|(?:winerror|os error|error code) 1455\b|OutOfMemoryError\(\)|use an instance type with more memory
  hedges: |
    (?:if|when) you|to (?:avoid|prevent)|retrying|to cache (?:the )?(?:images|data)
  unless: |
    static tls|{programming-error}|MemoryError\.py
    bad_alloc. (?:out_of_memory|cuda|rmm)
    ibv_
    cudaErrorMemoryAllocation
    on gpu|[/\\]dev[/\\]shm|\bnccl\b
    \bvram\b|device memory|shared memory
    \bm(?:un)?lock\b|cuda.?malloc
  fixes:
    'what\(\). std::bad_alloc|instance of .std::bad_alloc': >-
      Main memory ran out: raise the limit, or hold less in it. If it strikes at import, with memory to spare,
      an extension was built for another torch, most often torchcodec: install the release for yours.
    'paging file|\b1455\b': 'Enlarge the Windows page file, or use fewer data-loader workers.'

- id: memory-of-no-named-kind
  cause: host-out-of-memory
  rank: 26
  cleared_by: [retried, finite-loss, progress]
  not_with: [gpu-error]
  match: |
    (?:error|exception|fatal|what\(\))\b.*\b(?:out.of.memory|memory allocation (?:fail|error)|(?:failed|unable) to allocate (?:\w+\x20){0,3}memory|insufficient memory)
  unless: |
    {gpu-word}|device|retry|skipping|reducing

- id: killed-for-memory
  cause: host-out-of-memory
  rank: 59
  weight: certain
  match: |
    detected \d+ oom.kill event
    (?-i:OOMKilled)|oom.killed\b|killed.by.(?:systemd-)?oomd|invoked oom-killer|oom-kill:constraint
    out of memory. kill(?:ed)? process
    exceeded (?:job|step) memory limit|exceeded memory limit.*being killed
    srun. error.*out of memory|state[:=\s]+OUT_OF_MEMORY|TERM_MEMLIMIT
    killed due to (?:the node running low on memory|memory pressure)
    the node was low on resource. memory
    crashed after using all available ram
    worker exceeded \d+% memory budget
    (?:container|job|process|task).*(?:killed|terminated).*(?:exceeding|exceeded|over|due to).*memory (?:limit|usage)
    running beyond physical memory limits|job killed. \w*mem.*exceeded limit
    tried to allocate more memory than is available
    cgroup out-of-memory handler|memory cgroup out of memory|killed by (?:the )?(?:kernel )?oom.killer
    killed\W+memory limit (?:exceeded|reached)
  hedges: |
    potential root causes|for example|\bif\b|\bmight\b
  unless: |
    OOMKilled.?[:=] ?false|slurmstepd. exceeded \w+ memory limit at some point

- id: killed
  cause: host-out-of-memory
  rank: 30
  not_with: [stopped-on-purpose]
  results_from: [step-torn-down]
  match: |
    (?-i:Killed)(?:. 9)?[\t\x20*`]*$
    \d+\s+(?-i:Killed)(?:. 9)?\s+\S
    killed by signal. killed|killed by SIGKILL
    killed signal terminated program
    internal compiler error. killed
    died (?:with|due to|from) .?signals?.(?:SIGKILL|9)
    (?:terminated|killed) (?:with|by) signal (?:SIGKILL|9\b)
    signal 9 \((?:SIGKILL|killed)\)
    signal. killed|ResourceExhausted. process .* did not complete successfully
    error 137\b|received signal 9\b|FAILED. \[code=137\]
    ^(?:killed|已杀死|getötet|processus arrêté|убито)$
    (?-i:zsh: killed)|\]\s+\d+ killed\s
    SIGKILL ?\(-9\)|signal. 9, SIGKILL|\bexited \(137\)
    {exit-code}(?:137|-9){whole}|was sent SIGKILL
  unless: |
    potential root causes|^(?:\w+:?\x20){0,2}(?:jobs|workers|processes|enemies|agents?) killed$
  fix: >-
    Something sent SIGKILL, which is nearly always the kernel's out-of-memory killer (dmesg says).
    Raise the limit (gate.memory, docker --memory, sbatch --mem), or use fewer workers or build jobs.
  fixes:
    'cc1plus|cicc|compiler|error 137|code=137|nvcc': >-
      The compilers ran out of memory. Build with fewer jobs (MAX_JOBS=2, or make -j2), add memory or
      swap, or install a prebuilt wheel.
