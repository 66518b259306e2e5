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

# Each is a name that a release took away, with the last release that has it.
- id: known-break
  cause: package-conflict
  rank: 49
  several: true
  weight: fatal
  cleared_by: [finite-loss]
  cases:
    'module .numpy. has no attribute .(?:float|int|bool|object|str|complex|long|unicode|typeDict|asscalar)[''".]': 'Run: pip install "numpy<1.24" (1.23.5). Or write the built-in name in place of the alias.'
    'was removed in the numpy 2\.0 release|module .numpy. has no attribute .(?:bool8|product|alltrue|round_|VisibleDeprecationWarning)|no module named .numpy\.lib\.(?:function_base|arraysetops|arraypad)|cannot import name .ComplexWarning|cannot import name .(?:Inf|NaN|infty|float_|row_stack). from .numpy[''"]': 'Run: pip install "numpy<2". Or upgrade the package that uses this name.'
    'numba needs numpy (?P<last>\d\.\d+) or less': 'Run: pip install "numpy==$last.*". Or upgrade numba.'
    'module .numpy. has no attribute .(?:dtypes|exceptions|_no_nep50_warning)|no module named .numpy\.(?:exceptions|typing)': 'NumPy is too old. Run: pip install "numpy==1.26.4". Or a newer one.'
    'module .numpy. has no attribute .(?:trapz|in1d)': 'Run: pip install "numpy<2.4". Or use trapezoid and isin.'
    'cannot convert a symbolic tensor .*to a numpy array': 'TensorFlow before 2.6 needs an older NumPy. Run: pip install numpy==1.19.5. Or upgrade TensorFlow.'
    '.DataFrame. object has no attribute .(?:append|iteritems)|.Series. object has no attribute .iteritems': 'Run: pip install "pandas<2". Or use concat and items.'
    'module .lib. has no attribute .(?:X509_V_FLAG|OpenSSL_add_all)': 'Run: pip install -U pyopenssl cryptography.'
    'urllib3 v2\S* only supports openssl.*compiled with .?openssl': 'Run: pip install "urllib3<2".'
    'canonicalize_version\(\) got an unexpected keyword': 'Run: pip install -U packaging. Or install "setuptools<71".'
    'TypeError. argument of type .bool. is not iterable': 'gradio does not suit this pydantic. Run: pip install pydantic==2.10.6. Or upgrade gradio.'
    'unable to generate pydantic-core schema for <class .starlette': 'Run: pip install fastapi==0.112.2. Or upgrade gradio.'
    'is already used by a transformers (?:config|model)': 'transformers is too new for the package that registers this model. Upgrade that (often vLLM), or install an older transformers: "transformers<4.54" for aimv2.'
    'could not import module .\w+.\. are this object.s requirements': 'A package that transformers imports is broken, most often a torchvision built for another torch. Reinstall torch and torchvision together; the first traceback names any other.'
    'output_attentions. attribute is not supported when using': 'Run: pip install "transformers<4.53". Or load the model with attn_implementation="eager".'
    'unexpected PJRT_\w+ size|has no attribute .GpuAllocatorConfig': 'Install jax, jaxlib and the CUDA plugin of one release: pip install -U "jax[cuda12]".'
    'cannot import name .(?:cuda|cudart|nvrtc). from .cuda[''"]': 'cuda-python 13 moved these modules to cuda.bindings. Run: pip install "cuda-python<13".'
    'this project .nvidia-[\w-]+-cu13. is deprecated': 'For CUDA 13, NVIDIA''s packages have no -cu13 in their names, except cuDNN, NCCL and a few more. Install the name that the message gives.'
    'feature type .\w+. not found. available feature types': 'A newer datasets wrote this data or its cache. Run: pip install -U datasets. Or delete the cache.'
    '.Loader. object has no attribute .max_depth': 'Run: pip install "ruamel.yaml<0.19". Or upgrade hyperpyyaml.'
    'cannot interpret .<StringDtype\(.*as a data type': 'pandas 3 holds text in a type of its own. Run: pip install "pandas<3". Or test for text with pandas.api.types.is_string_dtype.'
    'object has no attribute .__sklearn_tags__': 'An estimator is older than scikit-learn 1.6. Run: pip install "scikit-learn<1.6". Or upgrade its package.'
    'ValueError.*is no longer supported for offsets': 'pandas 3 dropped this name for a frequency. Use the new one, or run: pip install "pandas<3".'
    'this program requires version [\d.]+ of the protocol buffer runtime': 'Two packages bring their own protobuf. Import TensorFlow first, or upgrade the other.'
    'is not a valid Sentinel': 'ray does not suit this click. Run: pip install "click<8.3". Or upgrade ray.'
    '.FieldDescriptor. object has no attribute': 'A package does not suit this protobuf, which is most often too new. Run: pip install "protobuf<4". Or upgrade that package.'
    'unsupported onnx opset version': 'torch is too old for this opset. Export with a lower one, or upgrade torch.'
    'library version \(\d+\) does not match header version': 'dm_control and MuJoCo are of different releases. Run: pip install -U dm_control mujoco.'
    'algorithm only supports \(<class .gym\S*\.spaces.*but (?:Discrete|Box)': 'The environment and the library use gym and gymnasium. Use one for both: stable-baselines3 2 takes gymnasium, and 1 takes gym.'
    '_from_pretrained\(\) missing \d required keyword-only arguments?. .(?:proxies|resume_download)': 'Run: pip install "huggingface_hub<1".'
    'cannot import name .\w+. from .google\.protobuf. \(unknown location': 'protobuf is half installed. Run: pip install --force-reinstall protobuf.'
    '(?:^|: )module .mediapipe. has no attribute .solutions': 'Newer releases have only mediapipe.tasks. Run: pip install mediapipe==0.10.21.'
    'no module named .moviepy\.editor': 'Run: pip install "moviepy<2". Or import from moviepy itself.'
    'module .librosa. has no attribute .output': 'librosa 0.8 dropped it. Write the file with soundfile.write.'
    'type object .MODEL_(?:ARCH|TENSOR). has no attribute': 'gguf is older than the script. Run: pip install -U gguf. Or install llama.cpp''s own gguf-py.'
    'the .tensorflow-gpu. package has been removed': 'Install tensorflow in its place: pip install "tensorflow[and-cuda]".'
    'use_libuv was requested but': 'Set USE_LIBUV=0. Or install torch 2.3 or older.'
    'since ort 1\.9, you are required to explicitly set the providers': 'Pass providers=["CUDAExecutionProvider", "CPUExecutionProvider"] to InferenceSession. Or upgrade onnxruntime.'
    'PY_SSIZE_T_CLEAN macro must be defined': 'Most often Triton loaded a module that another release of it compiled. Delete ~/.triton/cache and the torchinductor_USER folder among the temporary files. If another package raised it, upgrade that.'
    'partially initialized module .torchvision. has no attribute .extension': 'torchvision was built for another torch. Reinstall both in one command, from one index.'
    'cannot import name .cached_download. from .huggingface_hub': 'Run: pip install "huggingface_hub<0.26". Or upgrade the package that imports it (diffusers, sentence-transformers).'
    'cannot import name .HfFolder. from .huggingface_hub|hf_hub_download\(\) got an unexpected keyword argument .use_auth_token': 'Run: pip install "huggingface_hub<1". Or upgrade the package that calls it.'
    'cannot import name .(?:split_torch_state_dict_into_shards|DDUFEntry). from .huggingface_hub|no module named .huggingface_hub\.errors': 'Run: pip install -U huggingface_hub.'
    'no module named .torchvision\.transforms\.functional_tensor': 'Import from torchvision.transforms.functional instead (in basicsr, data/degradations.py). Or install torchvision 0.16.2, with torch 2.1.2.'
    'no module named .torchvision\.models\.utils': 'Import load_state_dict_from_url from torch.hub instead.'
    'no module named .torch\._six|cannot import name .\w+. from .torch\._six': 'torch 2 has no torch._six. Import inf from torch and container_abcs from collections.abc, upgrade the package that uses it, or install the older torch that the code names.'
    'no module named .pytorch_lightning\.metrics': 'Import from torchmetrics instead. Or run: pip install "pytorch-lightning<1.5".'
    'cannot import name ._compare_version. from .torchmetrics': 'Run: pip install torchmetrics==0.11.4. Or import compare_version from lightning_utilities.core.imports.'
    'no module named .pytorch_lightning\.utilities\.distributed': 'Import from pytorch_lightning.utilities.rank_zero instead. Or run: pip install "pytorch-lightning<1.8".'
    'Trainer\S* has no attribute .(?:add|from)_argparse_args|Trainer\.__init__\(\) got an unexpected keyword argument .(?:gpus|resume_from_checkpoint)': 'Run: pip install "pytorch-lightning<2". Or move the code to Lightning 2 (accelerator and devices).'
    'descriptors cannot (?:not )?be created directly|cannot immediately regenerate your protos': 'Run: pip install "protobuf<3.21" (3.20.3).'
    'cannot import name .builder. from .google\.protobuf': 'Run: pip install "protobuf>=3.20.3".'
    'cannot import name .runtime_version. from .google\.protobuf|detected (?:incompatible|mismatched) protobuf gencode': 'Run: pip install -U protobuf.'
    'module .distutils. has no attribute .version': 'Run: pip install setuptools==59.5.0. Or upgrade torch.'
    'unexpected keyword argument .(?:no_python_abi_suffix|use_ninja)': 'This setuptools refuses an option of torch''s BuildExtension. Run: pip install "setuptools<77". Then install again with --no-build-isolation.'
    'cannot import name .packaging. from .pkg_resources': 'Run: pip install "setuptools<70".'
    'no module named .pkg_resources': 'New setuptools has no pkg_resources. Run: pip install "setuptools<81". If pip was building a package, add --no-build-isolation, or give the build that pin in a constraints file. In code of your own, such as setup.py, use importlib.metadata instead.'
    'module .PIL\.Image. has no attribute .(?:ANTIALIAS|LINEAR)|.(?:FreeTypeFont|ImageDraw|ImageFont). object has no attribute .(?:get|text)size': 'Run: pip install "pillow<10" (9.5.0). Or use the new name: LANCZOS, BILINEAR or getbbox.'
    'cannot import name .PILLOW_VERSION': 'Run: pip install "pillow<7". Or upgrade torchvision.'
    'cannot import name .triu. from .scipy\.linalg': 'Run: pip install "scipy<1.13". Or upgrade gensim.'
    'module .scipy\.linalg. has no attribute .tri[lu]': 'Run: pip install "scipy<1.13". Or upgrade JAX.'
    'module .scipy\.misc. has no attribute .(?:im\w+|toimage)|cannot import name .im\w+. from .scipy\.misc': 'Run: pip install scipy==1.1.0 pillow. Or use imageio in its place.'
    'module .tensorflow. has no attribute .(?:contrib|placeholder|Session|InteractiveSession|ConfigProto|GPUOptions|GraphDef|get_default_graph|reset_default_graph|set_random_seed|variable_scope|get_variable|app|flags|gfile|logging|log|random_\w+)[''"]|no module named .tensorflow\.contrib': 'The code is for TensorFlow 1. Install tensorflow==1.15, on Python 3.7; or use tf.compat.v1, which has all but contrib.'
    'your currently installed version of keras is keras 3|no module named .(?:tf_keras|keras\.(?:src\.)?engine)|is not (?:supported|available) (?:in|with) keras 3': 'The code is for Keras 2. Run: pip install tf-keras, and set TF_USE_LEGACY_KERAS=1. Or install the TensorFlow of its time, 2.15 or older.'
    'module .jax\.random. has no attribute .KeyArray|no module named .jax\.linear_util|cannot import name .linear_util. from .jax|module .jax. has no attribute .linear_util': 'Run: pip install jax==0.4.23 jaxlib==0.4.23. Or upgrade the package that uses this name (flax, diffusers, dm-haiku).'
    'jaxlib (?:is )?version (?:is )?[\d.]+(?:,? but this version of jax requires| is newer than and incompatible)': 'Install jax and jaxlib of one release: pip install -U "jax[cuda12]".'
    'load\(\) missing 1 required positional argument. .Loader': 'Call yaml.safe_load in its place. Or run: pip install "pyyaml<6".'
    '\b(?:mel|resample|pad_center|stft|melspectrogram)\(\) takes [01] positional arguments? but': 'librosa 0.10 wants these arguments by name. Name them, or run: pip install "librosa<0.10".'
    'legacy autograd function with non-static forward': 'The code is for torch 1.2 or older. Make forward a @staticmethod and call it with .apply(); or install that torch.'
    'result type float can.t be cast to the desired output type (?:long int|__int64)': 'In YOLO code, this came with torch 1.12. Add .long() to gain in loss.py, update the code, or install "torch<1.12".'
    'unrecognized arguments. --local-rank=\d+': 'torch 2 passes --local-rank. Accept that spelling beside --local_rank, or start with torchrun and read LOCAL_RANK.'
    'infer_schema\(func\). parameter \w+ has unsupported type': 'torch is too old for the package that registers this operator. Upgrade torch, or install an older release of that package (often diffusers).'
    '.(?:Textbox|Button|Row|Chatbot|Gallery|Image|Dropdown). object has no attribute .style[''"]|queue\(\) got an unexpected keyword argument .concurrency_count': 'The code is for gradio 3. Run: pip install "gradio<4".'
    'torchcodec is required for|to support decoding \w+ data, please install .torchcodec': 'torchaudio 2.9 and datasets 4 read audio with TorchCodec. Run: pip install torchcodec, with FFmpeg. Or install "torchaudio<2.9" with its torch, or "datasets<4".'
    'mmcv==\S+ is used but incompatible. please install mmcv(?P<first>>=[\w.]+), (?P<last><=?[\w.]*\w)': 'Run: mim install "mmcv$first,$last" (mmcv-full before 2.0). Or install the mmdet that suits your mmcv.'
    'mmcv==\S+ is used but incompatible': 'Install an mmcv within the range that the message gives: mim install "mmcv==RELEASE".'
    '.Config. object has no attribute .(?:jax_\w+|define_bool_state)': 'A package is for another JAX. Install the jax and jaxlib that it names, or upgrade it (often flax).'
    'validation errors? for PredictBody': 'gradio does not suit this pydantic. Upgrade gradio (3.50.2 or newer), or run: pip install "pydantic<2".'
    'could not interpret optimizer identifier. <(?:tensorflow\.python\.|tf_)?keras': 'Two Keras packages are mixed. Import the model and the optimizer from one; for transformers, pip install tf-keras and set TF_USE_LEGACY_KERAS=1.'
    'module .charset_normalizer. has no attribute .md__mypyc': 'Run: pip install --force-reinstall charset-normalizer.'
    'module .torch. has no attribute .i?rfft[''"]': 'torch 1.8 moved it to torch.fft, with other arguments. Port the call, or install torch 1.7.'
    'cannot import name .AdamW. from .transformers': 'Import AdamW from torch.optim. Or run: pip install "transformers<4.50".'
    'unexpected keyword argument .evaluation_strategy': 'The argument is now eval_strategy. Rename it, or run: pip install "transformers<4.46".'
    'cannot import name .EncoderDecoderCache. from .transformers': 'peft is too new for this transformers. Run: pip install peft==0.10.0. Or upgrade transformers.'
    'cannot import name .clear_device_cache. from .accelerate': 'peft is too new for this accelerate. Upgrade accelerate, or install an older peft.'
    'Accelerator\.\S+ got an unexpected keyword argument': 'transformers and accelerate are of different ages. Upgrade both, or pin accelerate to the release that the project names.'
    '.DynamicCache. object has no attribute .(?:get_max_length|seen_tokens|get_usable_length)': 'The model''s own code is for an older transformers. Install the release that it names, such as "transformers<4.49".'
    'rope_scaling. must be a dictionary with|but transformers does not recognize this architecture|did not match any variant of untagged enum (?:ModelWrapper|PyPreTokenizer)': 'transformers is too old for this model. Run: pip install -U transformers tokenizers.'
    'we now require users to upgrade torch to at least v2\.6': 'Upgrade torch to 2.6 or newer, load safetensors weights, or run: pip install "transformers<4.52".'
    'weights only load failed|UnpicklingError.*(?:allowlisted|unsupported global)|WeightsUnpickler error': 'Since torch 2.6, torch.load refuses pickled objects. If you trust the file, pass weights_only=False, or allow the class with torch.serialization.add_safe_globals; or install "torch<2.6".'
    'module .torch(?:\.utils\._pytree|\.library|\.compiler|\.amp)?. has no attribute .(?:register_pytree_node|register_fake|custom_op|is_compiling|float8_\w+|uint(?:16|32|64)|xpu|get_default_device|GradScaler|compiler?)[''"]': 'torch is too old for the package that uses this name. Upgrade torch, or install an older release of that package (often transformers, diffusers or xformers).'
    'module .torchaudio. has no attribute .(?:AudioMetaData|list_audio_backends|set_audio_backend|info)': 'torchaudio 2.9 dropped this name. Run: pip install "torch<2.9" "torchaudio<2.9". Or upgrade the package that calls it, or remove the call.'
    'dataset scripts are no longer supported|cannot import name .load_metric. from .datasets': 'Install an older datasets: "datasets<4" runs scripts, and "datasets<3" has load_metric.'
    'invalid pattern. .\*\*. can only be an entire path component|loading a dataset cached in a LocalFileSystem is not supported': 'Run: pip install -U datasets. Or pin fsspec==2023.9.2.'
    'module .pyarrow. has no attribute .PyExtensionType': 'Run: pip install "pyarrow<21". Or upgrade datasets.'
    'unexpected keyword argument .proxies': 'Run: pip install "httpx<0.28". Or upgrade openai.'
    'FormatCode\(\) got an unexpected keyword argument .verify': 'Run: pip install yapf==0.40.1.'
    'cannot import name .soft_unicode. from .markupsafe': 'Run: pip install markupsafe==2.0.1. Or upgrade jinja2.'
    'cannot import name .\w+. from .typing_extensions': 'Run: pip install -U typing_extensions. Then restart a running notebook.'
    'BaseSettings. has been moved to the .pydantic-settings|PydanticUserError.*(?:root_validator|is removed|non-annotated attribute)': 'Run: pip install "pydantic<2". Or upgrade the package that uses it.'
    'module .cv2\.dnn. has no attribute .DictValue|module .cv2. has no attribute .(?:gapi_wip|_registerMatType)': 'Uninstall every opencv package, then install one: pip install opencv-python==4.8.0.74, or a current release.'
    'cannot enable executable stack as shared object requires': 'glibc 2.41 refuses this old library. Upgrade the package, or run: patchelf --clear-execstack LIBRARY.'
    'no module named .mmcv\._ext': 'This mmcv has no compiled operators. Uninstall it, then install the build for your torch and CUDA: mim install mmcv (mmcv-full before 2.0).'
    'no module named .mmcv\.(?:runner|parallel)|cannot import name .Config. from .mmcv': 'The code is for mmcv 1. Run: mim install "mmcv-full<2". Or import from mmengine.'
    'AttributeError. .?cython_sources': 'PyYAML before 6.0.1 does not build with Cython 3. Install a newer PyYAML; or run: pip install "cython<3", then install with --no-build-isolation.'
    'extras_require. must be a dictionary whose values': 'This release is too old for today''s build tools. First run: pip install setuptools==65.5.0 "wheel<0.40" "pip<24.1".'
    'please use pip<24\.1 if you need to use this version': 'Run: pip install "pip<24.1". Then install again.'
    'the .sklearn. pypi package is deprecated': 'Install scikit-learn in place of sklearn.'
    'compatibility with cmake < 3\.5 has been removed': 'Run: pip install "cmake<4". Or set CMAKE_POLICY_VERSION_MINIMUM=3.5.'
    'cannot import name .triton_key. from .triton|cannot import name .AttrsDescriptor. from .triton|.(?:CompiledKernel|JITFunction|KernelMetadata). (?:object )?has no attribute|TypeError. must be called with a dataclass type or instance': 'Install the triton that this torch requires, most often an older one (pip check names it).'
    'error.*\bAT_CHECK.? {undeclared}': 'The extension is written for torch before 1.5. Replace AT_CHECK with TORCH_CHECK in its source.'
    'error.*(?:convert|conversion).*\s?.*DeprecatedTypeProperties.*ScalarType': 'The extension is written for torch before 2.6. In its AT_DISPATCH lines, replace .type() with .scalar_type(); or install an older torch.'
    'no module named .triton\.ops': 'Run: pip install -U bitsandbytes. Or install "triton<3.2", with a torch that takes it.'
    '(?P<needed>[\w.-]+[<>=!][\w.,<>=!]+) is required for a normal functioning of this module': 'Run: pip install "$needed". Or upgrade transformers.'
    'ImportError.*requires (?P<package>[\w-]+) >= (?P<needed>[\d.]+\d).*but [\d.]+ was found': 'Run: pip install "$package>=$needed".'
    'object has no attribute .(?:all_tied_weights_keys|get_head_mask)': 'The model''s code is for transformers 4. Run: pip install "transformers<5".'
    'object has no attribute ._supports_sdpa': 'The model''s own code is for an older transformers. Run: pip install "transformers<4.52". Or load it with attn_implementation="eager".'
    'Config. object has no attribute .forced_bos_token_id': 'The model''s own code is for transformers 4. Run: pip install "transformers<5".'
    'unexpected keyword argument .offload_state_dict': 'Run: pip install -U diffusers. Or install "transformers<4.57".'
    'unexpected keyword argument .(?:weights_only|enable_gqa)': 'torch is too old for this argument. Upgrade torch, or remove the argument.'
    'requires .(?P<needed>accelerate>=[\d.]+)': 'Run: pip install -U "$needed". Then restart a running notebook.'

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
  not_with: [old-omegaconf]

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

