import json
import os
import shlex
from dataclasses import replace
from pathlib import Path
from threading import Event

import pytest
from pydantic import ValidationError

from knowngood.gate.job import Data, Job
from knowngood.gate.runners.apptainer.spool import Spool
from knowngood.gate.runners.slurm import SlurmRunner, scheduler
from knowngood.gate.runners.slurm.ending import ending
from knowngood.gate.transcript import Transcript
from knowngood.matrix.model import Gate
from knowngood.matrix.runners import RunnerSettings
from knowngood.matrix.workload import OCRFIX
from knowngood.system.errors import HostError

JOB = Job("cell", f"example.org/lab@sha256:{'a' * 64}", "sm80", None, OCRFIX, Gate(gpus=2))
RAN = {"started": ""}


def settings(**given):
    return RunnerSettings(type="slurm", gpu="sm80", **given)


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        (None, "gpu:2"),
        ("gpu:1", "gpu:2"),
        ("gpu:a100", "gpu:a100:2"),
        ("gpu:a100:1", "gpu:a100:2"),
        ("gpu:3090", "gpu:3090:2"),
        ("lscratch:10", "lscratch:10,gpu:2"),
        ("lscratch:10, gpu:v100", "lscratch:10,gpu:v100:2"),
    ],
)
def test_the_gate_says_how_many_gpus(given, asked):
    assert f"--gres={asked}" in scheduler.request(settings(gres=given), JOB)


@pytest.mark.parametrize(
    ("option", "gres", "gpus", "asked"),
    [
        ("--gpus-per-node=1", None, 2, ["--gpus-per-node=2"]),
        ("--gpus-per-node a100:1", None, 2, ["--gpus-per-node=a100:2"]),
        ("--gpus-per-task=h100", "lscratch:9", 1, ["--gres=lscratch:9", "--gpus-per-task=h100:1"]),
        ("--gpus-per-node=1", None, 0, []),
    ],
)
def test_a_sites_own_way_to_ask_for_gpus_replaces_gres(option, gres, gpus, asked):
    assert scheduler.placement(settings(options=option, gres=gres), gpus) == asked


def test_asking_for_gpus_in_two_ways_is_refused():
    with pytest.raises(ValidationError, match="both ask for GPUs"):
        settings(options="--gpus-per-node=1", gres="gpu:a100")


@pytest.mark.parametrize("option", ["-M cpu,gpu", "--clusters=cpu,gpu", "--cluster cpu,gpu"])
def test_a_job_is_followed_on_the_cluster_that_took_it(option, monkeypatch):
    """Several clusters need an accounting database, so Slurm's answers are canned here."""
    answers = {"sbatch": "123;gpu\n", "squeue": "CLUSTER: gpu\nRUNNING None\n", "scancel": ""}
    calls = []
    monkeypatch.setattr(scheduler, "call", lambda *words: calls.append(words) or answers[words[0]])
    assert scheduler.clusters(settings(options=option)) == "cpu,gpu"
    ticket = scheduler.submit([])
    assert scheduler.state(ticket).name == "RUNNING"
    scheduler.cancel("name", ticket.cluster)
    assert {"--clusters=gpu", "--jobs=123"} <= set(calls[1])
    assert "--clusters=gpu" in calls[2]


def test_slurms_limits_lie_above_the_gates():
    assert scheduler.request(settings(), JOB)[-2:] == ["--time=38", "--mem=8448M"]
    whole = scheduler.request(settings(options="--mem=0"), JOB)
    assert [option for option in whole if "mem" in option] == ["--mem=0"]


def test_options_are_read_as_people_write_them():
    written = ["--account lab", "-A lab", "--qos=a b", "--exclusive", "--comment=x="]
    expected = ("--account=lab", "-Alab", "--qos=a b", "--exclusive", "--comment=x=")
    assert settings(options=written).options == expected


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("job.sh", "not an sbatch option"),
        ("-A lab --qos=high", "as a list"),
        ("--time=5", "gate.timeout"),
        ("-t 5", "gate.timeout"),
        ("--mem 1G", "gate.memory"),
        ("--wrap=true", "set by knowngood"),
    ],
)
def test_options_that_would_change_the_gate_are_refused(option, complaint):
    with pytest.raises(ValidationError, match=complaint):
        settings(options=option)


@pytest.mark.parametrize(
    ("state", "notes", "said", "expected"),
    [
        ("OUT_OF_MEMORY", RAN, "", "out_of_memory"),
        ("FAILED", {**RAN, "exit": "137"}, "Detected 1 oom_kill event", "out_of_memory"),
        ("FAILED", {**RAN, "exit": "137"}, "Detected 1 oom-kill event(s)", "out_of_memory"),
        ("CANCELLED", RAN, "Job 3 exceeded memory limit (9 > 8), being killed", "out_of_memory"),
        ("OUT_OF_MEMORY", {}, "", "fault"),  # before the image started
        ("FAILED", {**RAN, "deadline": "", "exit": "137"}, "", "missed_deadline"),
        ("TIMEOUT", RAN, "", "fault"),
        ("NODE_FAIL", RAN, "", "fault"),
        ("PREEMPTED", {**RAN, "exit": "1"}, "", "fault"),
        ("SUSPENDED", RAN, "", "fault"),
        ("FAILED", {**RAN, "exit": "137"}, "", "fault"),
        ("FAILED", {"fault": "node: no scratch space."}, "", "fault"),
        ("FAILED", {}, "", "fault"),
        ("GONE", RAN, "", "fault"),
        ("GONE", {**RAN, "exit": "0"}, "", None),
        ("FAILED", {**RAN, "exit": "1"}, "", None),
    ],
)
def test_whose_fault_an_ending_is(state, notes, said, expected):
    found = vars(ending(state, notes, said, reported=False))
    blamed = [name for name in ("out_of_memory", "missed_deadline", "fault") if found[name]]
    assert blamed == ([expected] if expected else [])


def test_a_limit_that_the_node_could_not_enforce_is_recorded():
    notes = {**RAN, "unenforced": "network", "exit": "0"}
    assert ending("COMPLETED", notes, "", reported=True).unenforced == ("network",)


def test_without_a_registry_it_says_so(tmp_path):
    runner = SlurmRunner("cluster", [], settings(), tmp_path)
    with pytest.raises(HostError, match='Add "registry:"'):
        runner.run(replace(JOB, reference="sha256:abc"), [], Transcript(), Event())


def test_the_replay_command_keeps_text_as_text(tmp_path):
    job = replace(JOB, data=(Data(Path('/a,"b" $(c)'), "/d", True),))
    runner = SlurmRunner("cluster", [], settings(constraint="a|b"), tmp_path, plain_http=True)
    words = shlex.split(runner.replay(job, []))
    assert '--mount="type=bind","source=/a,""b"" $(c)","destination=/d","ro"' in words
    assert {"--constraint=a|b", "--no-https", "--nv"} <= set(words)


def test_a_job_from_another_login_node_is_an_orphan_once_its_owner_falls_silent(tmp_path):
    ours, theirs = Spool.create(tmp_path, JOB), Spool.create(tmp_path, JOB)
    (theirs.folder / "owner").write_text(json.dumps({"dev.knowngood.owner.machine": "other"}))
    assert Spool.orphans(tmp_path) == []
    for spool in (ours, theirs):
        os.utime(spool.folder, (0, 0))
    ours.relay(Transcript())
    assert Spool.orphans(tmp_path) == [theirs]
