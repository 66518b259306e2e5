import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from knowngood.images import lock
from knowngood.images.lock import Lock
from knowngood.images.lock.uv import Described
from knowngood.images.lock.walk import SHIPPED
from knowngood.matrix import file
from knowngood.matrix.layers import LayerLibrary
from knowngood.matrix.plan import make_plan
from knowngood.system.errors import HostError, InputError
from tests.support.recipes import source, target, workload, write

FRAMEWORK = """
    version: 1
    framework: true
    from: interpreter
    release: "1.0"
    conda: [pynet]
    provides: [net]
"""


class Project:
    def __init__(self, folder):
        self.folder, self.lock = folder, Lock()

    def update(self, requirements, *frameworks, conda=(), file="r.txt", **options):
        write(self.folder, {"r.txt": requirements, "layers/net/layer.yaml": FRAMEWORK})
        work = workload(python="3.12", requirements=file, conda=conda)
        library, self.source = LayerLibrary.load(self.folder), source(self.folder, work)
        self.recipes = [library.resolve(target(name), work) for name in frameworks or ["python"]]
        self.missing = lock.missing(self.lock, self.recipes, self.source)
        self.lock = lock.update(self.lock, self.recipes, self.source, **options)
        pins = lock.pins_of(self.lock, self.recipes[-1].stack, self.source)
        self.pins = pins and pins["workload-packages"]
        self.failure = "".join(map(str, self.lock.failures.values()))
        return pins and [line.split()[0] for line in self.pins.pip]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_shipped_matrix_is_locked_exactly_and_names_no_host():
    root = SHIPPED.parent
    library, code, shipped = LayerLibrary.load(root), source(root), Lock.load(SHIPPED)
    cells = make_plan(file.load(root / "matrix.yaml", library), library).cells
    recipes = [cell.recipe for cell in cells if cell.recipe]
    assert lock.missing(shipped, recipes, code) == []
    assert lock.without_unused(shipped, recipes, code) == shipped
    assert "://" not in SHIPPED.read_text()


def test_a_new_project_is_seeded_without_a_solve(tmp_path, monkeypatch):
    monkeypatch.setattr("knowngood.images.lock.solve.solve", None)
    library, code = LayerLibrary.load(tmp_path), source(tmp_path)
    shipped = ("dynet", "marian", "paddle", "python", "seq2seqsharp", "torch")
    recipes = [library.resolve(target(name), None) for name in shipped]
    assert len(lock.missing(Lock(), recipes, code)) == len(recipes)
    assert lock.missing(lock.update(Lock(), recipes, code), recipes, code) == []


def test_packages_get_hashes_and_no_mirror(project, mirrors, tmp_path):
    mirrors.wheel("a", "1.0", "b")
    mirrors.wheel("b", "2.0")
    mirrors.conda("tool", "3.0")
    assert project.update("a\nc; python_version < '3.12'", conda=["tool"]) == ["a==1.0", "b==2.0"]
    assert all(re.search(r" --hash=sha256:\w{64}$", line) for line in project.pins.pip)
    assert [line.split()[0] for line in project.pins.conda] == ["linux-64/tool-3.0-0.conda"]
    project.lock.save(tmp_path / "lock")
    assert mirrors.folder.name not in (tmp_path / "lock").read_text()
    assert Lock.load(tmp_path / "lock") == project.lock


