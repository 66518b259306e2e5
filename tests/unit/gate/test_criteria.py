import os
import shutil

import pytest

from knowngood.system.errors import InputError
from tests.support.evidence import open_project

MATRIX = (
    "image: lab\nmatrix: {framework: python, gpu: cpu}\nworkload: {command: a, epoch_done: b, %s}\n"
)


def criteria(folder, workload="data: corpus", rest=""):
    return open_project(folder, MATRIX % workload + rest).judge.terms.criteria


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "a/corpus").mkdir(parents=True)
    (tmp_path / "a/corpus/lines.txt").write_text("one")
    return tmp_path / "a"


@pytest.mark.parametrize("key", ["loss: (c)", "outputs: c", "env: {A: 1}", "verify: c", "logs: c"])
def test_what_judges_a_run_is_part_of_the_criteria(lab, key):
    assert criteria(lab, key) != criteria(lab, "")


def test_limits_are_not_but_the_number_of_gpus_is(lab):
    assert criteria(lab, rest="gate: {timeout: 1h, memory: 1G}") == criteria(lab)
    assert criteria(lab, rest="gate: {gpus: 2}") != criteria(lab)


def test_data_counts_by_content_wherever_it_lies(lab, tmp_path):
    before = criteria(lab)
    assert criteria(shutil.copytree(lab, tmp_path / "b", copy_function=shutil.copy)) == before
    file = lab / "corpus/lines.txt"
    times = file.stat()
    file.write_text("two")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert criteria(lab) != before


def test_data_that_is_not_here_needs_a_version(lab):
    with pytest.raises(InputError, match=r"matrix.yaml:3: /absent does not exist"):
        criteria(lab, "data: /absent")
    mount = "data: {source: /absent, target: data, version: %s}"
    assert criteria(lab, mount % 1) != criteria(lab, mount % 2)
