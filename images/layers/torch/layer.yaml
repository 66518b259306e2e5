version: 1
about: PyTorch {{ release }}.
framework: true
catalogue: true
aliases: [pytorch]
from: interpreter
python: "3.11"
pip: ["torch=={{ release }}", numpy]
gpu_libraries: ["/opt/env/*/libtorch_cuda*.so"]
optional_libraries: [/opt/env/*/libcublas*.so.*, /opt/env/**/libcudnn*.so.*]
size: 5.5
minutes: 10
builds:
  - &conda
    source: conda-forge
    cuda: cpu
    releases: ">=2.3"
    conda: ["pytorch=={{ release }} cpu_generic*", numpy]
    pip: []
    provides: [torch]
    size: 0.8
    minutes: 2
  - <<: *conda
    releases: ">=2,<2.3"
    conda: ["pytorch=={{ release }} cpu_generic*", numpy<2]
    constraints: [numpy<2]
  - <<: *conda
    releases: "<2"
    python: "3.9"
    conda: ["pytorch=={{ release }} cpu*", numpy<2, mkl<2024.1]
    constraints: [numpy<2]
  - &conda-cuda
    source: conda-forge
    cuda: 11.1
    releases: "==1.9.1"
    python: "3.9"
    pythons: "==3.9"
    conda: [pytorch==1.9.1 cuda111*, cudnn=8.2, numpy<2]  # the cuDNN it was built with
    pip: []
    provides: [torch]
    constraints: [numpy<2]
    size: 7
  - <<: *conda-cuda
    cuda: any
    releases: "<2.3"
    pythons: ">=3.6"
    conda: ["pytorch=={{ release }} cuda{{ cuda_digits }}*", numpy<2, mkl<2024.1]
  - &recent-conda-cuda
    source: conda-forge
    releases: "<2.6"
    cuda: any
    python: "3.10"
    conda: ["pytorch=={{ release }} cuda{{ cuda_digits }}*", numpy]
    pip: []
    provides: [torch]
  - <<: *recent-conda-cuda
    releases: ">=2.6"
    python: "3.13"
    remove: [bin/nvcc, nvvm/bin, targets/*/bin/nvcc]  # they come with Triton, which needs only ptxas
    size: 7

  # Wheels. On PyTorch's own index a version has a suffix, such as +cu118.
  - releases: "<1.5"
    python: "3.7"
    pip: ["torch=={{ release }}{{ suffix }}", numpy<2]
    gpu_libraries: [/opt/env/*/libtorch.so]
    size: 1.8
  - releases: "<1.13"
    python: "3.9"
    pip: ["torch=={{ release }}{{ suffix }}", numpy<2]
    size: 4
  - releases: "<2.1"
    python: "3.10"
    pip: ["torch=={{ release }}{{ suffix }}", numpy<2]
  - releases: "<2.5"
    pip: ["torch=={{ release }}{{ suffix }}", numpy<2]
  - pip: ["torch=={{ release }}{{ suffix }}", numpy]
    size: 7
