import sys
import zipfile

import pytest

from knowngood.cuda.explain import history
from knowngood.cuda.explain.history import refresh, refresh_python
from knowngood.cuda.explain.history.interface import Reader

OLD = {
    "__init__.py": "from .core import *\nfrom os import path",
    "core.py": "def swim(speed=1): ...\nclass Otter:\n  def __init__(self): self.paws = 4",
    "legacy.py": "",
}
NEW = {
    "__init__.py": "from .core import *",
    "core.py": "def swim(pace): ...\nclass Otter:\n  tail: int\ntry:\n  DEPTH = 1\nfinally: ...",
}


def rows(tmp_path, *releases):
    reader = Reader("otter")

    def read(files):
        with zipfile.ZipFile(tmp_path / "otter.whl", "w") as wheel:
            for name, source in files.items():
                wheel.writestr(f"otter/{name}", source)
        return reader.read(tmp_path / "otter.whl")

    text = refresh.table((str(number), read(each)) for number, each in enumerate(releases, 1))
    return {
        (owner, name): (first, gone)
        for owner, first, gone, names in (line.split("\t") for line in text.splitlines())
        for name in names.split()
    }


def test_it_dates_what_comes_and_goes(tmp_path):
    found = rows(tmp_path, OLD, NEW)
    assert found["otter.legacy", "."] == found["Otter", "paws"] == ("", "2")
    assert found["swim()", "speed"] == ("", "2")
    assert found["swim()", "!pace"] == found["Otter.__init__()", "tail"] == ("2", "")
    assert (found["otter", "DEPTH"], found["otter", "Otter"]) == (("2", ""), ("", ""))
    assert ("otter", "path") not in found


def test_a_name_that_was_soon_put_back_is_dated_by_its_gap(tmp_path):
    assert rows(tmp_path, OLD, NEW, OLD)["otter.legacy", "."] == ("", "2")


def test_a_stub_adds_the_names_that_are_compiled(tmp_path):
    found = rows(tmp_path, OLD | {"core.pyi": "def dive(): ..."}, OLD)
    assert (found["otter", "dive"], found["otter", "swim"]) == (("", "2"), ("", ""))


def test_a_star_brings_only_what_is_listed(tmp_path):
    found = rows(tmp_path, OLD | {"core.py": '__all__ = ["swim"]\n' + OLD["core.py"]})
    assert ("otter", "swim") in found
    assert ("otter", "Otter") not in found


def test_a_file_that_cannot_be_parsed_drops_no_name(tmp_path):
    assert rows(tmp_path, OLD, OLD | {"core.py": "def ("})["otter", "swim"] == ("", "")


@pytest.mark.parametrize("package", refresh.PACKAGES)
def test_every_package_has_its_data(package):
    assert history.span(package, package) == (package, package, "", "")


def test_a_python_is_asked_for_its_names():
    ((release, modules),) = refresh_python.survey([sys.executable])
    assert release == f"3.{sys.version_info.minor}"
    assert {"dumps", "decoder"} <= modules["json"]
    assert "codecs" not in modules["json"]
    assert "antigravity" not in modules
