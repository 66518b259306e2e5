version: 1
about: nvcc from Debian, unpacked but not installed, which would bring a driver library too.
from: debian
install: false
apt: [nvidia-cuda-toolkit, nvidia-cuda-dev]
components: [non-free]
uses: [installer]
size: 0.3
minutes: 2
builds:
  - cuda: ["11.0", 11.1, 11.2]  # no package holds nvcc 11.0, 11.1, or 11.3 to 11.7
    apt_from: debian:bullseye-slim
    apt_version: 11.2.2-3+deb11u3  # archived.txt has their hashes
    values: {packages: archived}
  - cuda: [11.3, 11.4, 11.5, 11.6, 11.7, 11.8]
    values: {packages: current}
