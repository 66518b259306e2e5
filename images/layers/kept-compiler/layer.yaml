version: 1
about: A C and C++ compiler that stays in the image, for code that compiles as it runs.
prefix: /opt/gcc
conda: [gcc=12, gxx=12, binutils, sysroot_linux-64=2.28, make, libxcrypt]
size: 0.6
minutes: 1
