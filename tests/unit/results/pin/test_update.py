import pytest

from knowngood.pipeline import overrides
from tests.support.results import Checkout, knowngood

ANY, R535, R550 = "torch-cuda11.8-sm86", "torch-cuda11.8-sm86-r535", "torch-cuda11.8-sm86-r550"
OTHERS = f"# café, once OLD\r\nimage:\t'redis@sha256:{'1' * 64}'  \r\n"


@pytest.fixture
def lab(tmp_path):
    lab = Checkout(tmp_path / "lab", registry="registry.example.org")
    lab.first, lab.file = lab.release(R535), tmp_path / "pinned"
    lab.file.write_text(lab.run("pin", "--offline").out)
    lab.edit()
    return lab


def run(lab, option):
    said = lab.run("pin", "--offline", "--json", option, lab.file)
    return said.code, said.json["pins"][-1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
def test_an_update_changes_the_references_and_nothing_else(lab, encoding):
    def text(digest):
        pins = f"a: ${{MIRROR}}/lab:{ANY}-{digest[7:19]}@{digest}  # not {lab.first}\r\nb: {digest}"
        return (OTHERS.replace("OLD", lab.first) + pins).encode(encoding)

    lab.file.write_bytes(text(lab.first))
    lab.file.chmod(0o750)
    second = lab.release(R535)
    assert run(lab, "--check")[1]["replacement"] == second
    assert lab.file.read_bytes() == text(lab.first)
    assert run(lab, "--update")[1]["moved"]
    assert (lab.file.read_bytes(), lab.file.stat().st_mode & 0o777) == (text(second), 0o750)
    code, pin = run(lab, "--update")
    assert (code, pin["state"], pin["moved"]) == (0, "good", False)


def test_a_pin_never_moves_to_an_image_that_is_not_proven_on_its_drivers(lab):
    before = lab.file.read_text()
    lab.release(R550)
    overrides.withdraw(lab.project, lab.first, "It leaks.", lambda: lab.tag_store)
    for text in (before, before.partition("#")[0]):
        lab.file.write_text(text)
        code, pin = run(lab, "--update")
        assert (code, pin["replacement"], lab.file.read_text()) == (1, None, text)
        assert "no other good image proven on driver 535" in pin["reason"]
    lab.train(R535)
    lab.publish()
    assert run(lab, "--update")[0] == 0
    assert lab.standing(ANY).image.digest in lab.file.read_text()


def test_an_image_that_fails_later_is_replaced_by_the_one_before(lab):
    wanted = lab.file.read_text()
    lab.release(R535)
    lab.file.write_text(lab.run("pin", "--offline").out)
    lab.train(R535, "failed")
    assert wanted.split()[0] in lab.run("pin", "--offline", "--check", lab.file).out
    assert knowngood("pin", "--offline", "--from", lab.report(), "--update", lab.file).code == 0
    assert lab.file.read_text() == wanted


@pytest.mark.parametrize("name", ["text", "compose", "slurm"])
def test_tags_in_an_engine_move_too(tmp_path, name):
    lab = Checkout(tmp_path / "lab")
    lab.file = tmp_path / "pinned"
    lab.release(ANY)
    lab.file.write_text(lab.run("pin", "--format", name).out)
    lab.edit()
    lab.release(ANY)
    assert run(lab, "--update")[0] == 0
    assert lab.file.read_text() == lab.run("pin", "--format", name).out


def test_another_projects_pin_is_not_moved_to_our_image(lab, tmp_path):
    other = Checkout(tmp_path / "other", registry="registry.example.org")
    other.tag_store, other.file = lab.tag_store, lab.file
    other.edit()
    other.merge(lab)
    other.build(R535)
    other.train(R535)
    other.publish(retarget=True)
    _, pin = run(other, "--update")
    assert (pin["state"], pin["moved"]) == ("superseded", False)


def test_options_that_do_not_go_together_are_refused(lab):
    for more in (["-"], [lab.file, "--check", lab.file], [lab.file, "--mirror", "a.example.org"]):
        assert lab.run("pin", "--offline", "--update", *more).code == 2
