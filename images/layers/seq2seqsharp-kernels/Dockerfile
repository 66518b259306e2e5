# It loads CUDA's libraries by names without a version, and they load one another.
RUN mkdir -p /opt/knowngood/cuda && cd /opt/knowngood/cuda \
 && for name in cublas curand nvrtc; do \
      for file in /opt/env/lib/lib$name*.so.* /usr/local/cuda/lib64/lib$name*.so.*; do \
        [ ! -e "$file" ] || ln -sf "$file" .; \
      done; \
      ln -s "$(ls lib$name.so.* | head -n 1)" lib$name.so || exit; \
    done
ENV LD_LIBRARY_PATH=/opt/knowngood/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    OCRFIX_KERNELS=/opt/knowngood/seq2seqsharp-kernels
RUN --mount=type=bind,source=entrypoints/ocrfix/backends/seq2seqsharp_kernels.py,target=/mnt/kernels.py \
    HOME=/dev/shm TMPDIR=/dev/shm python -B /mnt/kernels.py --arch sm{{ sm }} --out $OCRFIX_KERNELS
