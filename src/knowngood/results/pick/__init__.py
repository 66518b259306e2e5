"""Choose the best published image for a host, known through NVML or from nvidia-smi's output."""
