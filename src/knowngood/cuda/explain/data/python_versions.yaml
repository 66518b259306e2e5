# Python packages that are too new, or too old, for each other.

- id: numpy-abi
  cause: package-conflict
  rank: 50
  confirmed_by: [bug]
  cleared_by: [finite-loss]
  cases:
    'compiled using numpy 1\.x cannot be run in|numpy 2[\d.]+ as it may crash|numpy\.dtype size changed.*expected 96 from c header, got 88|_ARRAY_API not found|RuntimeError. numpy is not available': >-
      A package was built for NumPy 1, and NumPy 2 is installed. Run: pip install "numpy<2". Or
      upgrade that package (torch supports NumPy 2 from 2.3).
    'ValueError. numpy\.(?:ndarray|ufunc|dtype) (?:size changed|has the wrong size)|module compiled against (?:api|abi) version|numpy\.core\.(?:multiarray|umath) failed to import|no module named .numpy\._core': >-
      A package was built against another NumPy than the one installed. Upgrade NumPy within
      version 1 (pip install -U "numpy<2"), or rebuild that package (pip install --force-reinstall
      --no-cache-dir).

# Each is a name that a release took away, with the last release that has it.
- id: known-break
  cause: package-conflict
  rank: 49
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'module .numpy. has no attribute .(?:float|int|bool|object|str|complex|long|unicode|typeDict|asscalar)[''".]': 'Run: pip install "numpy<1.24" (1.23.5). Or write the built-in name in place of the alias.'
    'was removed in the numpy 2\.0 release|module .numpy. has no attribute .(?:bool8|product|alltrue|round_|VisibleDeprecationWarning)|no module named .numpy\.lib\.(?:function_base|arraysetops|arraypad)|cannot import name .ComplexWarning': 'Run: pip install "numpy<2". Or upgrade the package that uses this name.'
    'numba needs numpy (?P<last>\d\.\d+) or less': 'Run: pip install "numpy==$last.*". Or upgrade numba.'
    'cannot import name .cached_download. from .huggingface_hub': 'Run: pip install "huggingface_hub<0.26". Or upgrade the package that imports it (diffusers, sentence-transformers).'
    'cannot import name .HfFolder. from .huggingface_hub|hf_hub_download\(\) got an unexpected keyword argument .use_auth_token': 'Run: pip install "huggingface_hub<1". Or upgrade the package that calls it.'
    'cannot import name .(?:split_torch_state_dict_into_shards|DDUFEntry). from .huggingface_hub|no module named .huggingface_hub\.errors': 'Run: pip install -U huggingface_hub.'
    'no module named .torchvision\.transforms\.functional_tensor': 'Import from torchvision.transforms.functional instead (in basicsr, data/degradations.py). Or install torchvision 0.16.2, with torch 2.1.2.'
    'no module named .torchvision\.models\.utils': 'Import load_state_dict_from_url from torch.hub instead.'
    'no module named .torch\._six|cannot import name .\w+. from .torch\._six': 'torch 2 has no torch._six. Import inf from torch and container_abcs from collections.abc, upgrade the package that uses it, or install the older torch that the code names.'
    'no module named .pytorch_lightning\.utilities\.distributed': 'Import from pytorch_lightning.utilities.rank_zero instead. Or run: pip install "pytorch-lightning<1.8".'
    'Trainer\S* has no attribute .(?:add|from)_argparse_args|Trainer\.__init__\(\) got an unexpected keyword argument .(?:gpus|resume_from_checkpoint)': 'Run: pip install "pytorch-lightning<2". Or move the code to Lightning 2 (accelerator and devices).'
    'descriptors cannot (?:not )?be created directly': 'Run: pip install "protobuf<3.21" (3.20.3).'
    'cannot import name .builder. from .google\.protobuf': 'Run: pip install "protobuf>=3.20.3".'
    'cannot import name .runtime_version. from .google\.protobuf|detected (?:incompatible|mismatched) protobuf gencode': 'Run: pip install -U protobuf.'
    'module .distutils. has no attribute .version': 'Run: pip install setuptools==59.5.0. Or upgrade torch.'
    'cannot import name .packaging. from .pkg_resources': 'Run: pip install "setuptools<70".'
    'no module named .pkg_resources': 'Run: pip install "setuptools<81". If pip was building a package, add --no-build-isolation.'
    'module .PIL\.Image. has no attribute .(?:ANTIALIAS|LINEAR)|.(?:FreeTypeFont|ImageDraw|ImageFont). object has no attribute .(?:get|text)size': 'Run: pip install "pillow<10" (9.5.0). Or use the new name: LANCZOS, BILINEAR or getbbox.'
    'cannot import name .PILLOW_VERSION': 'Run: pip install "pillow<7". Or upgrade torchvision.'
    'cannot import name .triu. from .scipy\.linalg': 'Run: pip install "scipy<1.13". Or upgrade gensim.'
    'module .scipy\.linalg. has no attribute .tri[lu]': 'Run: pip install "scipy<1.13". Or upgrade JAX.'
    'module .scipy\.misc. has no attribute .(?:im\w+|toimage)|cannot import name .im\w+. from .scipy\.misc': 'Run: pip install scipy==1.1.0 pillow. Or use imageio in its place.'
    'module .tensorflow. has no attribute .(?:contrib|placeholder|Session|InteractiveSession|ConfigProto|GPUOptions|GraphDef|get_default_graph|reset_default_graph|set_random_seed|variable_scope|get_variable|app|flags|gfile|logging|log|random_\w+)[''"]|no module named .tensorflow\.contrib': 'The code is for TensorFlow 1. Install tensorflow==1.15, on Python 3.7; or use tf.compat.v1, which has all but contrib.'
    'your currently installed version of keras is keras 3|no module named .(?:tf_keras|keras\.(?:src\.)?engine)|is not (?:supported|available) (?:in|with) keras 3': 'The code is for Keras 2. Run: pip install tf-keras, and set TF_USE_LEGACY_KERAS=1. Or install the TensorFlow of its time, 2.15 or older.'
    'module .jax\.random. has no attribute .KeyArray|no module named .jax\.linear_util|cannot import name .linear_util. from .jax|module .jax. has no attribute .linear_util': 'Run: pip install jax==0.4.23 jaxlib==0.4.23. Or upgrade the package that uses this name (flax, diffusers, dm-haiku).'
    'jaxlib (?:is )?version [\d.]+(?:, but this version of jax requires| is newer than and incompatible)': 'Install jax and jaxlib of one release: pip install -U "jax[cuda12]".'
    'cannot import name .AdamW. from .transformers': 'Import AdamW from torch.optim. Or run: pip install "transformers<4.50".'
    'unexpected keyword argument .evaluation_strategy': 'The argument is now eval_strategy. Rename it, or run: pip install "transformers<4.46".'
    'cannot import name .EncoderDecoderCache. from .transformers': 'peft is too new for this transformers. Run: pip install peft==0.10.0. Or upgrade transformers.'
    'cannot import name .clear_device_cache. from .accelerate': 'peft is too new for this accelerate. Upgrade accelerate, or install an older peft.'
    'Accelerator\.\S+ got an unexpected keyword argument': 'transformers and accelerate are of different ages. Upgrade both, or pin accelerate to the release that the project names.'
    '.DynamicCache. object has no attribute .(?:get_max_length|seen_tokens|get_usable_length)': 'The model''s own code is for an older transformers. Install the release that it names, such as "transformers<4.49".'
    'rope_scaling. must be a dictionary with|but transformers does not recognize this architecture|did not match any variant of untagged enum (?:ModelWrapper|PyPreTokenizer)': 'transformers is too old for this model. Run: pip install -U transformers tokenizers.'
    'we now require users to upgrade torch to at least v2\.6': 'Upgrade torch to 2.6 or newer, load safetensors weights, or run: pip install "transformers<4.52".'
    'weights only load failed': 'Since torch 2.6, torch.load refuses pickled objects. If you trust the file, pass weights_only=False; or install "torch<2.6".'
    'module .torch(?:\.utils\._pytree|\.library|\.compiler|\.amp)?. has no attribute .(?:register_pytree_node|register_fake|custom_op|is_compiling|float8_\w+|uint(?:16|32|64)|xpu|get_default_device|GradScaler|compiler?)[''"]': 'torch is too old for the package that uses this name. Upgrade torch, or install an older release of that package (often transformers, diffusers or xformers).'
    'module .torchaudio. has no attribute .(?:AudioMetaData|list_audio_backends|set_audio_backend|info)': 'Install torch and torchaudio 2.8 or older. Or upgrade the package that uses this name.'
    'dataset scripts are no longer supported|cannot import name .load_metric. from .datasets': 'Install an older datasets: "datasets<4" runs scripts, and "datasets<3" has load_metric.'
    'invalid pattern. .\*\*. can only be an entire path component|loading a dataset cached in a LocalFileSystem is not supported': 'Run: pip install -U datasets. Or pin fsspec==2023.9.2.'
    'module .pyarrow. has no attribute .PyExtensionType': 'Run: pip install "pyarrow<21". Or upgrade datasets.'
    'unexpected keyword argument .proxies': 'Run: pip install "httpx<0.28". Or upgrade openai.'
    'FormatCode\(\) got an unexpected keyword argument .verify': 'Run: pip install yapf==0.40.1.'
    'cannot import name .soft_unicode. from .markupsafe': 'Run: pip install markupsafe==2.0.1. Or upgrade jinja2.'
    'cannot import name .\w+. from .typing_extensions': 'Run: pip install -U typing_extensions. Then restart a running notebook.'
    'BaseSettings. has been moved to the .pydantic-settings': 'Run: pip install "pydantic<2". Or upgrade the package that uses it.'
    'module .cv2\.dnn. has no attribute .DictValue|module .cv2. has no attribute .(?:gapi_wip|_registerMatType)': 'Uninstall every opencv package, then install one: pip install opencv-python==4.8.0.74, or a current release.'
    'no module named .mmcv\._ext': 'This mmcv has no compiled operators. Uninstall it, then install the build for your torch and CUDA: mim install mmcv (mmcv-full before 2.0).'
    'no module named .mmcv\.(?:runner|parallel)|cannot import name .Config. from .mmcv': 'The code is for mmcv 1. Run: mim install "mmcv-full<2". Or import from mmengine.'
    'AttributeError. .?cython_sources': 'PyYAML before 6.0.1 does not build with Cython 3. Install a newer PyYAML; or run: pip install "cython<3", then install with --no-build-isolation.'
    'extras_require. must be a dictionary whose values': 'This release is too old for today''s build tools. First run: pip install setuptools==65.5.0 "wheel<0.40" "pip<24.1".'
    'please use pip<24\.1 if you need to use this version': 'Run: pip install "pip<24.1". Then install again.'
    'the .sklearn. pypi package is deprecated': 'Install scikit-learn in place of sklearn.'
    'compatibility with cmake < 3\.5 has been removed': 'Run: pip install "cmake<4". Or set CMAKE_POLICY_VERSION_MINIMUM=3.5.'
    'cannot import name .triton_key. from .triton|cannot import name .AttrsDescriptor. from .triton': 'Install the triton that this torch requires (pip check names it).'
    'error.*\bAT_CHECK.? {undeclared}': 'The extension is written for torch before 1.5. Replace AT_CHECK with TORCH_CHECK in its source.'
    'error.*(?:convert|conversion).*DeprecatedTypeProperties.*ScalarType': 'The extension is written for torch before 2.6. In its AT_DISPATCH lines, replace .type() with .scalar_type(); or install an older torch.'
    'no module named .triton\.ops': 'Run: pip install -U bitsandbytes. Or install "triton<3.2", with a torch that takes it.'
    '(?P<needed>[\w.-]+[<>=!][\w.,<>=!]+) is required for a normal functioning of this module': 'Run: pip install "$needed". Or upgrade transformers.'
    'ImportError.*requires (?P<package>[\w-]+) >= (?P<needed>[\d.]+\d).*but [\d.]+ was found': 'Run: pip install "$package>=$needed".'
    'object has no attribute .(?:all_tied_weights_keys|get_head_mask)': 'The model''s code is for transformers 4. Run: pip install "transformers<5".'
    'requires .(?P<needed>accelerate>=[\d.]+)': 'Run: pip install -U "$needed". Then restart a running notebook.'

