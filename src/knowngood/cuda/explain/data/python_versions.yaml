# Python packages that are too new, or too old, for each other.

- id: numpy-abi
  cause: package-conflict
  rank: 50
  confirmed_by: [bug]
  cleared_by: [finite-loss]
  cases:
    'compiled using numpy 1\.x cannot be run in|numpy 2[\d.]+ as it may crash|numpy\.dtype size changed.*expected 96 from c header, got 88|_ARRAY_API not found|{thrown}numpy is not available': >-
      A package was built for NumPy 1, and NumPy 2 is installed. Run: pip install "numpy<2". Or
      upgrade that package (torch supports NumPy 2 from 2.3).
    'could not infer dtype of numpy\.|expected np\.ndarray \(got numpy\.ndarray|all ufuncs must have type .numpy\.ufunc|unable to avoid copy while creating an array|unable to convert function return value to a python type.*\(\) -> handle': >-
      A package does not suit this NumPy, which is most often too new. Run: pip install "numpy<2".
    '{thrown}numpy\.(?:ndarray|ufunc|dtype) (?:size changed|has the wrong size)|module compiled against (?:api|abi) version|numpy\.core\.(?:multiarray|umath) failed to import|no module named .numpy\._core': >-
      A package was built against another NumPy than the one installed. Install the last of version 1
      (pip install -U "numpy<2"); if you have that, upgrade to NumPy 2. Or rebuild that package (pip install --force-reinstall
      --no-cache-dir).

- id: compiled-against-another
  cause: package-conflict
  rank: 46
  weight: warning
  cleared_by: [finite-loss]
  unless: |
    RuntimeWarning.*size changed
  cases:
    '{thrown}(?P<package>\w+)[\w.]* (?:size changed, may indicate|has the wrong size, try recompiling)': >-
      A compiled package was built against another $project. If $project was just replaced, restart a
      running notebook. Otherwise install the release that the other package needs, or upgrade both.
    '{thrown}(?P<package>\w+)[\w.]* does not export expected c (?:function|variable)': >-
      Two compiled parts of $project, or of what uses it, are of different releases. Upgrade them together.
    'the _imaging extension was built for another version': >-
      Two releases of Pillow are mixed. Restart a running notebook; if it stays, run: pip install
      --force-reinstall pillow.

- id: mkl-too-new
  cause: library-version-mismatch
  rank: 83
  cases:
    'undefined symbol. iJIT_': 'This torch needs an older MKL. Run: conda install "mkl<2024.1". Or install torch with pip.'
    'libmkl_\w+\.so[.\d]*. cannot open': 'This build needs another MKL. Run: conda install "mkl<2024.1" (2021.4 for libraries that end in .so.1).'

# pip's complaint alone is common and often harmless.
- id: companion-for-another-torch
  cause: library-version-mismatch
  rank: 10
  weight: hint
  confirmed_by: [torch-symbol-undefined]
  not_with: [bug, tensor-bug]
  cleared_by: [finite-loss, progress]
  match: |
    \btorch(?:vision|audio) \S+ requires torch==\S+ but you have torch \d
  fix: Install torch, torchvision and torchaudio in one command, and from one index.

- id: torch-symbol-undefined
  match: |
    undefined symbol. _ZNK?(?:3c10|2at|5torch)

- id: requirements-conflict
  cause: package-conflict
  rank: 47
  weight: fatal
  cleared_by: [built]
  match: |
    because these package versions have conflicting dependencies|ResolutionImpossible
    the conflict is caused by. |\d\w* depends on [\w-]+[<>=]\S+ \S+\x20?\S* depends on [\w-]+[<>=]
  fix: >-
    The requirements contradict each other. Remove or change one of the pins that pip lists under
    "The conflict is caused by".
  fixes:
    'fairseq|omegaconf': 'pip 24.1 refuses the old omegaconf that fairseq needs. Run: pip install "pip<24.1", on Python 3.10 or older. Then install again.'
    'cannot install .* and (?P<name>[a-z][\w.-]*)[<>=~]': >-
      The requirements contradict each other. Remove the pin on $name, or change it to fit what pip lists
      under "The conflict is caused by".

- id: pin-contradicted
  cause: package-conflict
  rank: 48
  weight: fatal
  cleared_by: [built]
  cases:
    'the user requested (?P<pin>[\w.-]+[<>=~!][\w.,<>=!*+]+)\s (?P<other>[\w.-]+(?:\[[\w,-]+\])?\x20\d\S*)\x20depends on (?P<needed>[\w.-]+[<>=~!][\w.,<>=!*+]+(?:\x20and\x20[<>=!][\w.,<>=!*]+)?)': >-
      $other needs $needed, and you pin $pin. Change that pin to fit, or remove it; or choose a release
      of the other that takes yours.
  not_with: [old-omegaconf, several-dependents]

# pip lists those that agree with the pin too.
- id: several-dependents
  match: |
    \x20depends on \S+(?:\x20and\x20\S+)?\s+\S+\x20\d\S*\x20depends on\x20

- id: old-omegaconf
  match: |
    fairseq \S+ depends on omegaconf

- id: packages-drifted
  cause: package-conflict
  rank: 32
  weight: fatal
  traced: packages
  cleared_by: [finite-loss, progress]
  match: |
    (?:Attribute|Type|Key|Name)Error\b|has no attribute|cannot import name|\bmodule named .?\w+\.
    got an unexpected keyword|positional argument|values to unpack|can.t get attribute
    Error.*(?:already (?:used|registered|exists)|duplicate registration)

