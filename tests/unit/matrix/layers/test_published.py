from datetime import date

import pytest

from knowngood.cuda import catalogue
from knowngood.matrix import file
from knowngood.matrix.layers import LayerLibrary, Unavailable
from knowngood.matrix.plan import make_plan
from knowngood.matrix.target import Target
from tests.support.recipes import workload


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return LayerLibrary.load(tmp_path_factory.mktemp("project"))


def stack(library, framework, cuda=None, source=None, **keys):
    name, _, release = framework.partition("==")
    gpu = "sm70" if cuda else "cpu"
    target = Target(name, name, release or None, cuda, gpu, source=source)
    return library.resolve(target, workload(**keys)).stack


def python_of(found):
    return next(step for step in found.steps if step.name == "interpreter").needs.conda[0]


@pytest.mark.parametrize("framework", catalogue.FRAMEWORKS)
def test_every_build_has_a_row_that_installs_it_on_a_python_of_its_own(library, framework):
    for build in catalogue.builds(framework):
        found = stack(library, f"{framework}=={build.release}", build.cuda, build.source)
        assert found.published == build
        needs = found.framework.needs
        assert any(build.release in spec for spec in (*needs.pip, *needs.conda))
        assert build.source == "conda-forge" or python_of(found)[7:] in build.pythons


@pytest.mark.parametrize(
    ("framework", "cuda", "spec"),
    [
        ("torch==2.1.2", "11.8", "torch==2.1.2+cu118"),
        ("torch==2.5.1", "12.1", "torch==2.5.1+cu121"),
        ("torch==1.12.1", "11.3", "torch==1.12.1+cu113"),
        ("torch==2.7.1", "12.8", "torch==2.7.1+cu128"),
        ("torch==1.4.0", "10.1", "torch==1.4.0"),
        ("torch==2.5.1+cu124", "12.4", "torch==2.5.1"),
        ("torch==2.5.1+cu118", "11.8", "torch==2.5.1+cu118"),
        ("torch==2.9.1+cpu", None, "torch==2.9.1+cpu"),
        ("tensorflow==1.15.5", "10.0", "tensorflow-gpu==1.15.5"),
        ("jax==0.4.38", "12.4", "jax[cuda12]==0.4.38"),
    ],
)
def test_a_published_pair_is_planned(library, framework, cuda, spec):
    assert stack(library, framework, cuda).framework.needs.pip[0] == spec


def test_a_build_for_another_cuda_is_not_passed_off(library):
    with pytest.raises(Unavailable, match=r"2\.5\.1\+cu118 is not the build for CUDA 12\.4"):
        stack(library, "torch==2.5.1+cu118", "12.4")


@pytest.mark.parametrize(
    ("framework", "day", "release", "python"),
    [
        ("torch", date(2021, 6, 1), "1.8.1", "3.8"),
        ("torch", date(2018, 1, 1), "1.4.0", "3.6"),
        ("tensorflow", date(2020, 6, 1), "2.2.0", "3.7"),
        ("python", date(2022, 1, 1), "", "3.9"),
    ],
)
def test_as_of_picks_the_release_and_python_of_the_time(library, framework, day, release, python):
    found = stack(library, framework, as_of=day.isoformat())
    assert (found.release, python_of(found)) == (release, f"python={python}")


def test_a_python_that_the_usual_release_lacks_gets_an_older_one(library):
    assert stack(library, "tensorflow", python="3.7").release == "2.11.0"


def test_a_newer_release_is_tried_with_a_warning_and_a_row_of_ones_own_ends_it(library, tmp_path):
    path = tmp_path / "matrix.yaml"
    text = "matrix: {framework: torch==9.0.0, cuda: 13.2, gpu: [sm90, sm86]}\n"
    path.write_text(text)
    cell = make_plan(file.load(path, library), library).cells[0]
    assert cell.recipe.stack.framework.needs.pip[0] == "torch==9.0.0"
    assert "newer than the catalogue" in cell.warnings[0]

    row = "{framework: torch==9.0.0, cuda: 13.2, source: pytorch, archs: sm_90}"
    path.write_text(f"{text}catalogue: [{row}]")
    hopper, ampere = make_plan(file.load(path, library), library).cells
    assert hopper.recipe.stack.framework.needs.pip[0] == "torch==9.0.0+cu132"
    assert (hopper.warnings, ampere.cause) == ((), "no-kernel-image")
