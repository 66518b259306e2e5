version: 1
about: nvcc, for the workload's extensions. It is mounted, and never enters an image.
from: debian
prefix: /opt/toolkit
size: 2
minutes: 3
builds:
  - cuda: ["9.0", 9.1, 9.2, "10.0", 10.1, 10.2]  # no package holds their nvcc; a `base` image may
    conda: [gxx=8, binutils, sysroot_linux-64=2.17]
  - cuda: ["11.0", 11.1, 11.2, 11.3, 11.4, 11.5, 11.6, 11.7, 11.8]
    conda: [gxx=10, binutils, sysroot_linux-64=2.17]
    apt: [libcub-dev, libthrust-dev]
    uses: [debian-nvcc]
    dockerfile: Dockerfile.debian
  - cuda: any
    conda:
      - "cuda-version={{ cuda }}"
      - gxx=12
      - binutils
      - sysroot_linux-64=2.17
      - cuda-nvcc-impl
      - cuda-cudart-dev
      - cuda-driver-dev
      - cuda-nvrtc-dev
      - libcublas-dev
      - libcurand-dev
      - libcusolver-dev
      - libcusparse-dev
    dockerfile: Dockerfile.conda
