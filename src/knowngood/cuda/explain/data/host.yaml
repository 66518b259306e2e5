# The disk, the network, the package indexes and the engine.

- id: disk-full
  cause: disk-full
  rank: 61
  cleared_by: [finite-loss, built]
  match: |
    no space left on device
    disk quota exceeded
    you don.t have enough free space in
    not enough (?:free )?(?:disk )?space on the disk|not enough disk space
    the node was low on resource. ephemeral-storage
    \bENOSPC\b|\[errno (?:28|122)\]|disk is full|PytorchStreamWriter failed writing file.*file write failed
  unless: |
    inotify
    file watchers

- id: network
  cause: network-error
  rank: 9
  weight: fatal
  confirmed_by: [package-vanished]
  cleared_by: [finite-loss, progress, built]
  not_with: [nccl-failed]
  match: |
    temporary failure (?:in name resolution|resolving)
    could not resolve (?:host|proxy|')
    (?:urlopen error|NewConnectionError|gaierror|dial tcp).*(?:not known|unreachable|no such host|timed out|timeout|refused|getaddrinfo)
    HTTPS?ConnectionPool\(.*(?:max retries exceeded|timed out)
    connection broken(?: by|. IncompleteRead)
    CondaHTTPError. HTTP (?:000|5\d\d)|CondaSSLError
    certificate.verify.failed|x509. certificate signed by unknown authority|invalid peer certificate
    tls handshake timeout
    failed to fetch.*(?:\b(?:50[234]|429)\b|connection|could not connect|timed out|hash sum mismatch)
    (?:error sending request for url|download error \((?:6|7|28|35|56|60)\))
    curl: \((?:5|6|7|18|28|35|52|56|60)\)
    fatal. unable to access .http
    http (?:error|status)[\w\s]*\(?(?:429|50[234])\b|toomanyrequests
    knowngood: network error
    gloo.*(?:connectFullMesh failed|connect \[.*connection refused)
  unless: |
    wandb|sentry|telemetry|albumentations|google_auth|check_version
    version check|check\w* for (?:an? )?updates?|usage stat|analytics
    localhost|127\.0\.0\.1

- id: package-vanished
  cause: package-vanished
  rank: 7
  cleared_by: [built, finite-loss]
  match: |
    no matching distribution found for
    could not find a version that satisfies the requirement
    because there is no version of \S+==
    was not found in the package registry
    PackagesNotFoundError|ResolvePackageNotFound
    does not exist \(perhaps a (?:typo|missing channel)
    E: (?:unable to locate package|version .* was not found|package .* has no installation candidate)
    (?:failed to fetch|failed to download|download error).*\b404\b
    CondaHTTPError. HTTP 404|http error 404 while getting
    no longer has a release file|does not have a release file
    manifest for \S+ not found|manifest unknown
    failed to resolve source metadata for.*not found
    knowngood: the locked package.*has vanished
  fixes:
    'torch\w*==[\d.]+\+(?P<build>cu\d+|cpu)': >-
      PyPI has no +$build builds. Add --extra-index-url https://download.pytorch.org/whl/$build, and
      use a Python that this release has a wheel for.
    '(?:for|requirement) triton': 'Triton has wheels for Linux only. On Windows, install triton-windows or use WSL; on macOS, leave it out.'

- id: engine-down
  cause: runner-error
  rank: 6
  match: |
    cannot connect to the docker daemon
    permission denied while trying to connect to the docker
    job \d+ on \S+ cancelled at \S+ due to (?:node failure|preemption)
    unable to contact slurm controller
