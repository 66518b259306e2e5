import pytest

from knowngood.evidence.records import Dismissal
from knowngood.results.report.changes import change_of
from tests.support.results import Checkout

ANY, R535, R550 = "torch-cuda11.8-sm86", "torch-cuda11.8-sm86-r535", "torch-cuda11.8-sm86-r550"


@pytest.fixture
def lab(tmp_path):
    return Checkout(tmp_path)


def change(lab, cell=ANY):
    (view,) = lab.project.views([lab.cells[cell]])
    return change_of(view, lab.judge)


def play(lab, story):
    for step in story.split():
        if step == "edit":
            lab.edit()
        elif step == "build":
            lab.build(ANY)
        elif step == "bad-build":
            lab.record(ANY, "build", "failed", cause="build-error", reason="No.")
        elif step == "withdraw":
            lab.withdraw(ANY)
        else:
            lab.train(ANY, step)


@pytest.mark.parametrize(
    ("story", "kind"),
    [
        ("build passed", None),
        ("build failed", None),
        ("build passed edit", None),
        ("build passed edit build inconclusive", None),
        ("build passed edit build passed", None),
        ("build passed edit build failed", "broke"),
        ("build passed edit build failed failed", "broke"),
        ("build passed edit bad-build", "broke"),
        ("build edit bad-build", "broke"),
        ("build edit build failed", None),
        ("build passed failed", "broke"),
        ("build passed withdraw", "broke"),
        ("build failed passed failed", None),
        ("build passed edit build inconclusive edit build failed", "broke"),
        ("build passed edit build failed edit build failed", None),
        ("build passed edit bad-build edit bad-build", None),
        ("build failed edit bad-build", None),
        ("build failed passed edit build failed", None),
        ("build failed edit build passed", "fixed"),
        ("build failed passed edit build passed", "fixed"),
        ("build passed withdraw edit build passed", None),
        ("bad-build edit build passed", "fixed"),
        ("build failed edit build", None),
        ("build failed edit build passed edit build passed", None),
    ],
)
def test_a_change_is_against_the_run_before(lab, story, kind):
    play(lab, story)
    found = change(lab)
    assert (found and found.kind) == kind


def test_a_failure_amid_the_first_repeats_breaks_nothing(tmp_path):
    lab = Checkout(tmp_path, gate={"repeat": 3})
    play(lab, "build passed failed passed")
    assert lab.status(ANY) == "flaky"
    assert change(lab) is None


@pytest.mark.parametrize("was_published", [False, True])
def test_a_second_driver_breaks_any_only_in_a_later_run(lab, was_published):
    lab.build(ANY)
    lab.train(R535)
    if was_published:
        lab.publish()
    lab.train(R550, "failed")
    assert bool(change(lab)) == was_published


def test_only_the_driver_that_passed_can_break(lab):
    lab.release(R535)
    lab.edit()
    lab.build(ANY)
    lab.train(R535, "failed")
    lab.train(R550, "failed")
    assert change(lab, R535).kind == "broke"
    assert change(lab, R550) is None


def test_a_dismissed_failure_is_not_the_run_before(lab):
    play(lab, "build passed edit build")
    failure = lab.train(ANY, "failed")
    about = {"inputs": failure.inputs, "target": failure.target, "attempt": failure.id}
    lab.store.add(Dismissal(**about, reason="A bad node.", by="tester"))
    play(lab, "edit build failed")
    assert change(lab).kind == "broke"


def test_it_says_what_differs(lab):
    lab.build(ANY)
    lab.train(ANY, versions={"torch": "2.5.1", "python": "3.11"})
    lab.edit()
    lab.build(ANY)
    lab.train(ANY, "failed", driver="550.54", versions={"torch": "2.6.0", "python": "3.11"})
    assert change(lab).text.endswith(
        "Changed since: the build inputs, torch (2.5.1 → 2.6.0), driver (535.104.05 → 550.54)."
    )