# What breaks in many ways, but in one place.
- id: broke-in-a-known-place
  cause: package-conflict
  rank: 34
  weight: fatal
  quoted: true
  cleared_by: [finite-loss, progress]
  cases:
    'past_key_values\[0\]\[0\]{lines-on}.*AttributeError. .NoneType': >-
      The model's code is for an older transformers, whose cache was a tuple. Run: pip install
      "transformers<4.54", or the release that the model names. Or pass use_cache=False.
    'ALL_PARALLEL_STYLES{lines-on}.*TypeError. argument of type .NoneType': 'Run: pip install transformers==4.51.3. Or upgrade torch to 2.5 or newer.'
    'ROPE_INIT_FUNCTIONS\[{lines-on}.*KeyError. .default': 'The model''s code is for transformers 4. Run: pip install "transformers<5".'
    'env\.(?:step|reset)\({lines-on}.*ValueError. (?:too many|not enough) values to unpack \(expected [245]\b': >-
      From gym 0.26, and in gymnasium, step returns five values and reset two. Install the release that the
      code is for (pip install "gym<0.26"), or unpack terminated and truncated.
    'rsl_rl.(?:runners|algorithms|utils).{lines-on}.*(?:Key|Value)Error': >-
      The script or its config is for another rsl_rl. Install the release that the project pins: pip
      install rsl-rl-lib==RELEASE.
    'tied\w*\.keys\(\){lines-on}.*AttributeError. .list. object has no attribute .keys': 'The model''s code is for transformers 4. Run: pip install "transformers<5".'
    '\.decode\(.utf-?8.\){lines-on}.*AttributeError. .str. object has no attribute .decode': 'Keras before 2.4 needs an older h5py. Run: pip install "h5py<3". In your own code, drop the decode().'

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
    'no module named .?(?P<package>\w+)\.(?P<name>[\w.]+)[''"]?$': *other-release
    '\bmodule .?(?P<package>{well-known})(?:\.[\w.]+)?[''"]? has no attribute [''"]?(?P<name>\w+)': *other-release
    # In other packages spelling cannot be checked, so one plain word may be a slip.
    '\bmodule .?(?P<package>\w+)(?:\.[\w.]+)?[''"]? has no attribute [''"]?(?P<name>\w*(?-i:[A-Z_])\w*)': *other-release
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
