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
    inline_container\.cc.*unexpected pos \d+ vs
  unless: |
    inotify
    file watchers
  fix: >-
    Free some space or raise the quota, or move the engine's data, TMPDIR, caches (HF_HOME, TRITON_CACHE_DIR) or the outputs
    to a larger disk. If df shows room, a container's /dev/shm may be what is full (--shm-size).

- id: network
  cause: network-error
  rank: 9
  weight: fatal
  confirmed_by: [package-vanished, build-needs-failed]
  cleared_by: [finite-loss, progress, built]
  not_with: [nccl-failed, path-taken-for-a-repository]
  match: |
    temporary failure (?:in name resolution|resolving)
    could not resolve (?:host|proxy|')
    (?:urlopen error|NewConnectionError|gaierror|dial tcp).*(?:not known|unreachable|no such host|timed out|timeout|refused|getaddrinfo|reset by|ssl|winerror 100\d\d|errno 11\d\b)
    HTTPS?ConnectionPool\(.*(?:max retries exceeded|timed out)
    connection broken(?: by|. IncompleteRead)
    CondaHTTPError. HTTP (?:000|5\d\d)|CondaSSLError
    certificate.verify.failed|x509. certificate signed by unknown authority|invalid peer certificate
    tls handshake timeout|file has unexpected size.*mirror sync in progress
    failed to fetch.*(?:\b(?:50[234]|429)\b|connection|could not connect|timed out|hash sum mismatch)
    (?:error sending request for url|download error \((?:6|7|28|35|56|60)\))
    curl: \((?:5|6|7|18|28|35|52|56|60)\)
    fatal. unable to access .http
    http (?:error|status)[\w\s]*\(?(?:429|50[234])\b|toomanyrequests
    remote end closed connection|the read operation timed out|ChunkedEncodingError|ContentTooShortError|IncompleteRead\(\d
    \b(?:requests\.exceptions|httpx|httpcore|urllib3\.exceptions)\.(?:Connect\w+|ReadTimeout\w*|ProxyError|SSLError|RemoteProtocolError)
    (?:couldn.t|could not|cannot|failed to) (?:connect to|reach) .?(?:https://|huggingface|github\.com|the hub|.\S+. on the hub)
    (?:error|fail).*check (?:out )?your (?:internet |network )?connection|due to network timeout|ssl.*unexpected.eof
    error. rpc failed; curl|gnutls_handshake\(\) failed|gnutls recv error|fatal. early eof
    knowngood: network error
  unless: |
    wandb|sentry|telemetry|albumentations|google_auth|check_version
    version check|check\w* for (?:an? )?updates?|usage stat|analytics
    localhost|127\.0\.0\.1|gradio|share link
  fixes:
    'certificate has expired': 'The server''s certificate has expired, or this machine''s clock or ca-certificates is old. Update those; or wait until it is renewed, or use a mirror.'
    'hugging.?face|\bhub\b': >-
      Hugging Face is not reached. Try again, check the network and proxy, or name a mirror with HF_ENDPOINT; or
      download the model elsewhere and give its folder's path. Check its name too.
    'certificate': >-
      The certificate is not trusted, as behind a proxy. Update ca-certificates and certifi, or name the
      proxy's certificate with SSL_CERT_FILE and REQUESTS_CA_BUNDLE (for uv, pass --native-tls). Or use a mirror.
    'timed out|timeout|closed connection|incomplete|reset by': >-
      The connection broke. Try again, with a longer timeout (pip --timeout, UV_HTTP_TIMEOUT), a proxy
      or a mirror; or download the file or wheel by hand and use that.

- id: signing-key-changed
  cause: network-error
  rank: 8
  weight: warning
  cases:
    'public key is not available. NO_PUBKEY (?P<key>\w+)': >-
      The repository has changed its signing key. Add the new one, $key (for NVIDIA's, install cuda-keyring
      or fetch 3bf863cc.pub); or remove its file from /etc/apt/sources.list.d, or take a newer base image.

- id: package-vanished
  cause: package-vanished
  rank: 7
  cleared_by: [built, finite-loss]
  match: |
    no matching distribution found for
    could not find a version that satisfies the requirement
    because there (?:is no version of [\w.-]+(?:\[\S+\])?(?:\{[^}]*\})?==|are no versions of)
    was not found in the package registry
    PackagesNotFoundError|ResolvePackageNotFound
    does not exist \(perhaps a (?:typo|missing channel)
    E: (?:unable to locate package|version .* was not found|package .* has no installation candidate)
    (?:failed to fetch|failed to download|download error).*\b404\b
    CondaHTTPError. HTTP 404|http error 404 while getting|\.whl\b.*\b404\b.*not found
    no longer has a release file|does not have a release file
    manifest for \S+ not found|manifest unknown
    failed to resolve source metadata for.*not found|failed to solve.*docker\.io/\S+ not found
    knowngood: the locked package.*has vanished
  fixes:
    '==[\d.]+dev20\d{6}': 'Nightly builds leave their index after some weeks. Pin the release that followed, or a current nightly.'
    '==[\d.]+\+(?P<build>(?:pt\d+)?cu\d+|cpu)': >-
      PyPI has no +$build builds. Take it from its publisher's index, or drop +$build from the pin.
    'satisfies the requirement (?:cv2|PIL|yaml|skimage)\b': 'That is the name to import. Install opencv-python, pillow, pyyaml or scikit-image.'
    'debian\.org.*(?:release file|404)': 'This Debian is archived. Take a newer base image, or point /etc/apt/sources.list at archive.debian.org.'
    'release file': 'That repository is gone. Remove its file from /etc/apt/sources.list.d before apt-get update, or take a newer base image.'
    'manifest|source metadata|docker\.io/': 'That tag is gone or misspelt. Choose one that the registry lists; those of nvidia/cuda have three numbers, as in 12.4.1-devel-ubuntu22.04.'
    'requirement (?P<name>[\w.-]+)==[\d.]+dev\d?\s': >-
      A .dev version most often came from the repository, and is on no index. Install $name from git (pip
      install git+URL), or pin the release that followed.
    'package .?python-(?P<name>pip|dev|setuptools)\b': 'That package was for Python 2. Install python3-$name.'
    'libgl1-mesa-glx': 'Newer Debian and Ubuntu call it libgl1: install that in its place.'
    'requirement (?P<name>[\w.-]+)[<>=~].*from versions.*\x20(?P<last>\d[\w.+]*)\)': >-
      For this Python, the index has $name only in the releases listed, up to $last. Pin one of
      those, or drop the pin. A release that is not listed needs another Python or index.
    'satisfies the requirement|no matching distribution': >-
      Check the name and the index, and that the release has a wheel for this Python and system; most
      often another Python has one. Or loosen the pin to a release that pip lists. If it was never
      published, install it from its repository (pip install git+URL), or drop it if nothing imports it.
    'PackagesNotFound|ResolvePackageNotFound': >-
      Add the channel that has it (-c conda-forge, nvidia or pytorch), or install it with pip. In an
      environment file from another system, remove the build strings and the packages that are listed.

- id: engine-down
  cause: runner-error
  rank: 6
  match: |
    cannot connect to the docker daemon
    permission denied while trying to connect to the docker
    job \d+ on \S+ cancelled at \S+ due to (?:node failure|preemption)
    unable to contact slurm controller|srun. error. task launch for \S+ failed on node

- id: limit-reached
  cause: too-many-files-or-threads
  rank: 25
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'too many open files|received 0 items of ancdata': >-
      Raise the limit on open files: ulimit -n 65535 (docker --ulimit nofile=65535). For torch's data loaders,
      use fewer workers, or call torch.multiprocessing.set_sharing_strategy("file_system").
    'can.t start new thread|blas_thread_init. pthread_create failed|libgomp. thread creation failed': >-
      Use fewer threads (OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1), or raise the limit (ulimit -u, docker
      --pids-limit). Docker before 20.10.10 also refuses the threads of newer images: upgrade it.
