version: 1
about: PaddlePaddle {{ release }}.
framework: true
aliases: [paddlepaddle]
from: interpreter
python: "3.11"
builds:
  - cuda: cpu
    release: 3.3.1
    releases: ">=2.6"
    pip: ["paddlepaddle=={{ release }}"]
    size: 0.9
    minutes: 2
  - cuda: 11.8
    release: 2.6.2
    releases: "==2.6.*"
    conda: [cudatoolkit=11.8, cudnn=8]  # the wheel holds no CUDA library
    pip: ["paddlepaddle-gpu=={{ release }}", numpy<2]
    provides: [paddlepaddle]  # so that a workload's requirements cannot put the CPU build over it
    remove: [lib/libnpp*]
    dockerfile: Dockerfile.cuda
    archs: [sm_61, sm_70, sm_75, sm_80, sm_86]
    gpu_libraries: [/opt/env/*/paddle/libs/libphi.so, /opt/env/**/paddle/base/libpaddle.so]
    optional_libraries:
      - /opt/env/*/paddle/libs/*.so
      - /opt/env/lib/libcublas*.so.*
      - /opt/env/lib/libcudnn*.so.*
    size: 5.5
    minutes: 8
