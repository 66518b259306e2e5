# NCCL could not connect the GPUs or the nodes.

- id: nccl-failed
  cause: nccl-error
  rank: 40
  results_from: [bug, tensor-bug]
  match: |
    nccl(?:System|Internal|Remote|UnhandledCuda)Error|ncclInvalid(?:Usage|Argument)
    nccl (?:error|failure).*(?:unhandled (?:system|cuda) error|internal error|invalid usage|remote process)
    nccl error in
    nccl\w*(?:\(.*\))? failed. (?:unhandled|internal|invalid)
    is setting up nccl communicator and retrieving ncclUniqueId
    test nccl failure
    DistBackendError. nccl
    nccl.*error.*(?:unhandled system error|invalid usage)
    nccl (?:init|initiali[sz]ation|communicator (?:init|creation))\w* (?:failed|error)
    (?:ncclCommInit\w*|ncclGetUniqueId).*(?:failed|error)
    (?:error|exception): nccl (?:error|failure|communicator was aborted)|\bnccl error[:(\s]+[1-7]{whole}|ncclSuccess \([1-7] vs
    error invoking nccl|(?:failed|unable) to (?:init\w*|create|set up) (?:the )?nccl|NCCL_ERROR_(?:UNHANDLED|SYSTEM|INTERNAL|INVALID)
  unless: |
    timeout|timed out|watchdog|\bno error|net/(?:ofi|plugin)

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

- id: nccl-gave-up
  cause: nccl-error
  rank: 22
  results_from: [bug, tensor-bug]
  match: |
    some nccl operations have failed or timed out
