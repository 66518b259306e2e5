# TensorFlow 1.15, which needs the Python, NumPy and protobuf of its time.
image: graph
matrix: {framework: tensorflow==1.15.5, gpu: cpu}
workload:
  command: python train.py
  epoch_done: ^epoch 1
  loss: loss (\S+)
