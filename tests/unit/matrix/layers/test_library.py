import pytest

from knowngood.matrix.layers import LayerLibrary, Unavailable, layer
from knowngood.resources import LAYERS
from knowngood.system.errors import InputError
from tests.support.recipes import target, workload, write

HEAD = "version: 1\nframework: true\nfrom: interpreter\n"


@pytest.fixture(scope="module")
def library():
    return LayerLibrary.load(LAYERS)


def names(recipe):
    """The steps that the image itself is made of."""
    step, found = recipe.stack.steps[-1], []
    while step:
        found.insert(0, step.name)
        step = step.parent
    return found


def test_frameworks_have_the_names_people_use(library):
    assert " ".join(library.frameworks) == (
        "dynet jax marian paddle python seq2seqsharp tensorflow torch"
    )
    spelt = ["PyTorch", "DyNet", "PaddlePaddle", " torch ", "interpreter", "theano"]
    assert list(map(library.canonical, spelt)) == ["torch", "dynet", "paddle", "torch", None, None]


def test_dynet_for_cuda_11_1_is_compiled_by_11_2_outside_the_image(library):
    recipe = library.resolve(target("dynet", "11.1", "sm86"), None)
    assert (recipe.archs, recipe.ptx_cuda) == (("sm_86", "compute_86"), "11.2")
    assert not {"nvcc", "dynet-host", "dynet-gpu", "installer"} & set(names(recipe))
    assert library.resolve(target("dynet", "13.0", "sm90"), None).ptx_cuda is None


def test_the_least_changing_steps_come_first(library):
    work = workload(requirements="requirements.txt")
    assert names(library.resolve(target("dynet", "11.8", "sm70"), work)) == [
        *("debian", "os", "interpreter", "cuda-blas", "dynet", "workload-packages"),
        *("dynet-library", "versions", "supervisor", "workload"),
    ]


def test_gpu_generations_share_one_stack(library):
    one, other = (library.resolve(target("torch", "11.8", gpu), None) for gpu in ("sm70", "sm86"))
    assert one.stack is other.stack


def test_a_pinned_release_picks_its_row(library):
    stack = library.resolve(target("torch", "12.4", "sm86", "2.5.1"), None).stack
    assert "torch==2.5.1" in stack.framework.needs.pip
    old = library.resolve(target("torch", version="1.13.1"), None).stack
    assert old.framework.needs.provides == ("torch==1.13.1",)


@pytest.mark.parametrize(
    ("cell", "python", "reason"),
    [
        (target("marian", "11.1", "sm86"), None, "no build for CUDA 11.1. .*: cpu, 12.1\\."),
        (target("torch", "11.1", "sm86", "2.5.1"), None, "1.8.0 to 1.10.2. .*: cpu, 11.8, 12.0"),
        (target("dynet", version="2.0"), None, "dynet 2.0 has no build for the CPU"),
        (target("dynet", "11.10", "sm86"), None, "no build for CUDA 11.10"),
        (target("dynet"), "3.11", "Python 3.11. Set workload.python to one of: 3.8"),
        (target(), "3.5", "Python 3.6 or later"),
    ],
)
def test_a_missing_build_is_explained(library, cell, python, reason):
    with pytest.raises(Unavailable, match=reason) as caught:
        library.resolve(cell, workload(python=python))
    assert caught.value.cause == "no-framework-build"


def test_a_gpu_that_the_compiler_does_not_know(library):
    with pytest.raises(Unavailable) as caught:
        library.resolve(target("dynet", "11.1", "sm89"), None)
    assert caught.value.cause == "arch-unsupported-by-toolkit"


def test_a_base_image_replaces_the_os_and_cuda_layers(library):
    base = "nvidia/cuda:11.1.1-devel-ubuntu20.04"
    recipe = library.resolve(target("dynet", "11.1", "sm86", base=base), None)
    steps = {step.name: step for step in recipe.stack.steps}
    assert steps["workload"].base.reference == steps["dynet-gpu"].base.reference == base
    assert not steps["cuda-blas"].needs.installs
    assert "debian-nvcc" not in steps
    assert recipe.ptx_cuda is None


def test_every_shipped_row_resolves(library):
    for name in library.frameworks:
        described = layer.load(LAYERS / name)
        for row in () if described.catalogue else described.builds:
            for cuda in row.cuda:
                place = {"cpu": (None, "cpu"), "any": ("12.4", "sm80")}.get(cuda, (cuda, "sm75"))
                recipe = library.resolve(
                    target(name, *place, base="a:1" if row.base else None), None
                )
                assert names(recipe)[-1] == "workload"


def test_a_project_adds_and_overrides_layers(tmp_path):
    write(
        tmp_path / "layers",
        {
            "mine/layer.yaml": HEAD + "aliases: Ours\nbuilds: [{cuda: 11.10, pip: thing}]",
            "debian/layer.yaml": "version: 1\nimage: mirror.example.org/debian:12",
            "attention/__init__.py": "",  # the training code's own `layers` package
        },
    )
    library = LayerLibrary.load(tmp_path)
    recipe = library.resolve(target(library.canonical("ours"), "11.10", "sm86"), None)
    assert recipe.stack.framework.needs.pip == ("thing",)
    assert recipe.stack.steps[-1].base.reference == "mirror.example.org/debian:12"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "pips: [a]", 'layer.yaml:4: unknown key "pips". Did you mean "pip"'),
        (HEAD + "builds:\n- cuda: cpu\n- cuda: cpu\n  arch: a", ':7: unknown key "arch"'),
        (HEAD + "pip: [a]\npip: [b]", ':5: .*"pip"'),
        (HEAD + "builds:\n- cuda: 12", ":5: cuda: .* is not cpu, any or a version such as 12.0"),
        (HEAD + "pythons: three", ":4: pythons"),
        (HEAD + "builds: []", ":4: builds"),
        (HEAD + "pip:\n\t- a", "layer.yaml:5"),
        (HEAD + "pip: 'a=={{ relase }}'", 'Did you mean "release"'),
        (HEAD + "pip: 'a=={{ sm }}'", "unknown value"),
        (HEAD + "uses: instaler", 'no layer "instaler". Did you mean "installer"'),
        (HEAD + "uses: mine", "circle: mine > mine"),
        (HEAD + "dockerfile: absent", "absent: cannot read it"),
        (HEAD + "bundles: nothing", ":4: bundles"),
        ("version: 1\nframework: true", "say what it builds on"),
        ("version: 2", "reads layers that say `version: 1`"),
        ("", "layer.yaml"),
    ],
)
def test_a_bad_layer_is_named_with_its_line(tmp_path, text, message):
    write(tmp_path, {"layers/mine/layer.yaml": text})
    with pytest.raises(InputError, match=message):
        LayerLibrary.load(tmp_path).resolve(target("mine"), None)
