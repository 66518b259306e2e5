"""Our DyNet builds against the official wheel, on the CPU and on a stand-in for a GPU.

They use an Eigen that DyNet was not written for, so compiling proves little about their results.
"""

import json
import math
import subprocess
from pathlib import Path

import pytest

from ocrfix.corpus import sample_files
from tests.support import ptx
from tests.support.images import CONFINED, built
from tests.support.recipes import render, target

pytestmark = pytest.mark.heavy
OPERATIONS = "python /tests/dynet_operations.py"


def run(image, command, *options):
    docker = ["docker", "run", "--rm", "--pull=never", *CONFINED, "--entrypoint=sh", *options]
    mount = f"--volume={Path(ptx.__file__).parent}:/tests:ro"
    return subprocess.check_output([*docker, mount, image, "-ec", command])


def results(output):
    return dict(map(json.loads, output.splitlines()))


def differing(ours, official):
    assert ours.keys() == official.keys()
    return [
        name
        for name in official
        for mine, right in zip(ours[name], official[name], strict=True)
        if not all(
            math.isclose(a, b, rel_tol=2e-3, abs_tol=1e-3) for a, b in zip(mine, right, strict=True)
        )
    ]


@pytest.fixture(scope="module")
def official(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("official")
    with built(engine, render(folder, target("dynet")), folder) as result:
        return results(run(result.job.tag, OPERATIONS))


@pytest.fixture(scope="module", params=["11.1-sm86", "13.0-sm90"])
def image(request, engine, tmp_path_factory):
    """The oldest compiler's build, and the newest's."""
    folder = tmp_path_factory.mktemp("cuda")
    context = render(folder, target("dynet", *request.param.split("-")))
    with built(engine, context, folder) as result:
        assert result.error is None
        yield result.job.tag


@pytest.fixture(scope="module")
def stand_in(image, tmp_path_factory):
    """The options that give a container the stand-in."""
    folder = tmp_path_factory.mktemp("ptx")
    (folder / "libdynet.so").write_bytes(run(image, "cat /opt/env/lib/libdynet.so"))
    library = ptx.build(folder / "libdynet.so", folder)
    return f"--volume={library}:/libcuda.so.1:ro", "--env=LD_PRELOAD=/libcuda.so.1"


def test_its_host_code_agrees_with_the_official_wheel(image, official):
    assert differing(results(run(image, OPERATIONS)), official) == []


def test_its_kernels_agree_with_the_official_wheel(image, official, stand_in):
    output = run(
        image, f"{OPERATIONS} --dynet-gpu 2>/tmp/log; grep -q stand-in /tmp/log", *stand_in
    )
    assert differing(results(output), official) == []


def test_ocrfix_trains_saves_and_decodes_with_its_kernels(image, stand_in, tmp_path):
    options = list(stand_in)
    for name, sample in zip(("ocr", "corrected"), sample_files("train"), strict=True):
        (tmp_path / name).write_bytes(b"".join(sample.read_bytes().splitlines(True)[:60]))
        options.append(f"--volume={tmp_path / name}:/{name}:ro")
    common = "--device gpu --model /tmp/model"
    train = f"ocrfix train {common} --ocr /ocr --corrected /corrected --epochs 3 --json"
    trained = json.loads(run(image, f"{train}; ocrfix verify {common} >&2", *options))
    assert trained["device"] == "gpu"
    assert trained["losses"][-1] < trained["losses"][0] / 2
