# A package, an installer or a loader says which release it wants.

- id: release-demanded
  cause: package-conflict
  rank: 33
  weight: fatal
  cleared_by: [finite-loss, progress, built]
  match: |
    (?:requires?|needs?|expected|supports?)\b.*(?:[<>=]= ?v?\d|\d\+|\d {or-newer}|\d or (?:less|lower|older)|at least|(?:latest|newer) version)
    (?:upgrade|update|downgrade)\b|too (?:old|low|new)|not new enough|outdated
    (?:incompatible|unsupported|wrong) \w* version|version.*(?:is required|incompatible|not compatible|not supported|must be)
    maximum version [\d.]+ is supported|minimum (?:required|supported) version|\w[<>]=?\d[\d.]*\W* is required
    pip install (?:-U|--upgrade|.?[\w-]+[<>=]=)|is not supported yet in|requirement (?:is )?not satisfied
  besides: |
    ^(?:E\s+)?(?:[\w.]*(?:Import|Runtime|Value|Assertion|Environment|OS|Version\w*|ModuleNotFound)Error|Exception):|^requires \S+ version.*but got
    \b(?:py)?(?:{well-known}|{also-known})\b
    \bversion|\d\.\d|pip install|(?:up|down)grade|too old|update \W?(?:{well-known})
  unless: |
    driver|\bcuda (?:toolkit |version )?v?\d|capabilit|\bsm_?\d|\bgpus?\b|\bgcc\b|python (?:version )?(?:>= )?3|shape|\btensors?\b
    torch\.(?:size|\w*float|\w*int|long|bool|\w*tensor|device)|numpy\.ndarray|\bdtype
    failed to update|(?:running|moving).(?:stat|mean)|checkpoint was|no module named
  fix: >-
    Install the release that the line asks for: pip install "PACKAGE==RELEASE". Then restart a
    running notebook.
  fixes:
    'flash.attention version >=(?P<first>[\d.]+),<=(?P<last>[\d.]+\d)': >-
      This xformers takes only flash-attn $first to $last. Upgrade it (pip install -U xformers, which
      may bring a newer torch), or run: pip install "flash-attn>=$first,<=$last".
    'pip install (?:-U|--upgrade) (?P<package>[a-z][\w-]+)|not supported yet in .(?P<package>\w+)': &upgrade >-
      $package is too old. Run: pip install -U $package. Then restart a running notebook.
    '\b(?P<needed>(?:{well-known}|{also-known})(?:\[\w+\])?[<>=]=?\d[\w.,<>=]*\w)\W* (?:is required|requirement|to be|,? but|$)': 'Run: pip install "$needed". Then restart a running notebook.'
    '(?:requires?|needs?|upgrade|update|install) (?:at least |your )?\W?(?:py)?(?P<package>{well-known}|{also-known})\W? (?:to )?(?:version )?(?:of )?(?:>=|at least )? v?(?P<needed>\d+\.[\d.]*\d)(?:\W*$|\+| {or-newer}|\W+ (?:but|got|found|you|to|for|please))': >-
      Upgrade $package. Run: pip install -U "$package>=$needed". Or install an older release of the
      package that asks for it.
    'version of (?P<package>[\w-]+)\. found.*versions above|found an incompatible version of (?P<package>[\w-]+)': *upgrade
    '(?:upgrade|update|(?:latest|newer) version of) (?:your )?\W?(?:py)?(?P<package>{well-known}|{also-known})\b': *upgrade
    '\b(?:py)?(?P<package>{well-known}|{also-known})\W? (?:version |installation )?(?:\S*\d\S* )?(?:is|may be) (?:too old|too low|not new enough|outdated)': *upgrade

- id: requirement-unmet
  cause: package-conflict
  rank: 33
  weight: fatal
  cleared_by: [finite-loss, progress, built]
  cases:
    'VersionConflict. .*Requirement\.parse\(.(?P<needed>[^''\n]+)': 'Run: pip install "$needed".'
    'error. \S+ [\d.]+\w* is installed but (?P<needed>\S+) is required': 'Run: pip install "$needed". Then install again.'

