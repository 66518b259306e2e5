# An installer that refuses, or that cannot make sense of a project.

- id: install-refused
  cause: install-refused
  rank: 15
  weight: fatal
  cleared_by: [built]
  cases:
    'externally-managed-environment|(?:this environment|the interpreter at \S+) is externally managed': >-
      This Python belongs to the system. Install into a virtual environment (python3 -m venv .venv). In a
      Dockerfile, pip install --break-system-packages will also do.
    'cannot uninstall \W?(?P<name>[\w.-]+)[''"]?.*(?:distutils installed|record file not found)|^\W*cannot uninstall (?P<name>[\w.-]+)\x20(?:\d|none)': >-
      The system's package manager installed $name, so pip cannot replace it. Run: pip install
      --ignore-installed $name. Or remove that copy (apt remove), or use a virtual environment.
    'could not install packages due to an \w+. \[WinError (?:5|32)\]': >-
      A running program holds the file, or it is an administrator's. Close every Python that uses this
      environment, and install again; or use a virtual environment, or pip install --user.
    'could not install packages due to an \w+. \[Errno (?:13|30)\]|can.t create or remove files in install directory|NotWritableError': >-
      You may not write to this environment or its cache. Make one of your own (python -m venv, conda
      create), or use pip install --user; or make yourself that folder's owner.
    'no virtual environment found; run .uv venv': 'Run: uv venv. Or pass --system, as in a Dockerfile.'
    'CondaToSNonInteractiveError': >-
      Anaconda's channels want their terms accepted. Read them and run conda tos accept, or use
      Miniforge, which has only conda-forge.

- id: resolver-gave-up
  cause: package-conflict
  rank: 15
  cleared_by: [built]
  cases:
    'resolution-too-deep|ResolutionTooDeep|dependency resolution exceeded maximum depth': >-
      pip tried too many releases. Give the main packages lower bounds or pins; or install with uv (uv pip
      install), or with "pip<25.1".

- id: installer-too-old
  cause: package-conflict
  rank: 15
  weight: certain
  cleared_by: [built]
  cases:
    'has inconsistent name. expected .\w+-[\w-]+., but metadata has .\w+_': >-
      This pip takes - and _ for different names. Run: python -m pip install -U pip. Then install again.
    'build backend is missing the .build_editable. hook|directory cannot be installed in editable mode|invalid pyproject\.toml config. .project\.license|project\.license. must be valid exactly': >-
      The build tools are older than the project. Run: pip install -U pip setuptools wheel. Then install
      again; or leave out -e.

- id: project-too-old-to-build
  cause: package-conflict
  rank: 15
  cleared_by: [built]
  cases:
    'use_2to3 is invalid': 'Run: pip install "setuptools<58". Then install with --no-build-isolation; or take a newer release.'
    'invalid dash-separated key': 'Only setuptools 78.0.1 refuses this. Use another release, or write that key with an underscore in setup.cfg.'
    'depends on .pkg_resources., but doesn.t declare it': >-
      New setuptools has no pkg_resources. Give the build "setuptools<81" (in a uv project, under
      [tool.uv.extra-build-dependencies]), or take a newer release of the package.
    'InvalidVersion. invalid version. .[\d.]+-?(?:ubuntu|build)\d': 'A package of the system has a version that setuptools refuses. Run: pip install "setuptools<66". Or use a virtual environment.'

- id: develop-runs-pip
  cause: build-isolation
  rank: 61
  cleared_by: [built]
  cases:
    'command .\[.*.install., .-e., .\.., .--use-pep517.*returned non-zero': >-
      From setuptools 80, setup.py develop runs pip, which hides torch from the build. Run: pip install
      --no-build-isolation -e . in its place. Or install "setuptools<80".

- id: project-misdescribed
  cause: build-error
  rank: 15
  cleared_by: [built]
  cases:
    'multiple top-level (?:packages|modules) discovered in a flat-layout|you should not rely on automatic discovery': >-
      setuptools cannot tell which folders are the package. Name them in pyproject.toml
      ([tool.setuptools.packages.find], or py-modules), or with packages= in setup.py.
    'compatibility with cmake < 3\.5 has been removed': 'Run: pip install "cmake<4". Or set CMAKE_POLICY_VERSION_MINIMUM=3.5, or raise the project''s cmake_minimum_required to that.'
    'cannot be a direct reference unless field': 'Set allow-direct-references = true under [tool.hatch.metadata] in pyproject.toml.'
    'setuptools-scm was unable to detect version': >-
      The version comes from Git's tags. Build from a clone that has its .git folder, or set
      SETUPTOOLS_SCM_PRETEND_VERSION.
    'invalid requirement. .[\w.-]+=\d[\w.]*=\w': 'This file is conda''s, not pip''s. Run: conda create -n NAME --file FILE.'
    '\[Errno 18\] invalid cross-device link.*\.whl': >-
      The build moves a wheel between two disks. Install with --no-cache-dir, or put TMPDIR on the disk of
      pip's cache; or install that wheel by its address.

- id: source-is-gone
  cause: package-vanished
  rank: 15
  cleared_by: [built]
  cases:
    '(?:could not install packages due to an \w+. \[Errno 2\]|distribution not found at. file:).*(?:feedstock_root|conda-bld|/croot/|/tmp/build/|[/\\]work[''"])': >-
      pip freeze wrote the path where conda built the package. Remove each "@ file:///..." from the
      requirements; next time, write them with pip list --format=freeze.
    'the .sklearn. pypi package is deprecated': 'Install scikit-learn in place of sklearn.'
    'did not find branch or tag .(?P<name>[\w./-]+)., assuming revision{lines-on}.*pathspec': >-
      The repository no longer has $name. Pin a branch, tag or commit that it has, or install the package from PyPI.

- id: git-not-let-in
  cause: network-error
  rank: 15
  cleared_by: [built]
  cases:
    'unauthenticated git protocol on port 9418|git@github\.com. permission denied \(publickey': >-
      Use the repository's https:// address, in the requirement or in .gitmodules; or add an SSH key to your account.

- id: installer-missing
  cause: missing-python-package
  rank: 9
  cleared_by: [built]
  cases:
    'python[\d.]*(?:\.exe)?. no module named pip$': 'This environment has no pip, as uv''s do not. Run: python -m ensurepip. Or use uv pip install.'

- id: image-for-another-cpu
  cause: python-unsupported
  rank: 9
  cases:
    'no matching manifest for \S+ in the manifest list|^(?:standard_init_linux\S* )?exec .*exec format error': >-
      The image is for another CPU. Take or build one for this machine's; --platform linux/amd64 emulates
      it, without a GPU. A script with no #! line fails in the same way.
