# Pieces that patterns share, as {name}. Each is a list of alternatives.

# The stem of an NVIDIA toolkit library, or of a framework's GPU half.
gpu-library: |
  cu(?:dart|blas|dnn|fft|rand|solver|sparse|pti|tensor|file|inj|dss|dla)
  nv(?:rtc|jitlink|toolsext|tx|vm|jpeg|infer|onnxparser|shmem|fatbin|perf|cuvid|parsers)
  nccl|npp[a-z]|zlibwapi|torch_cuda|c10_cuda|caffe2_nvrtc|caffe2_\w*gpu
# The toolkit's programs, and the stems of its headers.
cuda-tool: |
  nvcc|ptxas|cicc|cudafe\+\+|fatbinary|nvdisasm
cuda-header: |
  cuda(?:_(?:runtime|device_runtime|fp\d|bf16|e?gl_|d3d|profiler|occupancy|pipeline|awbarrier|texture_types|surface_types)\w*|e?gl|typedefs|profiler)?
  (?:cu(?:dnn|blas|sparse|solver|rand|fft|pti|complex|tensor)|nccl|npp|nv(?:rtc|tx|toolsext|infer|jpeg|ml|shmem))[\w/]*
  (?:thrust|cub|crt|nv)/[\w/]+|cooperative_groups|helper_(?:cuda|functions|math)
  device_launch_parameters|(?:vector|driver)_types
# The C library's words for a missing file, in the languages that reports most often come in.
no-such-file: |
  no such file|没有那个文件|沒有此一檔案|そのようなファイル|그런 파일이나|Нет такого файла|nicht gefunden
  aucun fichier|no existe el|rio inexistente|non esistente
# What is said after a missing thing's name, and before it.
not-found: |
  (?:is |are |was |were )?(?:not (?:found|loaded|installed)|missing\b)|image not found|file not found
  (?:could not|couldn.t|can.?not|can.t) be (?:found|located|loaded|opened)|can.?not find
  cannot open shared object|no such file|does(?:n.t| not) exist|(?:is |was )?not present|file too short
cannot-load: |
  (?:could not|couldn.t|can.?not|can.t|(?:un|not |n.t )able to|fail(?:ed)? to|error) (?:dynamically )?(?:load|open|find|locate|dlopen)(?:ing)?
  (?:does|did) n.t find|找不到|无法加载
# What is said of the thing that was looked for.
fitting: |
  (?:(?:an?|any|the|your|available|usable|valid|supported|compatible|suitable|working|functional|system|local|installed|required|nvidia)\x20)*
# The names in the toolkit's and the driver's interfaces.
cuda-function: |
  (?-i:(?:cu(?:da|blas|dnn|fft|rand|solver|sparse|pti)?|nccl|nv(?:rtc|ml|tx|jpeg))[A-Z]\w+|nppi\w+)
