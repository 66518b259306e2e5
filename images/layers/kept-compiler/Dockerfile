ENV PATH=$PATH:/opt/gcc/bin CC=/opt/gcc/bin/gcc CXX=/opt/gcc/bin/g++ TORCH_DISABLE_NATIVE_JIT=0
