version: 1
framework: true
from: python