def test_mirrors_that_only_configuration_files_name(project, mirrors, tmp_path, monkeypatch):
    mirrors.wheel("a", "1.0")
    mirrors.conda("tool", "3.0")
    handler = partial(SimpleHTTPRequestHandler, directory=mirrors.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        files = {"pip": f"[global]\nindex-url={address}/simple", "rc": f"channel_alias: {address}"}
        home = write(tmp_path / ".knowngood", files)
        monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "pip"))
        monkeypatch.setenv("CONDARC", str(home / "rc"))
        monkeypatch.setenv("RATTLER_CACHE_DIR", str(home / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("PIP_INDEX_URL")
        monkeypatch.delenv("CONDA_CHANNEL_ALIAS")
        assert project.update("a", conda=["tool"]) == ["a==1.0"]
        server.shutdown()
    assert project.pins.conda[0].startswith("linux-64/tool-3.0-0.conda")


def test_versions_move_only_on_upgrade(project, mirrors):
    mirrors.wheel("a", "1.0")
    project.update("a")
    mirrors.wheel("a", "2.0")
    mirrors.wheel("b", "1.0")
    assert (project.update("# a comment\r\na\r\n"), project.missing) == (["a==1.0"], [])
    assert (project.update("a\nb"), project.missing) == (["a==1.0", "b==1.0"], ["python-cpu"])

    mirrors.conda("python", "3.11.9")
    mirrors.conda("zlib", "1.3")
    for name in ("py-rattler", "uv", "nvidia-ml-py", "py-spy"):
        mirrors.wheel(name, "1.0")
    assert project.update("a\nb", upgrade=True) == ["a==2.0", "b==1.0"]
    assert not project.lock.failures
    assert len(lock.without_unused(project.lock, project.recipes, project.source).steps) == 5


def test_a_later_step_keeps_what_is_below_it(project, mirrors):
    project.update("")
    mirrors.conda("zlib", "1.3")
    mirrors.conda("tool", "1.0", "zlib")
    project.update("", conda=["tool"])
    assert len(project.pins.conda) == 1


def test_requirements_never_replace_the_framework(project, mirrors):
    mirrors.conda("pynet", "1.0", "python", "numbers")
    mirrors.conda("numbers", "1.0", "python", build="py312_0")
    mirrors.wheel("net", "2.0", "gigabytes")
    for version in ("1.0", "2.0"):
        mirrors.wheel("numbers", version)
        mirrors.wheel("vision", version, f"net=={version}", "numbers")
    assert project.update("net\nvision", "net") == ["vision==1.0"]
    assert project.update("numbers>1", "net") == ["numbers==2.0"]


def test_a_conda_package_replaces_the_pip_copy_below_it(project, mirrors):
    layer = "version: 1\nframework: true\nfrom: interpreter\npip: [numbers]"
    write(project.folder, {"layers/old/layer.yaml": layer})
    mirrors.wheel("numbers", "1.0")
    mirrors.wheel("numbers", "2.0")
    mirrors.conda("numbers", "1.0", "python", build="py312_0")
    assert project.update("", "old", conda=["numbers"]) == []
    assert project.pins.replaces == ("numbers",)


def test_pips_options_are_understood(project, mirrors):
    mirrors.wheel("a", "1.0")
    mirrors.wheel("a", "2.0rc1")
    assert project.update("--pre\n--trusted-host example.org\n--only-binary :all:\na") == [
        "a==2.0rc1"
    ]


def test_one_failure_does_not_stop_the_others(project, mirrors):
    mirrors.conda("pynet", "1.0", "python")
    mirrors.wheel("net", "2.0")
    assert project.update("net>=2", "net", "python") == ["net==2.0"]
    assert list(project.lock.failures) == ["net-cpu"]
    assert "r.txt:1: net>=2 cannot be installed with net==1.0" in str(
        project.lock.failures["net-cpu"]
    )


@pytest.mark.parametrize(
    ("requirements", "conda", "message"),
    [
        ("absent", [], "absent was not found"),
        ("", ["absent"], "absent"),
        ("", ["other::tool"], "only the conda-forge channel"),
        ("", ["a >< 1"], "is not a conda package"),
    ],
)
def test_what_cannot_be_locked_is_the_users_error(project, mirrors, requirements, conda, message):
    assert project.update(requirements, conda=conda) is None
    error = project.lock.failures["python-cpu"]
    assert isinstance(error, InputError)
    assert message in str(error)


def test_an_unreachable_channel_is_the_hosts_error(project, mirrors, monkeypatch):
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", (mirrors.folder / "gone").as_uri())
    project.update("")
    assert isinstance(project.lock.failures["python-cpu"], HostError)


def test_bases_are_resolved_once_and_kept(tmp_path):
    library, code, asked = LayerLibrary.load(tmp_path), source(tmp_path), []
    recipes = [library.resolve(target(name), None) for name in ("torch", "dynet")]

    def resolve(reference):
        asked.append(reference)
        return "sha256:" + "a" * 64

    unpinned = lock.update(Lock(), recipes, code)
    assert lock.missing(unpinned, recipes, code, bases=True) == ["torch-cpu", "dynet-cpu"]
    pinned = lock.update(unpinned, recipes, code, resolve_bases=resolve)
    assert lock.update(pinned, recipes, code, resolve_bases=resolve) == pinned
    assert asked == list(pinned.bases) == ["debian:bookworm-slim"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<<<<<<< HEAD", "not a valid lock"),
        ("[]", "not a JSON object"),
        ('{"version": 2}', "a newer knowngood"),
        ('{"version": 1, "bases": {"a": "b\\nRUN c"}, "steps": {}}', "no sha256 digest"),
        ('{"version": 1, "bases": {}, "steps": {"a": {"pip": ["b==1"]}}}', "malformed pip"),
        ('{"version": 1, "bases": {}, "steps": {"a": {"apt": ["-o=b"]}}}', "malformed apt"),
    ],
)
def test_a_damaged_lock_is_refused(tmp_path, text, message):
    write(tmp_path, {"matrix.lock": text})
    with pytest.raises(InputError, match=message):
        Lock.load(tmp_path / "matrix.lock")


@pytest.fixture
def torch(project, mirrors):
    """A framework that comes from pip, with a package that is tied to each of its releases."""
    layer = "version: 1\nframework: true\nfrom: interpreter\npip: [torch==2.0]"
    write(project.folder, {"layers/wheel/layer.yaml": layer})
    for version in ("1.0", "2.0"):
        mirrors.wheel("torch", version)
        mirrors.wheel("torchvision", version, f"torch=={version}")
        mirrors.wheel("tqdm", version)
    mirrors.conda("pytorch", "1.0", "python", build="cpu_py312_0")
    mirrors.conda("torchvision", "1.0", "python", "pytorch", build="py312_0")


def test_a_conda_package_cannot_bring_a_second_build_of_the_framework(project, torch):
    assert project.update("", "wheel", conda=["torchvision"]) is None
    assert re.search(r"torchvision would bring .* pytorch over .* torch 2\.0", project.failure)


def test_a_freeze_of_another_machine_gives_way_to_the_cell(project, torch, capsys):
    others = "\n".join(f"nvidia-{name}-cu11==11.0" for name in ("cublas", "cudnn", "cufft"))
    freeze = f"{others}\npkg-resources==0.0.0\ntorch==1.0+cu118\ntorchvision==1.0+cu118\ntqdm==1.0"
    assert project.update(freeze, "wheel") == ["torchvision==2.0", "tqdm==1.0"]
    said = capsys.readouterr().err
    assert "r.txt:1: nvidia-cublas-cu11==11.0 gives way to the cell's CUDA" in said
    assert "r.txt:5: torch==1.0+cu118 gives way to the cell's torch 2.0" in said


def test_only_the_build_of_a_chosen_release_gives_way(project, torch):
    assert project.update("torch==2.0+cu118\ntqdm<2", "wheel") == ["tqdm==1.0"]
    assert project.update("tqdm\ntorch<2", "wheel") is None
    assert "r.txt:2: torch<2 cannot be installed with torch==2.0" in project.failure


def test_an_environment_file_takes_python_packages_from_pip(project, torch, mirrors, capsys):
    mirrors.conda("ffmpeg", "4.3")
    text = "dependencies: [python=3.8, cudatoolkit=10.2, pytorch, torchvision, ffmpeg, tqdm=1.0]"
    write(project.folder, {"environment.yml": text})
    locked = project.update("", "wheel", file="environment.yml")
    assert locked == ["torchvision==2.0", "tqdm==1.0"]
    assert [line.split("-")[1] for line in project.pins.conda] == ["64/ffmpeg"]
    said = capsys.readouterr().err
    assert "cudatoolkit=10.2 gives way" in said
    assert "the cell has Python 3.12.1" in said


def test_a_setup_py_that_must_be_run_is_asked_in_a_container(project, mirrors):
    code = "from setuptools import setup\nimport plan\nsetup(install_requires=plan.today())"
    write(project.folder, {"setup.py": code})
    assert project.update("", file="setup.py") is None
    assert "Only a container engine can tell" in project.failure
    mirrors.wheel("a", "1.0")
    requires = ["a", "b; extra == 'docs'", "c; sys_platform == 'win32'"]
    answer = Described("mine", "1", requires)
    assert project.update("", file="setup.py", probe=lambda *_: answer) == ["a==1.0"]
