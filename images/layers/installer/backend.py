"""backend.py BACKEND HOOK OUT [PATH...]: calls one hook of a project's build backend (PEP 517).

This runs on the image's Python, which may be 3.6.
"""

import functools
import importlib
import json
import os
import sys

if __name__ == "__main__":
    name, hook, out, *paths = sys.argv[1:]
    sys.path[:1] = map(os.path.abspath, paths)
    module, _, inner = name.partition(":")
    backend = importlib.import_module(module)
    backend = functools.reduce(getattr, filter(None, inner.split(".")), backend)
    if hook == "get_requires_for_build_wheel":
        answer = getattr(backend, hook, list)()
    else:
        answer = getattr(backend, hook, backend.build_wheel)(out)
    with open(os.path.join(out, "answer.json"), "w") as file:
        json.dump(answer, file)
