"""The GPU: whether the image can run on it, and whether the workload did."""