- id: name-was-removed
  cause: package-conflict
  rank: 33
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    '(?:Attribute|Import|NotImplemented|Runtime|Type)Error. .*(?:was|has been|and) removed in (?P<package>[a-z]\w+) v?(?P<release>\d+\.\d+(?:\.\d+)?)': >-
      Downgrade: pip install "$package<$release". Or update the code, or the package, that uses the name.
  besides: |
    removed in (?:{well-known})

- id: loader-too-old
  cause: package-conflict
  rank: 33
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    'tokenizer class (?-i:LLaMATokenizer) does not exist': 'Write LlamaTokenizer in the model''s tokenizer_config.json.'
    'tokenizer class \w+ does not exist or is not currently imported|unrecognized (?:processing class|image processor) in|rope_scaling.? must (?:be|contain)|KeyError. .rope_type|unknown quantization type, got': >-
      transformers is too old for this model. Run: pip install -U transformers tokenizers.
    'model architectures \[.*are not supported for now': 'vLLM is too old for this model. Run: pip install -U vllm transformers.'
    'unknown model architecture. .\w+': 'llama.cpp is too old for this model. Update it, or what bundles it (Ollama; pip install -U llama-cpp-python).'
    'RuntimeError. unknown model \(\w+': 'timm is too old for this model. Run: pip install -U timm.'
    'unsupported model ir version|opset \d+ is under development|only \*guarantees\* support for models stamped': >-
      onnxruntime is too old for this model. Upgrade it (pip install -U onnxruntime-gpu), or export
      the model again with an older onnx and opset.
    'attempted to read a pytorch file with version|is a zip archive \(did you mean to use torch\.jit|only one file\(not dir\) is allowed in the zipfile': 'torch is older than the one that saved this file. Upgrade torch.'
    'unrecognized keyword arguments? (?:passed to \w+)?.*(?:groups|batch_shape|batch_input_shape|time_major|input_length)|keras 3 only supports|KerasTensor cannot be used as input to a tensorflow function|only instances of .keras\.Layer. can be added': >-
      The model or the code is for another Keras. Most often it is for Keras 2: pip install tf-keras
      and set TF_USE_LEGACY_KERAS=1, or install the TensorFlow that saved it (2.15 or older).
    'unexpected key\(s\) in state_dict. .[\w.]*embeddings\.position_ids.\.? $': >-
      The weights were saved with an older transformers. Run: pip install "transformers<4.31". Or load
      them with strict=False.

- id: solver-failed
  cause: package-conflict
  rank: 9
  weight: fatal
  cleared_by: [built]
  not_with: [package-vanished, python-unsupported, index-not-reached]
  cases:
    'UnsatisfiableError|could not solve for environment specs': >-
      Install everything with one conda create, in a new environment, with a Python that the packages
      support. If that fails too, loosen the pin that the solver names, or install it with pip. In an
      environment file from another system, remove the build strings.
    'no solution found when resolving|version solving failed|we can conclude that your(?: project.s)? requirements are unsatisfiable': >-
      The requirements contradict each other. Loosen or change the pin that the solver names, or
      narrow requires-python. With PyTorch's index beside PyPI, add --index-strategy unsafe-best-match.

- id: no-wheel-for-platform
  cause: python-unsupported
  rank: 10
  weight: fatal
  cleared_by: [built]
  cases:
    'doesn.t have a source distribution or wheel for the current platform|has no wheels with a matching platform tag|unable to find installation candidates for': >-
      This release has no wheel for this Python or system. Use a Python that it has one for (uv python
      pin 3.12), or pin a release that has one for this system.

- id: python-demanded
  cause: python-unsupported
  rank: 34
  weight: fatal
  cleared_by: [finite-loss, progress, built]
  cases:
    'tts requires python': 'Use Python 3.9 to 3.11. Or install its maintained fork: pip install coqui-tts.'
    '{raised}.*(?:requires|needs) python (?:version )?(?:>= ?)?(?P<needed>3\.\d+)': >-
      Make a new environment with Python $needed, or another that the line allows: conda create -n NAME
      python=$needed.
    '{raised}.*(?:python (?:version )?3\.\d+[\d.]* is not supported|unsupported python version|incompatible python version)': >-
      Make a new environment with the Python that the project names, most often 3.10 to 3.12.
    'future feature annotations is not defined': 'The code is for Python 3.7 or newer. Use a newer Python, or an older release of the package.'
