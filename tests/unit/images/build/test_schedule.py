from pathlib import Path

from knowngood.images.build import Build, dockerfile
from knowngood.images.build.schedule import Schedule


def job(name, work, size=100):
    text = f"# {name}\nFROM base\nRUN {work}\nENV NAME={name}\n"
    return Build(name, Path(), f"x:{name}", text, size, Path())


def test_a_familys_first_job_goes_ahead_while_other_families_run():
    schedule = Schedule([job("a1", "a"), job("a2", "a"), job("a3", "a"), job("b", "b")], [])
    first = schedule.take(None)
    assert (first.job.id, schedule.take(None).job.id, schedule.take(None)) == ("a1", "b", None)
    schedule.finish(first, built=True)
    rest = [schedule.take(None), schedule.take(None)]
    assert [(turn.job.id, turn.needs) for turn in rest] == [("a2", 5), ("a3", 5)]


def test_a_failure_lets_the_rest_of_the_family_try():
    schedule = Schedule([job("a1", "a"), job("a2", "a")], [])
    schedule.finish(schedule.take(None), built=False)
    assert schedule.take(None).needs == 100


def test_jobs_that_do_not_fit_together_take_turns():
    schedule = Schedule([job("a", "a"), job("b", "b"), job("c", "c", size=20)], [])
    first, second = schedule.take(150), schedule.take(150)
    assert (first.job.id, second.job.id, schedule.take(150)) == ("a", "c", None)
    schedule.finish(first, built=True)
    assert schedule.take(150).job.id == "b"


def test_a_rebuild_of_a_family_that_the_engine_holds_needs_little_room():
    again = job("a", "a")
    assert Schedule([again], [dockerfile.family(again.dockerfile)]).take(10).needs == 5


def test_a_setting_before_the_last_run_makes_another_family():
    assert dockerfile.family("ENV A=1\nRUN make") != dockerfile.family("ENV A=2\nRUN make")


def test_commands_are_read_across_lines_and_comments():
    text = "FROM a\nrun --mount=type=cache,target=/c \\\n  # why\n\n  make \\ \n   all\nUSER 1"
    assert dockerfile.commands(text) == ["make all"]
