version: 1
about: The supervisor's own Python and tools, kept apart from the workload's packages.
tool: true
from: debian
prefix: /opt/monitors
conda: [python=3.11]
pip: [nvidia-ml-py, py-spy]
