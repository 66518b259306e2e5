"""One framework build, a true CUDA version, `as_of` and source packages, against small mirrors."""

from dataclasses import replace
from functools import partial

import pytest

from knowngood.images import lock
from knowngood.images.lock.fitting import fit
from knowngood.images.lock.framework import Framework
from knowngood.images.lock.requirements import Requirements, Wanted
from knowngood.images.lock.uv import Described
from knowngood.images.render import Renderer
from knowngood.matrix.layers import LayerLibrary, Needs
from knowngood.system.errors import HostError, InputError
from scripts import refresh_catalogue
from tests.support.recipes import source, target, workload, write
from tests.support.serving import serving


class Locked:
    def __init__(self, folder, cell, lines, probe=None, **keys):
        write(folder, {"r.txt": lines})
        work = workload(python="3.12", requirements="r.txt", **keys)
        library, code = LayerLibrary.load(folder), source(folder, work)
        recipe = library.resolve(cell, work)
        self.lock = lock.update(lock.Lock(), [recipe], code, probe=probe)
        for error in self.lock.failures.values():
            raise error
        self.pins = lock.pins_of(self.lock, recipe.stack, code)
        self.context = Renderer(library, self.lock, code, "lab").render(recipe)

    def pip(self, step="workload-packages"):
        return [line.split()[0] for line in self.pins[step].pip]


@pytest.fixture
def torch_index(mirrors, monkeypatch):
    """On loopback, laid out as PyTorch's own is."""
    mirrors.wheel("numpy", "1.26.4")
    mirrors.wheel("numpy", "2.1.0")
    mirrors.wheel("torch", "2.2.2")
    mirrors.wheel("torchvision", "0.17.2", "torch==2.2.2")
    mirrors.wheel("timm", "1.0", "torchvision")
    for variant in ("cpu", "cu118"):
        publish = partial(mirrors.wheel, index=f"whl/{variant}", day="2026-01-01")
        publish("torch", f"2.2.2+{variant}")
        publish("torchvision", f"0.17.2+{variant}", "torch==2.2.2")
        publish("torchaudio", f"2.2.2+{variant}", "torch==2.2.2")
        publish("numpy", "1.26.9")
    with serving(mirrors.folder) as address:
        monkeypatch.setenv("KNOWNGOOD_TORCH_INDEX", f"{address}/whl")
        yield f"{address}/whl"


CU118 = target("torch", "11.8", "sm86", "2.2.2")


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        ("timm", {}),
        ("-f http://127.0.0.1:1/pytorch-wheels/\ntorch==1.9.0+cu111\ntimm", {}),
        ("torchvision==0.16.0+cu121\ntimm", {}),
        ("timm", {"conda": "torchvision"}),
    ],
)
def test_torchvision_comes_from_the_cells_own_build(tmp_path, torch_index, lines, keys):
    locked = Locked(tmp_path, CU118, lines, **keys)
    assert locked.pip("torch") == ["numpy==1.26.4", "torch==2.2.2+cu118"]
    assert locked.pip() == ["timm==1.0", "torchvision==0.17.2+cu118"]
    pages = locked.context.trees["locked/workload-packages"].entries["torch_pages.txt"].origin
    assert b"cu118/torchvision/" in pages
    locked.lock.save(tmp_path / "lock")
    assert "127.0.0.1" not in (tmp_path / "lock").read_text()


def test_a_conflict_names_the_line_and_says_what_torch_needs(tmp_path, torch_index):
    with pytest.raises(InputError) as caught:
        Locked(tmp_path, CU118, "timm\nnumpy==2.1")
    assert "r.txt:2: numpy==2.1\nthis cell's torch==2.2.2 needs: numpy<2" in str(caught.value)


def test_an_index_that_is_down_names_its_setting(tmp_path, torch_index, monkeypatch):
    monkeypatch.setenv("KNOWNGOOD_TORCH_INDEX", f"{torch_index}/gone")
    with pytest.raises(HostError, match="KNOWNGOOD_TORCH_INDEX"):
        Locked(tmp_path, CU118, "timm")


def test_the_refresh_reads_that_layout(torch_index, mirrors):
    page = '<a href="/whl/cu118/torch-2.2.2%2Bcu118-cp311-cp311-linux_x86_64.whl#sha256=0">x</a>'
    (mirrors.folder / "whl/cu118/torch/index.html").write_text(page)
    assert refresh_catalogue.on_pytorch(torch_index) == {"2.2.2": {"11.8"}}


def test_a_torch_from_conda_forge_gets_that_channels_torchvision(tmp_path, mirrors):
    mirrors.conda("numpy", "2.1.0", build="py312_0")
    mirrors.conda("pytorch", "2.5.1", build="cpu_generic_py312_0")
    mirrors.wheel("torchvision", "0.20.1", "torch==2.5.1")
    mirrors.wheel("timm", "1.0", "torchvision")
    cell = target("torch", version="2.5.1")
    with pytest.raises(InputError, match=r"no torchvision=0\.20 .* `source: pytorch`"):
        Locked(tmp_path, cell, "timm")
    mirrors.conda("torchvision", "0.20.1", "pytorch 2.5.*", build="cpu_py312_0")
    locked = Locked(tmp_path, cell, "timm")
    assert locked.pip() == ["timm==1.0"]
    assert "torchvision-0.20.1-cpu" in locked.pins["workload-packages"].conda[0]


def test_a_second_build_of_the_framework_fails_the_lock(tmp_path, mirrors):
    mirrors.wheel("tensorflow-cpu", "2.19.1")
    mirrors.wheel("tensorflow-gpu", "2.11.0")
    mirrors.wheel("addon", "1.0", "tensorflow-gpu")
    with pytest.raises(InputError, match="would bring tensorflow-gpu over"):
        Locked(tmp_path, target("tensorflow", version="2.19.1"), "addon")