- id: mkl-too-new
  cause: library-version-mismatch
  rank: 83
  cases:
    'undefined symbol. iJIT_': 'This torch needs an older MKL. Run: conda install "mkl<2024.1". Or install torch with pip.'
    'libmkl_\w+\.so[.\d]*. cannot open': 'This build needs another MKL. Run: conda install "mkl<2024.1" (2021.4 for libraries that end in .so.1).'

- id: requirements-conflict
  cause: package-conflict
  rank: 47
  weight: fatal
  cleared_by: [built]
  match: |
    because these package versions have conflicting dependencies|ResolutionImpossible
  fix: >-
    The requirements contradict each other. Loosen or change one of the pins that pip lists under
    "The conflict is caused by".

- id: argument-not-in-release
  cause: package-conflict
  rank: 30
  weight: fatal
  cleared_by: [finite-loss, progress]
  quoted: true
  cases:
    'TypeError. (?P<name>\w*(?:TrainingArguments|Trainer|(?:SFT|DPO|GRPO|PPO|Lora)Config|PreTrainedModel))\.\w+\(\) got an unexpected keyword': >-
      $name comes from another release than the code was written for. Install the transformers,
      trl or peft that the project pins, or one of its time; or use the argument's new name.
    'AttributeError. .(?P<name>\w+(?:Tokenizer(?:Fast)?|Cache)|(?:Bert|Roberta|Llama|Qwen\d|T5|GPT2|CLIP|Whisper)\w*(?:Config|Model)). object has no attribute': >-
      $name does not suit this transformers. Install the release that the project or the model
      names, which is usually an older one.
    '-packages.(?P<package>\w+)\S*, line \d+, in .* .* (?:[~^]+ )?TypeError.*got an unexpected keyword argument': >-
      $package calls another package, and the two are of different ages. Install the releases that
      the project pins; or upgrade $package, or go back to the other's release of its time.
  unless: |
    \*\*

- id: name-not-in-release
  cause: package-conflict
  rank: 31
  weight: fatal
  cleared_by: [finite-loss, progress]
  cases:
    'cannot import name .(?P<name>\w+). from .(?P<package>\w+)[\w.]*. \(.*(?:site|dist)-packages': &other-release >-
      The installed $package has no $name: the code was written for another release of it. Install
      the release that the project pins, or one of its time (uv pip install --exclude-newer DATE);
      or upgrade both $package and the package that uses it.
    'cannot import name .(?P<name>\w+). from .(?P<package>{well-known})[''".]': *other-release
    'no module named .(?P<package>{well-known})\.(?P<name>[\w.]+)[''"]$': *other-release
    'AttributeError. module .(?P<package>{well-known})(?:\.[\w.]+)?. has no attribute .(?P<name>\w+)': *other-release
  unless: |
    partially initialized|circular import|unknown location|did you mean
