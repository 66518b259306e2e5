version: 1
about: The installer. Later steps mount it, so it never enters an image.
tool: true
from: debian
prefix: /opt/installer
install: false
conda: [python=3.11]
pip: [py-rattler, uv]
