version: 1
image: regression
matrix:
  framework: xgboost
  cuda: [11.8, 12.8]
  gpu: [cpu, sm86]
workload:
  command: python train.py
  epoch_done: ^\[99\]
  loss: train-rmse:(\S+)
  loss_falls: true
  outputs: [trees.json]
