"""Running the gate through Apptainer, on a Slurm node or on this machine."""
