# NCCL, Gloo or the launcher could not connect the GPUs or the nodes.

- id: nccl-failed
  cause: nccl-error
  rank: 40
  results_from: [bug, tensor-bug]
  match: |
    nccl(?:System|Internal|Remote|UnhandledCuda)Error|ncclInvalid(?:Usage|Argument)
    nccl (?:error|failure).*(?:unhandled (?:system|cuda) error|internal error|invalid usage|remote process)
    nccl error in|unhandled (?:cuda|system) error \(run with NCCL_DEBUG
    nccl\w*(?:\(.*\))? failed. (?:unhandled|internal|invalid)
    is setting up nccl communicator and retrieving ncclUniqueId
    failed to bind nvlink sharp|test nccl failure|series doesn.t support faster communication broadband
    DistBackendError. nccl|(?:error|fail).*peer access is not supported between these two devices
    nccl.*error.*(?:unhandled system error|invalid usage)
    nccl (?:init|initiali[sz]ation|communicator (?:init|creation))\w* (?:failed|error)
    (?:ncclCommInit\w*|ncclGetUniqueId).*(?:failed|error)
    (?:error|exception): nccl (?:error|failure|communicator was aborted)|\bnccl error[:(\s]+[1-7]{whole}|ncclSuccess \([1-7] vs
    error invoking nccl|(?:failed|unable) to (?:init\w*|create|set up) (?:the )?nccl|NCCL_ERROR_(?:UNHANDLED|SYSTEM|INTERNAL|INVALID)
  unless: |
    timeout|timed out|watchdog|\bno error|net/(?:ofi|plugin)
  fix: &transport >-
    Try NCCL_P2P_DISABLE=1 NCCL_IB_DISABLE=1 (with NVSwitch, NCCL_NVLS_ENABLE=0), and name the network with NCCL_SOCKET_IFNAME; in Docker,
    add --ipc=host or --shm-size, and across nodes --network host. An NCCL that you installed must be the build for your CUDA.
    NCCL_DEBUG=INFO shows the reason, in the first WARN.
  fixes: &nccl-fixes
    'nvls': 'NVLink SHARP does not start. Set NCCL_NVLS_ENABLE=0. To mend it, reset the GPUs and restart the fabric manager, or reboot.'
    'ibv_(?:reg_mr|create_[cq][qp])\w* failed': >-
      InfiniBand cannot lock memory. Raise the limit: ulimit -l unlimited, or docker --ulimit memlock=-1.
      NCCL_IB_DISABLE=1 does without it.
    'no socket interface found': 'Set NCCL_SOCKET_IFNAME to an interface that `ip addr` shows on every node, or unset it.'
    'peer access is not supported': 'These GPUs cannot reach each other directly. Set NCCL_P2P_DISABLE=1; for vLLM, add --disable-custom-all-reduce.'
    'duplicate gpu|invalid.?usage': >-
      Most often two ranks use one GPU. Start no more processes than there are GPUs, and call
      torch.cuda.set_device(local_rank) in each. NCCL_DEBUG=INFO shows any other reason.

- id: nccl-cannot-connect
  cause: nccl-error
  rank: 41
  weight: warning
  results_from: [bug, tensor-bug]
  confirmed_by: [nccl-failed, nccl-cannot-start]
  match: |
    nccl warn.*(?:no socket interface found|connect.*failed|duplicate gpu detected|call to ibv_\w+ failed|cuda failure)
    duplicate gpu detected
  unless: |
    ibv_(?:open_device|query_\w+|get_device_list)|{misuse}
  fix: *transport
  fixes: *nccl-fixes

- id: nccl-cannot-start
  cause: nccl-error
  rank: 39
  weight: warning
  cleared_by: [finite-loss, progress, finished, nccl-went-on]
  results_from: [bug, tensor-bug]
  match: |
    nccl warn.*(?:no route to host|network is unreachable|no socket interface found)
    nccl warn bootstrap.*(?:already checked in|mismatch in rank count)
    nccl info (?:init|bootstrap|group)\.cc:\d+ -> [1-6]\b
    nccl warn.*(?:got completion (?:from peer \S+ )?with (?:error|status)|connection closed by remote peer|failed to execute operation)
  unless: |
    retrying
  fixes:
    'got completion.*with (?:error|status).12\b': >-
      InfiniBand got no answer from the other node. With RoCE, set NCCL_IB_GID_INDEX (often 3; show_gids
      lists them) and NCCL_IB_HCA. NCCL_IB_DISABLE=1 does without it.

- id: nccl-gave-up
  cause: nccl-error
  rank: 22
  results_from: [bug, tensor-bug]
  match: |
    some nccl operations have failed or timed out

- id: ranks-cannot-meet
  cause: nccl-error
  rank: 38
  weight: fatal
  results_from: [tensor-bug]
  cleared_by: [finite-loss, progress]
  cases:
    'server socket has failed to listen|Dist\w+Error.*(?:EADDRINUSE|address already in use)': >-
      Another process holds the port, often an earlier run. End it, or choose another port: --master_port or
      MASTER_PORT, unless the code sets its own. torchrun --standalone picks a free one.
    'gloo.*(?:connectFullMesh failed|connect \[.*connection refused)|ifa != nullptr\. unable to find address for|makeDeviceFor(?:Hostname|Interface)\(\). unsupported gloo device': >-
      Gloo chose a network that does not reach the other ranks. Set GLOO_SOCKET_IFNAME, and NCCL_SOCKET_IFNAME,
      to the name of the one interface that does (ip route get ADDRESS); on one machine, to lo.
