"""A machine's driver and GPUs, from NVML or from what nvidia-smi printed."""
