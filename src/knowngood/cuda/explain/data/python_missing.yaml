# A package is not installed. A module with a name like `utils` is more likely the project's own.

- id: package-not-installed
  cause: missing-python-package
  rank: 8
  weight: guess
  not_with: [package-is-optional, isolated-build, pip-build-failed]
  cleared_by: [finite-loss, progress, did-without]
  hedges: &optional |
    {hedge}|without it|will (?:not )?be|consider installing|better performance
  cases:
    'no module named .?triton(?:[''"]|$)|cannot find a working triton installation': >-
      Run: pip install triton (on Windows, pip install triton-windows), in the release for your torch. Or
      turn off what needs it (torch.compile, SageAttention).
    'no module named .?flash_attn(?:[''"]|$)|NameError. name ._?flash_attn_\w+. is not defined|flash.attn\S* seems to be not installed|not found in your environment. flash_attn': >-
      Run: pip install flash-attn --no-build-isolation, or install its wheel for your torch and CUDA. Or
      do without it: attn_implementation="sdpa".
    'no module named \W?(?P<package>diff_gaussian_rasterization|simple_knn|pytorch3d|tinycudann|nvdiffrast|apex|mamba_ssm|causal_conv1d)(?:[''"]|$)|{raised}.*please install (?P<package>apex) from': >-
      $package is a CUDA extension. With torch and its CUDA toolkit installed, run pip install
      --no-build-isolation on its source (often a git submodule), or install its wheel for your torch.
    '(?:{thrown})using .*requires (?:the latest version of )?\w+. .pip install (?:-U )?\W?(?P<package>[\w-]+)|(?P<package>peft) backend is required': >-
      Run: pip install -U $package. Then restart a running notebook.
    'NameError. name .selective_scan_cuda_(?:core|oflex)': 'The code hid a failed import. Install the project''s own kernels: pip install --no-build-isolation ./kernels/selective_scan.'
    'NameError. name .(?:selective_scan|mamba_inner)_\w+. is not defined': 'The code hid a failed import. Install causal-conv1d and mamba-ssm, each with pip install --no-build-isolation.'
    'NoneType. object has no attribute .causal_conv1d_': 'Install causal-conv1d, then reinstall mamba-ssm, each with pip install --no-build-isolation.'
    'no module named .?paddle(?:[''"]|$)': 'Run: pip install paddlepaddle-gpu.'
    'no module named .?cupy(?:[''"]|$)': 'Install the CuPy for your toolkit: pip install cupy-cuda12x, or cupy-cuda13x.'
    'no module named .?torch(?:[''"]|$)': >-
      If pip was building a package, install torch first and add --no-build-isolation. Otherwise run:
      python -m pip install torch, with the Python that runs the program.
    '(?:no package metadata was found for|not found in your environment.|unable to import dependency) \W?(?P<package>{well-known}|{also-known})(?:[''",]|\.?$|\.\x20)|no module named \W?(?P<package>datasets)(?:[''"]|$)|requires the (?P<package>{well-known}|{also-known}) library but it was not found|the .(?P<package>{well-known}|{also-known}). distribution was not found': >-
      Run: python -m pip install $project, with the Python that runs the program. If you have, it went
      into another environment; restart a running notebook.

- id: project-not-installed
  cause: missing-python-package
  rank: 7
  weight: guess
  published: true
  not_with: [package-is-optional, isolated-build, pip-build-failed]
  cleared_by: [finite-loss, progress, did-without]
  hedges: *optional
  cases:
    '(?:no module named|PackageNotFoundError.(?: no package metadata was found for)?) \W?(?P<package>\w+)(?:[''",]|\.?$|\.\x20)|{raised}.*(?:please|you need to) install \W?(?P<package>\w+)|ImportError. \W?(?P<package>\w+).? is (?:required|not installed)': >-
      $install, with the Python that runs the program. If you have, it went into another environment;
      restart a running notebook.

