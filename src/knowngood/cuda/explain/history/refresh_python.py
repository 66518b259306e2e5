"""Write the history of Python's standard library, by asking one interpreter of each release.

python -m knowngood.cuda.explain.history.refresh_python PYTHON ...
"""

import json
import lzma
import subprocess
import sys

from packaging.version import Version

from knowngood.cuda.explain.history import DATA, PYTHON, SUFFIX
from knowngood.cuda.explain.history.interface import Names
from knowngood.cuda.explain.history.refresh import table

# For Python 3.6 too. A deprecated name is often served on demand and left out of dir(), so each
# release is also asked for the names of the one before.
_SURVEY = """
import importlib, json, os, pkgutil, sys, types
earlier, found = json.load(sys.stdin), {}
home = os.path.dirname(os.__file__)
acting = {"antigravity", "this", "idlelib", "test", "tests", "turtledemo"}  # when imported
def visit(name):
    last = name.rpartition(".")[2]
    if last.startswith("_") or last in acting:
        return
    try:
        module = importlib.import_module(name)
    except Exception:
        return
    def is_own(each):
        value = getattr(module, each, sys)
        return not isinstance(value, types.ModuleType) or value.__name__.startswith(name + ".")
    names = {each for each in dir(module) + earlier.get(name, []) if not each.startswith("_")}
    found[name] = sorted(filter(is_own, names))
    for inner in pkgutil.iter_modules(getattr(module, "__path__", []) if last == name else []):
        visit(name + "." + inner.name)
listed = pkgutil.iter_modules([home, os.path.join(home, "lib-dynload")])
for name in sorted({each.name for each in listed} | set(sys.builtin_module_names)):
    visit(name)
json.dump(found, sys.stdout)
"""


def _ask(python: str, code: str, given: str = "") -> str:
    command = [python, "-I", "-S", "-W", "ignore", "-c", code]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def survey(pythons: list[str]) -> list[tuple[str, Names]]:
    """Each release's public modules and their names, oldest first."""
    ask = "import sys; print('%d.%d' % sys.version_info[:2])"
    releases = []
    earlier = "{}"
    for release, python in sorted((Version(_ask(each, ask)), each) for each in pythons):
        earlier = _ask(python, _SURVEY, earlier)
        modules = {name: set(names) for name, names in json.loads(earlier).items()}
        releases.append((str(release), modules))
    return releases


if __name__ == "__main__":
    (DATA / f"{PYTHON}{SUFFIX}").write_bytes(lzma.compress(table(survey(sys.argv[1:])).encode()))
