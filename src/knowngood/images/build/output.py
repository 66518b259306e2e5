"""Reading a builder's plain output: which step runs, and whose fault a failure is."""

import re
from collections import defaultdict, deque

from knowngood.images.build.dockerfile import squeeze

_NUMBERED = re.compile(r"#(\d+) (.*)")
_STEP = re.compile(r"\[(?:\S+ +)*\d+/\d+\] .*|exporting to .*")
_PODMAN_STEP = re.compile(r"(?:\[\d+/\d+\] )?STEP (\d+/\d+): (.*)")
_OUTPUT = re.compile(r"\d+\.\d+(?: (.*))?")
_FLAGS = re.compile(r" --mount=\S+")
_EXIT = re.compile(r"exit (?:code:?|status) (\d+)")
_HOST_FAULT = re.compile(
    r"no space left on device|disk quota exceeded|enough free space|cannot allocate memory"
    r"|killed signal terminated program|exit (?:code:?|status) 137"
    r"|temporary failure (?:in name resolution|resolving)|could not resolve|couldn't resolve"
    r"|name or service not known|no such host|dns error|network is unreachable|no route to host"
    r"|connection (?:refused|reset|timed out|broken|failed)|read timed out|i/o timeout"
    r"|operation timed out|timeout was reached|(?:could not|couldn't|unable to) connect to"
    r"|certificate[ _]verif\w+[ _]failed|unknown authority|invalid peer certificate"
    r"|ssl (?:peer )?certificate|proxyerror|toomanyrequests|too many requests"
    r"|\b(?:http error|status|status code):? \(?(?:401|407|429|5\d\d)\b"
    r"|\b(?:401 +unauthorized|502 +bad gateway|503 +service unavailable|504 +gateway)"
    r"|cannot connect to the docker daemon|error during connect|code = (?:unavailable|canceled)"
    r"|network error|error reading from server|context canceled",
    re.IGNORECASE,
)
# What BuildKit says when it loses touch with its own client, as a busy engine does at times.
STALLED = re.compile(
    r"^(?:rpc error|DeadlineExceeded|Unavailable|Canceled|ResourceExhausted|Aborted|Internal)\b"
    r"|context deadline exceeded|no active session"
)
_OURS = "knowngood: "  # How the shipped layers' scripts start the line that says what went wrong.
_KEPT = 20


class BuildOutput:
    def __init__(self) -> None:
        self.steps: dict[str, str] = {}
        self.restart()

    def restart(self) -> None:
        """Forget a failure, before another try."""
        self._output: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._failed: str | None = None
        self._error = ""
        self._current = ""

    def read(self, line: str) -> str | None:
        """Take the next line. If it turns to a step, return a short name for that."""
        if numbered := _NUMBERED.match(line):
            return self._read_buildkit(*numbered.groups())
        if step := _PODMAN_STEP.match(line):
            self._current = f"[{step[1]}] {squeeze(step[2])}"
            self.steps[self._current] = self._current
            return _short(self._current)
        if line.startswith("Error: ") and self._current:
            self._failed, self._error = self._current, line.removeprefix("Error: ")
        elif line.strip():
            self._output[self._current].append(line.strip())
        return None

    def _read_buildkit(self, number: str, text: str) -> str | None:
        if _STEP.match(text):
            self.steps[number] = squeeze(text)
            return _short(self.steps[number])
        if text.startswith("ERROR: ") and self._failed is None:
            self._failed, self._error = number, text.removeprefix("ERROR: ")
        elif (output := _OUTPUT.fullmatch(text)) and output[1]:
            self._output[number].append(output[1].rstrip())
        return None

    def failure(self) -> tuple[str, bool]:
        """Why the build failed, and whether the host is to blame. The first line sums it up."""
        output = list(self._output[self._failed or self._current])
        code = _EXIT.search(self._error[-40:])
        if code and self._failed in self.steps:
            ours = [line.removeprefix(_OURS) for line in output if line.startswith(_OURS)]
            step = f"exit code {code[1]} from {_short(self.steps[self._failed])}"
            summary = ours[-1] if ours else step
            # The error repeats the command, whose own words are no evidence.
            evidence = [*(ours[-1:] or output), code[0]]
        else:
            summary = self._error or (output.pop() if output else "The builder said nothing.")
            summary = summary.removeprefix("ERROR: ").removeprefix("failed to solve: ")
            evidence = [summary]
        stalled = not code and STALLED.search(summary) is not None
        # By then every instruction of the Dockerfile has run.
        was_exporting = any(step.startswith("exporting") for step in self.steps.values())
        host_fault = (
            stalled
            or (was_exporting and not code)
            or any(_HOST_FAULT.search(line) for line in evidence)
        )
        return "\n".join(line[:500] for line in [summary, *output]), host_fault


def _short(step: str) -> str:
    step = _FLAGS.sub("", step)
    return step if len(step) <= 80 else step[:77] + "..."
