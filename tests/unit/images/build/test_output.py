import pytest

from knowngood.images.build.output import BuildOutput
from knowngood.images.build.progress import Progress


def failure(*output, command="make", code=2):
    transcript = BuildOutput()
    lines = [
        f"#7 [dynet  2/10] RUN --mount=type=cache,target=/c {command}",
        "#8 [other 1/1] RUN fetch",
        "#8 0.5 retrying after: connection reset",
        *(f"#7 1.25 {line}" for line in output),
        f'#7 ERROR: process "sh -c {command}" did not complete successfully: exit code: {code}',
        "#8 CANCELED",
        "ERROR: failed to solve: process did not complete successfully",
    ]
    for line in lines:
        transcript.read(line)
    return transcript.failure()


def test_only_the_failing_steps_output_counts():
    assert failure("a.c:1: error") == (
        "exit code 2 from [dynet 2/10] RUN make\na.c:1: error",
        False,
    )


def test_the_words_of_a_command_are_no_evidence():
    assert not failure("error", command="make || echo connection refused")[1]


@pytest.mark.parametrize(
    "line",
    [
        "OSError: [Errno 28] No space left on device",
        "Temporary failure resolving 'mirror.example'",
        "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed",
        "g++: fatal error: Killed signal terminated program cc1plus",
        "urllib.error.HTTPError: HTTP Error 503: Service Unavailable",
        "knowngood: network error: the mirror did not answer",
    ],
)
def test_the_hosts_faults(line):
    assert failure(line)[1]


def test_a_killed_step_is_the_hosts_fault():
    assert failure(code=137)[1]


def test_a_failure_while_exporting_is_the_hosts_fault():
    transcript = BuildOutput()
    for line in ("#25 exporting to oci image format", "ERROR: failed to solve: not found"):
        transcript.read(line)
    assert transcript.failure() == ("not found", True)


def test_a_layers_own_message_decides():
    error, host_fault = failure("retry: connection reset", "knowngood: six 1.0 has vanished")
    assert (error.splitlines()[0], host_fault) == ("six 1.0 has vanished", False)


def test_a_failure_outside_any_step():
    transcript = BuildOutput()
    transcript.read("ERROR: failed to solve: dockerfile parse error on line 3")
    assert transcript.failure() == ("dockerfile parse error on line 3", False)


def test_plain_progress_names_a_slow_step_once_a_minute(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    progress = Progress(1)
    progress.step("cell", "RUN make")
    assert [progress.news(100.0 + seconds) for seconds in (1, 3, 30, 63)] == [
        [],
        ["cell (3s): RUN make"],
        [],
        ["cell (1m03s): RUN make"],
    ]


@pytest.mark.parametrize(
    "error",
    [
        "DeadlineExceeded: context deadline exceeded",
        "rpc error: code = Unknown desc = no http response from session",
        "no active session for abc: context deadline exceeded",
    ],
)
def test_an_engine_that_stalls_says_nothing_of_the_image(error):
    transcript = BuildOutput()
    transcript.read(f"ERROR: failed to solve: {error}")
    assert transcript.failure() == (error, True)
    transcript.restart()
    transcript.read("ERROR: failed to solve: dockerfile parse error on line 3")
    assert transcript.failure() == ("dockerfile parse error on line 3", False)
