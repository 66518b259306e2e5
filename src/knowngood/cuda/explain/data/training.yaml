# How a training ends badly.

- id: paddle-parallel-recurrent
  cause: segfault
  rank: 37
  weight: hint
  confirmed_by: [paddle-parallel]
  match: |
    paddle::(?:GruStepLayer|RecurrentLayerGroup|RecurrentGradientMachine)::(?:forward|backward)
  fix: >-
    Paddle's --parallel_nn does not support recurrent networks, and crashes in them. Turn it off,
    and use --trainer_count to spread the data over the GPUs instead.

- id: paddle-gru-step
  cause: segfault
  rank: 36
  match: |
    paddle::GruStepLayer::forward
  fix: >-
    This is where Paddle crashes when --parallel_nn meets a recurrent network. The two do not work
    together: turn --parallel_nn off.

- id: segfault
  cause: segfault
  rank: 32
  weight: certain
  results_from: [kernel-assertion]
  match: |
    segmentation (?:fault|violation)|segfault at [0-9a-f]+
    \bSIGSEGV\b
    (?:signal|caught signal)[\s:]+11\b
    fatal exception. access violation|AccessViolationException|\b0xC0000005\b
    segfault encountered
    \[signal 0xb code|address not mapped|invalid memory reference
    received signal (?:number )?11\b|error 139\b
    (?:died|killed|terminated|exited) (?:with|by|on|due to) signal (?:number )?11\b
    access violation (?:reading|writing|at address)
    \bseg.?fault(?:ed)?\W*(?:\(core dumped\)|$)|EXC_BAD_ACCESS|SEGV on unknown address
    {exit-code}(?:139|-11|-1073741819|3221225477){whole}
    段错误|セグメンテーション違反|세그멘테이션 오류|Ошибка сегментирования|speicherzugriffsfehler|segmentierungsfehler
    erreur de segmentation|violación de segmento|falha de segmenta|errore di segmentazione
  unless: |
    {signal-handler}|built target
    (?:may|might|can|could|to avoid) (?:cause |lead to |result in )?(?:a )?seg
    could be caused by a segmentation fault.*(?:SIGKILL|EXIT\(|worker\.$)
    potential root causes
    test_\w*seg
  fix: >-
    Most often a compiled package was built for another release of the framework, CUDA or GCC. In a new
    environment, install the releases that the project names, and rebuild its extensions.
    If it strikes at import, import the framework first. PYTHONFAULTHANDLER=1, or gdb, shows where; look for
    empty or very long inputs too.

- id: illegal-instruction
  cause: crash
  rank: 12
  match: |
    (?-i:Illegal instruction)|\bSIGILL\b
    compiled to use (?:avx|sse|fma)\w* instructions, but these aren.t available
  unless: |
    cuda|{signal-handler}
  fix: >-
    The binary uses CPU instructions (often AVX) that this machine lacks. Use a build for older
    CPUs, or rebuild without -march=native.

- id: fatal-signal
  cause: crash
  rank: 10
  not_with: [bug, gpu-error, native-error]
  match: |
    (?:aborted|floating point exception) \(core dumped\)
    fatal python error. (?:aborted|floating)
    double free or corruption|(?:free|malloc|munmap_chunk)\(\). (?:invalid|corrupted)
    (?:error.|signal 8 \() floating.point exception|\bSIGFPE\b|{exit-code}.*\b0xC0000409\b
    SIGABRT\)? (?:\(@\w+\) )?received|received (?:signal )?SIGABRT
  unless: |
    {signal-handler}
  fixes:
    'floating.point exception|SIGFPE': >-
      On an H20 this is a fault of cuBLAS before 12.3: install a build for CUDA 12.4 or newer, or
      upgrade nvidia-cublas-cu12. Elsewhere, PYTHONFAULTHANDLER=1 shows where it struck.

- id: bus-error
  cause: shared-memory-too-small
  rank: 11
  match: |
    (?-i:Bus error)|\bSIGBUS\b
  unless: |
    pcie bus error|bus error (?:rate|count)|{signal-handler}
  fix: >-
    A mapped file could not be read or written. In a container that is most often a full /dev/shm
    (docker --shm-size=8g or --ipc=host); otherwise look for a truncated file or a full disk.

- id: nan-loss
  cause: nan-loss
  rank: 28
  weight: certain
  recurs: true
  cleared_by: [finite-loss]
  match: |
    {loss}(?:/\w+|\(\w*\))?["']?(?: is| was| became| becomes| value)?[\t\x20:=(\[]+(?:tensor\(\[?|array\(\[?|\{["']\w+["']: |["'])?{not-finite}
    \b(?:nan|non.finite|infinite) (?:or inf(?:inite)? )?(?:training )?loss
    {loss} (?:is|became|has become|was) (?:not finite|infinite|non.finite|not a (?:finite )?number)
    model diverged with loss
    (?:loss|cost) (?:tensor )?(?:contains|has|had) nan
    \bnans? (?:detected|encountered|found|values?|occurred) (?:in|for) (?:the )?(?:\w+\x20){0,2}(?:loss|cost)
    (?:^|(?:found|finding|got|encountered|detected|error|exception).? (?:a )?)nans? (?:in|for) (?:the )?(?:\w+\x20){0,2}(?:loss|cost)
    \d+/\d+\s+[\d.]+G(?:\s+[\d.]+)*\s+nan\s
    \bnan avg\b
    loss.*(?:contains?|is|became) (?:inf(?:inite)? or nan|nan or inf)
    invalid loss, terminating training
    (?:loss|cost)\w* (?:has |have )?(?:become|becomes|became|(?:went|goes|exploded|diverged) to|turned|gets?|equals?) nan
    (?:loss|cost).*\bis not finite
    (?:loss|logloss|mse|rmse|mae)\w*[:=]\s*[\d.]+ \(nan\)
    ["']loss["']: 0\.0, ["']grad_norm["']: nan
    \bloss(?:es)?(?:\x20\w+|\x20?\([\w\x20]+\)|\[\w+\])\x20?[:=]\x20?{not-finite}
    \bloss\w* (?:\||->|=>|→) {not-finite}|\bloss decreased \(\S+ --> nan
    \bloss (?:is|became) (?:infinite|inf) or nan|\b(?:nan|inf)(?:/inf)? (?:detected )?(?:in )?loss(?:es)? (?:detected|encountered|at)
    average objective function for.* is -?nan\b
    \bloss (?:at|of|for|in|after) (?:step|epoch|batch|iter\w*) \d+ (?:[:=]|is) {not-finite}
  unless: |
    (?:best|min|lowest|prev|target|stop)\w*[\s_]*(?:val\w*[\s_]*)?(?:{loss})\W*inf
    ^(?:{without-nan})loss\W+{number}{without-nan}\b(?:ppl|perplexity)\W+inf{without-nan}n?a?$
    improved from inf
    ^{without-nan}{held-out}loss\W+nan(?:{without-nan}{held-out}\w+\W+nan)*{without-nan}n?a?$
    skipping
    loss.scal\w*\W*inf
    nan.?loss\w*\W+(?:false|0)|(?:^|\b(?:found|with)\x20)(?:no|0) nan\b
    (?:max|min|limit|thresh|clip|bound)\w*\W*(?:loss\w*|cost)\W*inf|(?:loss|cost)\w*(?:max|min|limit|thresh|clip|bound)\w*\W*inf
    \bif (?:the )?loss|when (?:the )?loss|(?:check|avoid|prevent)\w* (?:for )?nan
    RuntimeWarning
    \b0/\d+ \[|sanity check|\b0it \[
    (?:initial\w* loss|\bcost|objective(?: value| function)?|function)\W+inf|\binf-\w

- id: held-out-nan
  cause: nan-loss
  rank: 14
  weight: warning
  lasting: true
  not_with: [finite-loss]
  match: |
    {held-out}loss\W+nan\b
  unless: |
    loss\W+{number}|empty|sanity check|\b0/\d+ \[|\b0it \[

- id: diverged
  cause: nan-loss
  rank: 29
  weight: certain
  match: |
    minimum loss scale reached|loss scale already at minimum
    function .\w+. returned nan values
    (?:error|exception).*(?:gradients? (?:are|is) nan|(?:grad|loss).*(?:nan or inf|inf or nan|had nan values)|tensor had (?:nan|inf)s?\b|detected nan and/or inf|loss exploded)
    magnitude of gradient is bad
    NanLossDuringTrainingError
    training (?:has )?diverged
    found (?:nan|inf) in (?:local )?grad norm
    reducing loss scale to 0\.0$
    nan in summary histogram
    (?:error|exception).*(?:operator|tensor) .*(?:contains|has) (?:nan|inf(?:inity)?)s?\b
    there are nan or inf in
    total norm of order.*is non-finite
    loss scale. 1\.0 \| grad norm. nan
    loss scale to:? (?:\d[\d.]*e-(?:0[5-9]|[1-9]\d)|0\.0000)
    expected parameter \w+ \(tensor.*but found invalid values. tensor\(\[+ nan
  unless: |
    probability tensor
    input contains

- id: row-of-nans
  cause: nan-loss
  rank: 14
  weight: warning
  cleared_by: [loss-scale]
  match: |
    \b(?:epoch|iter\w*|step|batch)\W+\d.*\Wnan\W.*\Wnan\b
    ^\d+[\t\x20|]+nan[\t\x20|]+nan\b
    nan or inf found in input tensor
    update due to (?:the )?loss being nan|\bl_\w+[:=] nan\b
  unless: |
    loss\w*\W+{number}
    \b(?:m?ap|iou|acc\w*|f1|auc|precision|recall|dice|reward)(?:\W+nan|.*\[.*\d\.\d.*nan)

- id: collective-stuck
  cause: hang
  rank: 24
  weight: certain
  results_from: [bug]
  match: |
    watchdog caught collective operation timeout
    watchdog got stuck|heartbeat monitor timed out
  fix: >-
    One rank never reached a collective that the others wait in. Find it with py-spy dump; look for
    uneven data or code that only one rank runs, and try NCCL_P2P_DISABLE=1.

- id: stuck
  cause: hang
  rank: 23
  weight: certain
  cleared_by: [finite-loss]
  match: |
    task \S+ blocked for more than \d+ seconds
    dataloader timed out after
    too long with no output|no output has been received in the last
    no output and no work for
    (?:deadlock|hang) detected|detected (?:a )?(?:deadlock|hang)
    one or more tensors were submitted to be reduced.*waiting for remainder of ranks
    timed out (?:initializing process group|waiting \d+ms for (?:send|recv))
    soft lockup - cpu#\d+ stuck|timed out after \d+ seconds waiting for clients
    RendezvousTimeoutError|(?:Runtime|DistStore)Error. (?:socket|wait) timeout(?:$| after| in store)|error. the client socket has timed out after
    failed to pass monitoredBarrier|termination timeout for.*rendezvous|rendezvous.*termination timeout
  unless: |
    \bno (?:deadlock|hang)

- id: time-limit
  cause: timeout
  rank: 34
  weight: certain
  match: |
    (?:cancell?ed|killed|terminated).*due to time limit|(?-i:DUE TO TIME LIMIT)
    walltime \d+ exceeded limit|TERM_RUNLIMIT
    job was active longer than specified deadline
    has exceeded the maximum execution time
    job failed. execution took longer than
    exceeded (?:the |its )?(?:wall.?(?:clock|time)|time) limit|MaxRuntimeExceeded
    (?-i:DeadlineExceeded)\b.*(?:job|pod)|reason:\s+DeadlineExceeded

- id: cpu-fallback
  cause: cpu-fallback
  rank: 20
  weight: warning
  lasting: true
  cleared_by: [gpu-in-use]
  match: |
    cuda backend failed to initialize|CUDAExecutionProvider.*\bnot\b.*\bus(?:e|ing) (?:the )?cpu
    (?:gpu|cuda).*(?:\bnot\b|unavailable).*switching to .cpu
    cuda device is not set properly. cpu device will be used
    (?:\bno\b|\bnot\b|n.t\b|failed|unable|unavailable).*(?:gpu|cuda).*(?:fall(?:ing|s)? ?back (?:to|on)|switching to|defaulting to|setting device to) (?:the |using )?cpu
    (?:gpu|cuda).*(?:\bnot\b|unavailable).*(?:fall(?:ing|s)? ?back (?:to|on)|switching to|defaulting to) (?:the |using )?cpu
    gpu available but not used
    failed to create CUDAExecutionProvider
    device is changed from gpu to cpu
    gpu available. true.*used. false
    (?:no (?:gpus?|cuda)|(?:gpu|cuda) (?:is )?(?:not|un)).*(?:training|train|running|run|continuing) (?:will (?:be|run) (?:\w+ed )?)?(?:on|using|with) (?:the )?cpu
    (?:gpu|cuda) (?:was )?requested,? but.*(?:using|on|to) (?:the )?cpu
    no visible gpu is found, setting device to cpu
    (?:using|running on) (?:the )?cpu (?:because|since|as) (?:cuda|the gpu).*(?:fail|not |un)
  unless: |
    operator
    \bop\b
    \bmps\b
    enabled jaxlib|gpu/tpu|you can ignore|\b(?:layer|kernel|node|function)s?\b|aten::|decoding|for this (?:step|operation)
  fixes:
    'cuda backend failed': >-
      JAX could not start CUDA. Run: pip install -U "jax[cuda12]", and unset LD_LIBRARY_PATH. Check with
      nvidia-smi that the job has a GPU.
    'CUDAExecutionProvider': >-
      Uninstall onnxruntime, and install the onnxruntime-gpu for your CUDA and cuDNN (1.19 to 1.26:
      CUDA 12, cuDNN 9), with their folders on PATH or LD_LIBRARY_PATH. Importing torch first lends it
      torch's.

- id: package-fell-back
  cause: cpu-fallback
  rank: 19
  weight: warning
  not_with: [gpu-in-use]
  match: |
    not compiled with gpu offload support
    specified provider .CUDAExecutionProvider. is not in available provider names
    no compatible gpus were discovered
    user provided device_type of .cuda., but cuda is not available
    attemp\w* to run training on a cpu
    (?:\bno (?:gpu|cuda)s?\b|(?:gpu|cuda) (?:is )?(?:not |un)(?:available|found|detected)).*(?:using|will use|will run on) (?:the )?cpu
    \bno gpus? (?:is |was |or other accelerator )?(?:found|detected|available|being used).*\bslow|could not initialize pygpu, support disabled
    running on (?:the )?cpu.*install.*(?:cuda|gpu)
  unless: |
    \bmps\b|gpu/tpu
  fix: >-
    Install the package's CUDA build (such as onnxruntime-gpu), and check with
    nvidia-smi that the job has a GPU.
  fixes:
    'CUDAExecutionProvider': 'Run: pip uninstall onnxruntime onnxruntime-gpu, then pip install onnxruntime-gpu.'
    'offload support': 'Rebuild it with CUDA: CMAKE_ARGS=-DGGML_CUDA=on pip install --force-reinstall --no-cache-dir llama-cpp-python.'
    'device_type of .cuda': 'Most often torch is a CPU build: reinstall it from a CUDA index, as `knowngood doctor` prints.'
  note: One package fell back to the CPU. That matters only if it is meant to use the GPU.

# Many programs import JAX and never compute with it, so its warning alone proves nothing.
- id: jax-fell-back
  cause: cpu-fallback
  rank: 18
  weight: hint
  confirmed_by: [jax-wanted-gpu]
  cleared_by: [bug]
  not_with: [gpu-in-use]
  match: |
    no gpu/tpu found, falling back to cpu
    but a cuda-enabled jaxlib is not installed
  fix: Install jax[cuda12], and check with nvidia-smi that the job has a GPU.
  note: JAX fell back to the CPU. That matters only if the program computes with JAX.

- id: nothing-to-train
  cause: no-training
  rank: 12
  weight: warning
  match: |
    stopped. no training batches
    there seems to be not a single sample in your epoch_iterator
