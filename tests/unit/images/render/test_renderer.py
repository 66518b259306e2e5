import json
import os
import re

import pytest

from knowngood.cuda import compat
from knowngood.images.lock import Lock
from knowngood.images.render import Renderer
from knowngood.images.render.dockerfile import quote
from knowngood.matrix.layers import LayerLibrary
from knowngood.system.errors import InputError, KnownGoodError
from tests.support.recipes import render, source, target, workload, write

DIGEST = "sha256:" + "a" * 64


def test_inputs_ignore_the_folder_times_and_umask(tmp_path):
    one = write(tmp_path / "one", {"train.py": "a", "matrix.yaml": "gate: {stall: 1m}"})
    other = write(tmp_path / "other", {"train.py": "a", "matrix.yaml": "gate: {stall: 2m}"})
    (other / "train.py").chmod(0o600)
    os.utime(other / "train.py", (1, 1))
    context = render(one, work=workload())
    context.write(one / "images/cells/python-cpu")
    assert render(one, work=workload()).inputs == context.inputs
    assert render(other, work=workload(epoch_done="other")).inputs == context.inputs


def test_inputs_follow_all_that_enters_the_image(tmp_path):
    seen = []

    def note(cell=None, locked=None, **keys):
        seen.append(render(tmp_path, cell, workload(**keys), locked).inputs)

    for files in ({"a": "1"}, {"a": "2"}, {"b/c": ""}):
        write(tmp_path, files)
        note()
    (tmp_path / "a").chmod(0o755)
    note()
    note(command="other")
    note(env={"A": "b"})
    note(locked=Lock(bases={"debian:bookworm-slim": DIGEST}))
    note(target("python", "12.4", "sm86"))
    note(target("python", "12.4", "sm89"))
    layer = {"layer.yaml": "version: 1\nfrom: debian", "Dockerfile": "COPY layers/os/a /"}
    for content in "12":
        write(tmp_path / "layers/os", {**layer, "a": content})
        note()
    assert len(set(seen)) == len(seen)


def test_a_prebuilt_framework_differs_between_gpus_only_in_settings(tmp_path):
    one, other = (render(tmp_path, target("torch", "11.1", gpu)) for gpu in ("sm70", "sm86"))

    def steps(context):
        return context.dockerfile.partition("\n")[2].partition("ENV KNOWNGOOD_")[0]

    assert steps(one) == steps(other)
    assert "KNOWNGOOD_GPU=sm86" in other.dockerfile


def test_a_cuda_image_states_its_compiler_and_drivers(tmp_path):
    words = render(tmp_path, target("dynet", "11.1", "sm86")).dockerfile.split()
    assert {
        "SM=86",
        "KNOWNGOOD_ARCHS=sm_86,compute_86",
        f"KNOWNGOOD_PTX_DRIVER={compat.ptx_driver('11.2')}",
        "dev.knowngood.cuda=11.1",
        "dev.knowngood.cuda.compiler=11.2",
    } <= set(words)


@pytest.mark.parametrize(
    "cell",
    [target("dynet", "11.1", "sm86"), target("seq2seqsharp", "12.8", "sm90"), target("marian")],
)
def test_a_context_holds_all_that_its_dockerfile_reads(tmp_path, cell):
    context = render(tmp_path, cell)
    context.write(tmp_path / "out")
    paths = re.findall(
        r"(?:--mount=type=bind,source=|^COPY (?:--chown\S+ )?)(\w[^\s,]*)", context.dockerfile, re.M
    )
    assert len(paths) > 10
    assert [path for path in paths if not (tmp_path / "out" / path).exists()] == []
    assert not re.search(r"\{\{|<<|--link|# syntax|://", context.dockerfile)


def test_bases_are_pinned_and_can_be_replaced(tmp_path):
    context = render(tmp_path, locked=Lock(bases={"debian:bookworm-slim": DIGEST}))
    assert f"ARG DEBIAN_IMAGE=debian:bookworm-slim@{DIGEST}\n" in context.dockerfile
    context.write(tmp_path / "out", {"DEBIAN_IMAGE": "local:1"})
    assert "ARG DEBIAN_IMAGE=local:1\n" in (tmp_path / "out/Dockerfile").read_text()


def test_users_text_stays_out_of_the_dockerfile(tmp_path):
    text = 'a"\nRUN boom $HOME \\'
    work = workload(command=text, prepare=[text], env={"A": text})
    context = render(tmp_path, work=work)
    context.write(tmp_path / "out")
    assert "boom" not in context.dockerfile
    assert json.loads((tmp_path / "out/workload.json").read_text())["env"] == {"A": text}
    assert quote(text) == r'"a\" RUN boom \$HOME \\"'
    for cell in (target(base="a\nRUN b"), target("torch", version="2.5+a;b")):
        with pytest.raises(KnownGoodError, match=r"not the name of an image|not the build"):
            render(tmp_path, cell)


def test_writing_replaces_only_what_we_wrote(tmp_path):
    code = write(tmp_path / "code", {"old.py": ""})
    render(code, work=workload()).write(tmp_path / "out")
    (code / "old.py").rename(code / "new.py")
    context = render(code, work=workload())
    context.write(tmp_path / "out")
    assert os.listdir(tmp_path / "out/workload") == ["new.py"]
    with pytest.raises(InputError, match="did not write"):
        context.write(code)
    assert (code / "new.py").exists()


def test_code_edited_after_hashing_is_never_written(tmp_path):
    context = render(write(tmp_path, {"train.py": "a"}), work=workload())
    write(tmp_path, {"train.py": "b"})
    with pytest.raises(InputError, match="changed while"):
        context.write(tmp_path / "out")


def test_nothing_is_rendered_without_its_lock(tmp_path):
    library = LayerLibrary.load(tmp_path)
    with pytest.raises(InputError, match="python-cpu is not locked"):
        Renderer(library, Lock(), source(tmp_path), "lab").render(library.resolve(target(), None))
