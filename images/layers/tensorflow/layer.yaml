version: 1
about: TensorFlow {{ release }}.
framework: true
catalogue: true
dated: true
aliases: [tf]
from: interpreter
python: "3.11"
gpu_libraries: [/opt/env/*/_pywrap_tensorflow_internal.so]
optional_libraries: [/opt/env/*/nvidia/*.so*, /opt/env/lib/libcu*.so.*]
size: 5.5
minutes: 8
builds:
  - &cpu
    cuda: cpu
    releases: "<2.1"
    pip: ["tensorflow=={{ release }}"]
    constraints: &old [protobuf<3.21, numpy<1.20, h5py<3]
    size: 1.2
    minutes: 2
  - &renamed
    <<: *cpu
    releases: "<2.10"
    pip: ["tensorflow-cpu=={{ release }}"]
    provides: [tensorflow]
    constraints: &middling [protobuf<3.21, numpy<1.24]
  - <<: *renamed
    releases: ">=2.10"
    constraints: []

  # Up to 2.14 a wheel holds no CUDA library, and looks for them on the search path.
  - &apart
    cuda: "10.0"
    conda: ["cudatoolkit={{ cuda }}", cudnn=7.6]
    pip: ["tensorflow-gpu=={{ release }}"]
    provides: [tensorflow]
    constraints: *old
    remove: [lib/libnpp*]
    dockerfile: Dockerfile.conda
  - &joined
    <<: *apart
    cuda: 10.1
    pip: ["tensorflow=={{ release }}"]
    provides: []
    constraints: *middling
  - <<: *joined
    cuda: ["11.0", 11.2]
    conda: ["cudatoolkit={{ cuda }}", cudnn=8]
  - <<: *joined
    cuda: 11.8
    conda: [cudatoolkit=11.8, cudnn=8]
    pip: ["tensorflow=={{ release }}", nvidia-cuda-nvcc-cu11==11.8.*]  # for XLA's ptxas
    constraints: [numpy<2]
    gpu_libraries: &split [/opt/env/*/libtensorflow_cc.so.2]

  - &wheels
    cuda: any
    releases: "<2.20"
    pip: ["tensorflow[and-cuda]=={{ release }}"]
    gpu_libraries: *split
    dockerfile: Dockerfile.wheels
  - <<: *wheels
    releases: ">=2.20"
    pip:
      - "tensorflow[and-cuda]=={{ release }}"
      - "cuda-toolkit[cublas,cudart,cufft,cupti,curand,cusolver,cusparse,nvjitlink,nvrtc]=={{ cuda }}.*"