# What comes before a bare error number.
cuda-error: |
  cuda (?:runtime |driver |api )?(?:error|failure|status)(?:_t| code| number)?[:=(#\s]+
  CUresult[:=(\s]+|cudaSuccess[.\s(]+
# A CUDA call, and what comes before its error number some way after it.
cuda-call: |
  (?-i:\bcu(?:da)?(?:Init|Get|Set|Device|Driver|Runtime|Ctx|Mem|Malloc|Module|Launch|Link|Stream|Func)\w*)
  \bcuda(?:rt)? (?:driver |runtime |library |execution )*(?:init|error|fail|call|api)
code: |
  (?:error|error_t|err|failure|failed|returned|result|status|code)(?:\x20with)?[:=(\[#\s]+
# What comes after a whole number, as opposed to a measurement.
whole: |
  [^\w.%\n]|\.?$|\.[^\d\n]
# What comes before a process's exit code.
exit-code: |
  (?:exit(?:ed with)? (?:code|status)|exited with|return code|non-zero (?:code|status(?: of)?))[\s:=]+
# Lines that name a signal only to say that it will be caught.
signal-handler: |
  (?:install|register)\w* .*handler|handlers? (?:for|installed)|(?-i:SIG[A-Z]+, SIG[A-Z]+)
# The start of a report of failure.
raised: |
  (?:error|exception|fatal)\b
# What comes before an exception's message, which people often paste without the exception's name.
thrown: |
  ^|Error\W+
undeclared: |
  is undefined|was not declared|undeclared|has not been declared|does not name a type
number: |
  -?\d+\.\d+
  -?\d+e[-+]?\d+
not-finite: |
  [-+]?(?:(?:nan|inf)(?:16|32)?\b|infinity\b|1\.#(?:QNAN|IND|INF)|(?-i:nan[A-Z]))
# Text without the word "nan", and what marks a figure as not the training's own.
without-nan: |
  (?:[^n]|n+[^an]|n+a[^n])*
held-out: |
  \b(?:val|eval|test|dev)(?:id\w*?|uation)?[\x20_/.]?
# The names that a loss goes by.
loss: |
  loss\w*|cost|\bppl|\bxent|perplexity|cross.?entropy|\bnll\w*|\belbo|objective(?: function)?|criterion|损失
  train\w*[-_](?:r?mse|mae|error)
# GPU generations, and the ways to ask for at least one of them.
generation: |
  kepler|maxwell|pascal|volta|turing|ampere|\bada\b|hopper|blackwell
or-newer: |
  (?:or|and) (?:newer|higher|later|greater|above|up\b)
exception: |
  (?:[a-z_][\w.]*\.)?(?-i:[A-Z]\w*(?:Error|Exception)|Exception|Error)
gpu-word: |
  cuda|cudnn|cublas|cusolver|cusparse|cufft|curand|gpu|nccl|nvidia|nvml|nvrtc|ptx|\bdnn\b|\bblas\b
  convolution algorithm
failure: |
  error|exception|fatal|fail|abort|panic|what\(\)|cannot|can.t|could not|couldn.t|unable to
  \[E(?:RR\W?)?\]|\bexiting\b|\bsorry\b|错误|❌|✗
# Exceptions that are about the program, whatever their message mentions.
programming-error: |
  (?:Type|Attribute|Name|Key|Index|Syntax|ModuleNotFound|NotImplemented|UnboundLocal)Error
# Mistakes in the use of tensors and devices, which name the GPU although it works.
misuse: |
  same device|should be the same|can.t convert cuda|device-side assert\b|fork(?:ed)? subprocess
  thread. \[[\d,]+\] assertion|torch\.cuda\.\w+Tensor|not implemented for .[A-Z]|only be called in training mode
  (?:must be|expected|is not) an? .?(?:cuda|cpu)\S* (?:tensor|device type|generator)|dimension mis.?match|no supported kernel for gpu
  contiguous (?:input|tensor)|must be contiguous|expected object of|invalid (?:device|gpu) (?:ordinal|id|string)
  \(InvalidArgument\).*(?:dimension|shape|\d-D)|divisible by|not (?:a )?multiple of|batch_per_gpu
# Lines on which words of failure prove nothing: bugs, compilers' options, and a program's own files.
beside-the-point: |
  {programming-error}|{misuse}|\x20-W(?:error|no-)
  \w\.(?:csv|json|ya?ml|txt|h5|pth?|pkl|ckpt|np[yz])\b.*no such file|no such file.*\w\.(?:csv|json|ya?ml|txt|h5|pth?|pkl|ckpt|np[yz])\b
# Words of advice, guesses and choices, as opposed to reports.
hedge: |
  \b(?:if|may|might|in case|ignor\w+|optional|skip\w*|disabl\w+|retry\w*|instead)\b|fall(?:ing|s)? ?back
# How a line starts or ends that only states what is needed.
statement: |
  ^\W*(?:-- |note:|requires\b|requirements?:|this (?:example|sample|demo) )|\b(?:ok|passed|satisfied)\W*$
on-the-cpu: |
  fall(?:ing|s)? ?back|(?:using|use|on|to) (?:the )?cpu|cpu.(?:mode|only)
# Packages whose names a user's own module is unlikely to have.
well-known: |
  numpy|scipy|pandas|sklearn|skimage|matplotlib|librosa|torch(?:vision|audio|text|data|metrics|_geometric)?
  tensorflow|keras|jax|jaxlib|flax|optax|triton|transformers|diffusers|accelerate|peft|trl|timm
  huggingface_hub|(?:pytorch_)?lightning|deepspeed|vllm|gradio|pydantic|ml_dtypes|pyarrow|mmcv|mmdet
  bitsandbytes|xformers|flash_attn|torchao|numba|cupy|tokenizers|unsloth|flashinfer|onnx(?:runtime)?|mmengine
  optimum|ultralytics|sglang|spacy|orbax|chex|haiku|kornia|albumentations|moviepy|speechbrain|setuptools
  langchain(?:_core|_community)?|llama_index|mediapipe|pyannote|paddle(?:ocr|nlp)?|mmseg|mmpose|detectron2|torch_tensorrt
  tensorrt(?:_llm)?|sentence_transformers|ctranslate2|faster_whisper|gym(?:nasium)?|unsloth_zoo|torchcodec
# Others, as a demand for a release names them.
also-known: |
  flash.attn|flash.?attention|sageattention|torchcodec|protobuf|datasets|safetensors|pillow|opencv|h5py
  tensorboard|sentence.transformers|auto.?(?:gptq|awq)|scikit.learn|huggingface.hub
  insightface|einops|omegaconf|tiktoken|sentencepiece|open3d|fastapi|starlette|sgl.kernel
# Names that projects give to their own modules.
own-module: |
  (?:\w+_)?(?:utils?|helpers?|models?|modules?|configs?|data|data_?sets?|(?:data_?)?loaders?|tools|layers?|loss(?:es)?|nets?|networks?)
  my\w*|src|libs?|core|common|main|app|scripts?|tests?|examples?|train(?:er|ing)?|eval\w*|inference|metrics|options|settings
  pipelines?|envs?|engine|backbones?|ops|preprocess\w*|constants|args|hparams|logger|misc|base|experiments?
# Compiled packages that publish wheels.
prebuilt: |
  numpy|scipy|pandas|pillow|tokenizers|sentencepiece|matplotlib|scikit.(?:learn|image)|spacy|thinc|blis
  numba|llvmlite|grpcio|onnx|opencv.python|h5py|faiss.cpu|pyarrow|tiktoken|pydantic.core|safetensors|av
# Packages whose releases each serve only a few Pythons.
python-bound: |
  torch(?:vision|audio|text|codec)?|tensorflow[\w-]*|jaxlib|onnxruntime[\w-]*|open3d|mediapipe|paddlepaddle[\w-]*|faiss-\w+
  (?:coqui-)?tts|numpy|scipy|numba|llvmlite|ray|vllm|xformers|ctranslate2|bpy|tflite-runtime|kokoro|spleeter
# From a line of source code in a traceback to the exception below it.
lines-on: |
  (?:[^\n]*\n){0,6}
# What comes before the name of a package whose build failed.
build-of: |
  (?:failed (?:building wheel for|to build)|could not build wheels for) \W?
# What comes before a name that Thrust or CUB does not have, as nvcc says it.
thrust-lacks: |
  namespace .thrust[\w:]*. has no member .
cub-lacks: |
  namespace .cub[\w:]*. has no member .
