# From 2.13 on, some eager operations go through Triton, which needs a C compiler to start.
ENV TORCH_DISABLE_NATIVE_JIT=1
