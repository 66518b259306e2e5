import sys

import docopt
import fast
import six

assert (sys.version_info[:2], six.__version__) == ((3, 6), "1.11.0")
print("epoch 1 with", docopt.__name__, fast.__name__)
