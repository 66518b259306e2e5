# Models and data that were not fetched, or that did not arrive whole.

- id: file-damaged
  cause: damaged-file
  rank: 12
  weight: fatal
  cleared_by: [finite-loss, progress, built, did-without]
  match: |
    error while deserializing header. (?:MetadataIncompleteBuffer|InvalidHeader|HeaderTooSmall|incomplete metadata|invalid header|header too small)
    PytorchStreamReader failed reading (?:zip archive|file)|pickle data was truncated|unexpected eof, expected \d+ more bytes
    BadZipFile. (?:file is not a zip|bad crc)|compressed file ended before the end-of-stream|(?:sha256|md5) checksum does not (?:not )?match
    INVALID_PROTOBUF.*protobuf parsing failed|unable to (?:synchronously )?open file \((?:truncated file|file signature not found)
    data is not within the file bounds|consistency check failed. file should be of size|invalid hash value \(expected
  cases:
    'invalid load key, .[v<].|error while deserializing header. header ?too ?large': >-
      Most often the file is a Git LFS pointer or a web page, and not the model. Run git lfs pull in its
      repository, or delete it and download it again.
    'do not match the hashes from the requirements file|hash mismatch for .[\w-]+': >-
      The download was cut short, or a cache or mirror is stale. Install again with --no-cache-dir, later
      or from another mirror. If a lock file holds the hash, find out why it changed before you lock again.
    'CondaVerificationError|InvalidArchiveError|wheel .\S+. located at \S+ is invalid': >-
      A cached package is damaged. Run: conda clean --all, or pip cache purge. Check that the disk has room,
      and install again.

- id: hub-refused
  cause: network-error
  rank: 10
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    'HfHubHTTPError.*\b(?:429|50\d) (?:client|server) error|\b(?:429|50\d) (?:client|server) error.*huggingface\.co': >-
      Hugging Face is limiting your requests, or is down. Download once, then set HF_HUB_OFFLINE=1 so that
      every process reads the cache. Or log in (HF_TOKEN), and try again later.
    'cas service error|cas client error|xet(?:hub)?\b.*(?:request failed|timed out|error sending)': 'The Xet transfer failed. Set HF_HUB_DISABLE_XET=1, or upgrade hf_xet, and download again.'
    'an error occurred while downloading using .hf_transfer': 'Set HF_HUB_ENABLE_HF_TRANSFER=0, and download again.'
    'GatedRepoError|(?:trying to|cannot) access (?:a )?gated repo': >-
      The model is gated. Accept its terms on its page, then log in with a token that may read it (hf auth
      login, or HF_TOKEN).
    'http error 403. rate limit exceeded': >-
      torch.hub asks GitHub whether the repository is a fork. Pass skip_validation=True, set GITHUB_TOKEN, or
      upgrade torch; or load a clone, with source="local".
    'failed to download or load vocab file': >-
      It downloads a vocabulary as it starts. Fetch that on a connected machine, and name its folder with
      TIKTOKEN_ENCODINGS_BASE; or copy the tiktoken-rs-cache folder.
    'cannot retrieve the public link of the file|too many users have viewed or downloaded this file': 'Google Drive refused. Upgrade gdown, or download the file in a browser.'

- id: data-package-missing
  cause: missing-python-package
  rank: 8
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    '\[E050\] can.t find model .(?P<name>\w+)': 'Run: python -m spacy download $name.'
    '(?-i:Resource) \W?(?P<name>\w+).? not found\.{lines-on}.*please use the nltk downloader': 'Run: python -m nltk.downloader $name.'
    'namespace ale not found|rom is missing for|unable to find the game': >-
      Run: pip install ale-py "gymnasium[atari]", and import ale_py before making the environment. An older gym
      needs the games too: pip install "gym[atari,accept-rom-license]".
