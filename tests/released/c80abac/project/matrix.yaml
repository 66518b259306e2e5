version: 1
image: lab
matrix:
  - {framework: [python, retired, crashing, unlucky], gpu: cpu}
  - {framework: python, cuda: 11.8, gpu: sm86}
workload:
  path: code
  command: python train.py
  epoch_done: epoch done
  loss: loss (\S+)
  outputs: model
  data: [{source: corpus, target: corpus, version: "1"}]
gate: {grace: 1s}
