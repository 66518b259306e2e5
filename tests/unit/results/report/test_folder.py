import pytest

from knowngood.images.render.context import MARKER
from tests.support.results import Checkout

TOP = {"index.html", "known-good.json", "summary.md", "junit.xml", "badges"}


@pytest.fixture
def lab(tmp_path):
    lab = Checkout(tmp_path / "lab")
    lab.release("torch-cpu")
    return lab


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_report_inside_the_workload_changes_no_inputs(lab):
    assert names(lab.report()) == {*TOP, MARKER}
    assert lab.run("status", "torch-cpu", "--json").json["cells"][0]["status"] == "passed"


def test_the_users_own_folder_is_never_marked(lab):
    before = names(lab.folder)
    for _ in range(2):
        said = lab.run("report", "-o", lab.folder, "--json")
        assert (said.code, said.err, said.json["counts"]["passed"]) == (0, "", 1)
    assert names(lab.folder) == before | TOP


def test_it_warns_where_it_cannot_keep_itself_out_of_the_code(lab):
    (lab.folder / "badges").mkdir()
    (lab.folder / "badges/mine.svg").write_text("mine")
    assert "part of the workload's code" in lab.run("report", "-o", lab.folder).err
    assert not list(lab.folder.rglob(MARKER))


@pytest.mark.parametrize("name", [*sorted(TOP), "badges/all.svg"])
def test_a_file_of_the_users_stops_it_before_anything_is_written(lab, tmp_path, name):
    mine = tmp_path / "site" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    said = lab.run("report", "-o", tmp_path / "site")
    assert said.code == 2
    assert f"did not write {mine}" in said.err
    assert [path for path in (tmp_path / "site").rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"


def test_a_link_is_not_replaced(lab, tmp_path):
    (tmp_path / "index.html").symlink_to(lab.report() / "index.html")
    assert lab.run("report", "-o", tmp_path).code == 2


def test_only_our_own_stale_files_are_removed(lab):
    folder = lab.report()
    for name in ("CNAME", "badges/cell/mine.svg"):
        (folder / name).write_text("mine")
    lab.report("*-cpu")
    assert names(folder / "badges/cell") == {"torch-cpu.svg", "mine.svg"}
    assert (folder / "CNAME").read_text() == "mine"


def test_a_report_that_lost_its_hidden_files_is_still_ours(lab):
    folder = lab.report()
    for marker in list(folder.rglob(MARKER)):
        marker.unlink()
    assert MARKER in names(lab.report())
