# A conda environment from another machine, and torch.compile.
image: vision
matrix: {framework: torch==2.9.1, gpu: cpu}
workload:
  requirements: environment.yml
  compiler: true
  command: python train.py
  epoch_done: ^epoch 1
  loss: loss (\S+)