# These have many other causes, so they rank below the rest.
- id: package-fails-at-import
  cause: package-conflict
  rank: 1
  weight: guess
  traced: packages
  likeliest: true
  cleared_by: [finite-loss, progress]
  match: |
    ^ValueError:
  unless: |
    {gpu-word}|environment variable|\bkey\b|\bpath\b|\bfile\b

- id: argument-not-in-release
  cause: package-conflict
  rank: 30
  weight: fatal
  cleared_by: [finite-loss, progress]
  quoted: true
  cases:
    'TypeError. (?P<name>\w*(?:TrainingArguments|Trainer|(?:SFT|DPO|GRPO|PPO|Lora)Config|PreTrainedModel))\.\w+\(\) got an unexpected keyword': >-
      $name comes from another release than the code or the saved file was written for. Upgrade
      (pip install -U transformers trl peft), or install the releases that the project pins.
    'AttributeError. .(?P<name>\w+(?:Tokenizer(?:Fast)?|Cache)|(?:Bert|Roberta|Llama|Qwen\d|T5|GPT2|CLIP|Whisper)\w*(?:Config|Model)). object has no attribute': >-
      $name was written for an older transformers. Downgrade to the release that the project or the
      model names; if this began with transformers 5, run: pip install "transformers<5".
    'AttributeError. .(?P<name>(?:Seq2Seq)?TrainingArguments|(?:SFT|DPO|GRPO|PPO)Config). object has no attribute': >-
      $name is of another release than the trainer. Give a trl trainer its own config (SFTConfig), or
      install the trl and transformers that the project pins.
    '-packages.(?P<package>\w+)\S*, line \d+, in .* .* (?:[~^]+ )?TypeError.*got an unexpected keyword argument': >-
      $package calls another package, and the two are of different ages. Install the releases that
      the project pins; or upgrade $package, or go back to the other's release of its time.
  unless: |
    \*\*

- id: name-not-in-release
  cause: package-conflict
  rank: 31
  spelt: true
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    '(?:cannot import name .\w+. from|no module named|AttributeError. module) .(?:tensorflow\.(?:python\.)?)?keras\.\w': >-
      The code is for an older Keras. Install the TensorFlow and Keras of its time (2.15 is the last
      with Keras 2), or import the name from its new place under tensorflow.keras or tensorflow.
    'can.t get attribute .(?P<name>\w+). on <module .(?P<package>{well-known})\b': >-
      The file was saved with another release of $project, older or newer, that has $name. Install the
      release that saved it.
    'TypeError. _?unsloth\w*\(\) (?:takes|got|missing)': >-
      Unsloth patches transformers and trl, and is older than they are. Run: pip install -U unsloth
      unsloth_zoo. Or go back to the earlier transformers.
    'AttributeError. module .tensorflow[\w.]*. has no attribute': >-
      The code was written for another TensorFlow, most often an older one. Install that release, or
      look for the name under tf.compat.v1. If the code is the newer, run: pip install -U tensorflow.
    'cannot import name .(?P<name>\w+). from .(?P<package>\w+)[\w.]*. \(.*(?:site|dist)-packages': &other-release >-
      The code was written for another release of $project, most often an older one, that has $name.
      Install the release that the project pins, or one of its time (uv pip install --exclude-newer
      DATE); or upgrade the package that uses it. If the code is the newer, run: pip install -U $project.
  unless: &own-mistake |
    partially initialized|circular import|unknown location|did you mean

- id: name-not-in-project
  cause: package-conflict
  rank: 30
  spelt: true
  published: true
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    'cannot import name .(?P<name>\w+). from .(?P<package>\w+)[''".]': *other-release
    'no module named \W?(?P<package>\w+)\.(?P<name>[\w.]+)[''"]?$': *other-release
    '\bmodule \W?(?P<package>{well-known})(?:\.[\w.]+)?[''"]? has no attribute [''"]?(?P<name>\w+)': *other-release
    # In other packages spelling cannot be checked, so one plain word may be a slip.
    '\bmodule \W?(?P<package>\w+)(?:\.[\w.]+)?[''"]? has no attribute [''"]?(?P<name>\w*(?-i:[A-Z_])\w*)': *other-release
    'could not find (?P<name>\w+) neither in <module .(?P<package>\w+)': *other-release
  unless: *own-mistake

# Where the name is from is not shown, and the project's own modules are left out by their names.
- id: name-not-in-package
  cause: package-conflict
  rank: 1
  weight: guess
  likeliest: true
  cleared_by: [finite-loss, progress, did-without]
  cases:
    'ImportError. cannot import name .(?P<name>\w+). from .(?P<package>\w+)(?:\.[\w.]+)?[''"]?$': *other-release
    '^AttributeError. module .(?P<package>(?-i:[a-z]\w+)). has no attribute .(?P<name>(?-i:[A-Z][a-z]+[A-Z]\w*)).$': *other-release
    'cannot import name .(?P<name>\w+). from .(?P<package>\w+)[\w.]*. \(unknown location': >-
      $package is half installed, is of a release that lacks $name, or is hidden by a folder of its name.
      Leave that folder; or uninstall it, and install the release that the project pins.
  unless: |
    (?:from|module) .(?:{own-module})['".]|module .(?:{well-known})['"]|from .(?:{well-known})['".][^(]*$
