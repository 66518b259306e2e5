# A repository of 2018: Python 3.6, a setup.py that computes its list, a source package, and C code.
image: old
matrix: {framework: python, gpu: cpu}
workload:
  requirements: setup.py
  as_of: 2018-06-01
  build: pip install -e .
  command: cd /tmp && python -m oldnet
  epoch_done: ^epoch 1
gate: {grace: 1s}