def test_a_cells_cuda_is_true_of_its_packages(tmp_path, mirrors, capsys):
    for version in ("12.4.127", "12.9.79"):
        mirrors.wheel("nvidia-cuda-runtime-cu12", version)
    mirrors.wheel("flexible", "1.0", "nvidia-cuda-runtime-cu12")
    mirrors.wheel("plain", "1.0")
    cell = target("python", "12.4", "sm86")
    assert "nvidia-cuda-runtime-cu12==12.4.127" in Locked(tmp_path, cell, "flexible").pip()
    with pytest.raises(InputError, match=r"is for CUDA 11\.8, .* \(CUDA 12\.9\)"):
        Locked(tmp_path, replace(cell, cuda="11.8"), "flexible")
    Locked(tmp_path, cell, "plain")
    assert "NO PACKAGE BRINGS CUDA 12.4" in capsys.readouterr().err


def test_as_of_holds_pip_and_conda_to_the_day(tmp_path, mirrors):
    for name in ("a", "pip", "setuptools"):
        mirrors.wheel(name, "1.0", day="2021-06-01")
        mirrors.wheel(name, "2.0", day="2021-06-02" if name == "a" else "2023-10-01")
        mirrors.wheel(name, "3.0", day="2025-01-01")
    mirrors.conda("tool", "1.0", year=2021)
    mirrors.conda("tool", "2.0", year=2022)
    locked = Locked(tmp_path, target(), "a", as_of="2021-06-01", conda="tool")
    # Python 3.12 is of 2023, and so are the oldest tools that run on it.
    assert locked.pip() == ["a==1.0", "pip==2.0", "setuptools==2.0"]
    assert [line.split()[0] for line in locked.pins["workload-packages"].conda] == [
        "linux-64/tool-1.0-0.conda"
    ]


def test_what_a_freeze_recorded_gives_way_where_the_index_lacks_it(tmp_path, mirrors, capsys):
    mirrors.wheel("a", "1.0", "b<2")
    mirrors.wheel("b", "2.0")
    mirrors.wheel("c", "3.0")
    lines = "a==1.0\nb==2.0\nc==2.9\napturl==0.5.2\n"
    assert Locked(tmp_path, target(), lines + "pkg-resources==0.0.0").pip() == [
        "a==1.0",
        "b==2.0",
        "c==3.0",
    ]
    notes = capsys.readouterr().err
    assert all(f"r.txt:{line}: " in notes for line in (2, 3, 4, 5))
    with pytest.raises(InputError, match=r"r\.txt:\d: "):
        Locked(tmp_path, target(), "a==1.0\nb==2.0")


def test_githubs_closed_protocol_is_replaced():
    files = Requirements((Wanted("git+git://github.com/lab/tool.git@v1", "r.txt:1"),))
    (wanted,) = fit(files, Needs(), Framework({}, None, False), "3.11.0", None).pip
    assert wanted.text == "git+https://github.com/lab/tool.git@v1"


def test_conda_names_that_are_not_those_of_pypi(tmp_path, mirrors):
    mirrors.conda("seaborn", "0.13", "seaborn-base", build="hd8_0")
    mirrors.conda("dbus", "1.13", "python", build="h5_0")
    mirrors.wheel("seaborn", "0.13")
    mirrors.wheel("dbus", "9.0")
    locked = Locked(tmp_path, target(), "# platform: linux-64\nseaborn=0.13=py_0\ndbus=1.13=h5_0")
    assert locked.pip() == ["seaborn==0.13"]


def test_no_setup_py_runs_on_the_host(tmp_path, mirrors):
    mirrors.sdist("old", "1.0", f"open({str(tmp_path / 'ran')!r}, 'w')")
    mirrors.wheel("six", "1.0")
    asked = []

    def probe(locked, stack, top, spec):
        renderer = Renderer(None, locked, source(tmp_path), "lab")
        renderer.question(stack, top, spec).write(tmp_path / "asked", {"DEBIAN_IMAGE": "ours"})
        assert "bookworm" not in (tmp_path / "asked/Dockerfile").read_text()
        asked.append((top.name, spec))
        return Described("old", "1.0", ["six"])

    locked = Locked(tmp_path, target(), "old", probe)
    assert (locked.pip(), asked) == (["old==1.0", "six==1.0"], [("interpreter", "old==1.0")])
    assert not (tmp_path / "ran").exists()


def test_an_extension_is_asked_above_the_framework_and_built_for_each_gpu(tmp_path, mirrors):
    for name in ("cuda-version", "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-driver-dev"):
        mirrors.conda(name, "12.4")
    for name in ("cuda-nvrtc", "libcublas", "libcurand", "libcusolver", "libcusparse"):
        mirrors.conda(f"{name}-dev", "12.4")
    mirrors.wheel("torch", "2.6.0")
    mirrors.wheel("numpy", "2.1.0")
    mirrors.sdist("scatter", "1.0", "import torch")

    def probe(_lock, _stack, top, _spec):
        return Described("scatter", "1.0", has_cuda=True) if top.name == "torch" else None

    cell = target("torch", "12.4", "sm86")
    locked = Locked(tmp_path, cell, "scatter", probe)
    assert locked.pins["workload-packages"].extensions == ("scatter",)
    assert (
        "KNOWNGOOD_SM=86 \\\n    /opt/installer/install --extensions" in locked.context.dockerfile
    )
    plain = Locked(tmp_path, cell, "numpy")
    assert "toolkit" not in plain.pins
    assert "toolkit" not in plain.context.dockerfile
