# TensorFlow 2, with the progress bar of Keras.
image: keras
matrix: {framework: tensorflow==2.19.1, cuda: 12.5, gpu: sm86}
workload:
  command: python train.py
  epoch_done: ^Epoch 2/
  loss: 'loss: ([\d.]+)'
