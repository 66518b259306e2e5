# A pyproject.toml that asks for JAX's newest CUDA libraries.
image: jax
matrix: {framework: jax, cuda: 12.8, gpu: sm86}
workload:
  requirements: pyproject.toml
  command: python train.py
  epoch_done: ^epoch 1
  loss: loss (\S+)
