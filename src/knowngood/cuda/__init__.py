"""What is true of toolkits, drivers, GPUs, binaries and logs, whatever the project."""
