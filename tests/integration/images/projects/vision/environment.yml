channels: [pytorch, nvidia, defaults]
dependencies:
  - pytorch=2.9.1
  - pytorch-cuda=12.4
  - torchvision
  - pip: [tqdm]
