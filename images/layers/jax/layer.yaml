version: 1
about: JAX {{ release }}.
framework: true
catalogue: true
dated: true
from: interpreter
python: "3.11"
builds:
  - cuda: cpu
    pip: ["jax[cpu]=={{ release }}"]
    size: 0.6
    minutes: 1
  - cuda: any
    pip:
      - "jax[cuda{{ cuda_major }}]=={{ release }}"
      - "cuda-toolkit[cublas,cudart,cufft,cupti,cusolver,cusparse,nvjitlink,nvrtc]=={{ cuda }}.*"
    optional_libraries: [/opt/env/*/nvidia/*.so*]
    size: 5
    minutes: 8