- id: module-not-installed
  cause: missing-python-package
  rank: 2
  weight: guess
  likeliest: true
  not_with: [package-is-optional, isolated-build, pip-build-failed]
  cleared_by: [finite-loss, progress, did-without]
  hedges: *optional
  unless: |
    named .(?:{own-module})['"]
  packages:
    '.*no module named .(?P<name>\w+)': >-
      $failed imports $name, which is not installed. Run: python -m pip install $name. If pip knows it by
      another name, the instructions of $failed give that.
  cases:
    '^ModuleNotFoundError. no module named .(?P<name>[a-z]\w+)[''"]$': >-
      Install the package that has $name, with the Python that runs the program (python -m pip install);
      the project's instructions say from where. If $name is the project's own, run pip install -e . in
      its root, or put that folder on PYTHONPATH; if that is empty, run git submodule update --init.
    '^(?:importlib\S*\.)?PackageNotFoundError.(?: no package metadata was found for)? (?P<name>[\w.-]+)$': >-
      $name is not installed for this Python, or was only copied. Run: python -m pip install $name
      (pip install -e . in its clone).
    '{raised}.*is not installed\.? please install it (?:via|with|using):? .?pip install (?P<name>[\w-]+)': >-
      Install $name as the message says, with the Python that runs the program.

- id: submodule-not-installed
  cause: missing-python-package
  rank: 1
  weight: guess
  likeliest: true
  spelt: true
  not_with: [package-is-optional, isolated-build, pip-build-failed, unpickling]
  cleared_by: [finite-loss, progress, did-without]
  hedges: *optional
  unless: |
    named .(?:{own-module})\.|is not a package
  cases:
    '^ModuleNotFoundError. no module named .(?P<name>[a-z]\w+)\.(?P<part>[\w.]+)[''"]$': >-
      Python finds something called $name, but no $part in it: an empty git submodule, a namesake from PyPI,
      or another release. Run git submodule update --init --recursive, and install $name as the project's
      instructions say, in the release that it pins; or upgrade it, if the code is the newer.

# A program's own words for a failed import.
- id: install-demanded
  cause: missing-python-package
  rank: 3
  weight: guess
  not_with: [package-is-optional, isolated-build, pip-build-failed]
  cleared_by: [finite-loss, progress, did-without]
  hedges: *optional
  unless: |
    upgrade|\x20-U\b|[<>=]=|version|reinstall|{gpu-word}
  cases:
    '{raised}.*(?:requir|need|install|not found|missing|not available|unavailable).*pip3?\x20install\x20[''"`]?(?P<name>[a-z][\w-]*(?:\[[\w,-]+\])?)': >-
      Run: python -m pip install "$name", with the Python that runs the program. Then restart a running notebook.
    'need to have sentencepiece(?: or tiktoken)? installed|{raised}.*make sure you have sentencepiece installed': >-
      Run: python -m pip install sentencepiece protobuf. Then restart a running notebook.
    '^(?:Import|ModuleNotFound)Error. (?:no|missing|could not import|cannot find) \W?(?P<name>{well-known}|{also-known})\b|^ImportError. missing optional dependency .(?P<name>[\w-]+)': >-
      Run: python -m pip install $name, with the Python that runs the program.

- id: build-lacks-package
  cause: missing-python-package
  rank: 12
  weight: hint
  confirmed_by: [isolation-is-off]
  cleared_by: [built]
  cases:
    'ModuleNotFoundError. no module named .(?P<package>\w+)[''"]': >-
      With --no-build-isolation, pip installs nothing for the build. Run: pip install $project. Then
      install again, with the same Python.

# The command itself, and not an installer's advice to run it.
- id: isolation-is-off
  not_with: [build-is-isolated]
  quoted: true
  match: |
    (?:^|[$#>!]\x20?|RUN\x20)(?:uv\x20|python3?\x20-m\x20)?pip3?\x20install\x20.*--no-build-isolation

- id: build-is-isolated
  quoted: true
  match: |
    pip-build-env-|installing build dependencies|builds-v\d

- id: package-is-optional
  match: |
    a matching triton is not available

- id: unpickling
  quoted: true
  match: |
    , in find_class\b
  note: The file names code as it was laid out when it was saved. Load it with that release of the code.
