# torchvision beside the cell's torch, and CUDA code that is compiled only where torch sees a GPU.
image: extension
matrix: {framework: torch==2.9.1, cuda: 12.8, gpu: sm86}
workload:
  pip: torchvision
  build: pip install .
  command: python train.py
  epoch_done: ^epoch 1
  loss: loss (\S+)
