"""Sessions for `./dev SESSION` or `nox -s SESSION`. They use the environment that nox runs in."""

import os
import shutil
import sys
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "tests"]

STAGES = {
    "plan": "Expand the matrix and rule out what cannot work.",
    "lock": "Pin every package and base image.",
    "render": "Write each cell's Dockerfile.",
    "build": "Build and inspect the images.",
    "gate": "Train one epoch on matching hardware (`knowngood test`).",
    "publish": "Tag the images that passed.",
    "status": "Show the matrix as it stands.",
    "report": "Write the dashboard.",
}
NEED_AN_ENGINE = {"build", "gate", "publish"}
# Program -> Debian package, for what tests use without asking for it themselves.
TEST_TOOLS = {"git": ["git"], "gcc": ["gcc", "libc6-dev"], "ps": ["procps"]}
MOST_WORKERS = 8


def python(session: nox.Session, module: str, *arguments: str) -> None:
    session.run(sys.executable, "-m", module, *arguments)


def install_test_tools(session: nox.Session) -> None:
    from knowngood.system.engine import apt
    from knowngood.system.errors import HostError

    missing = [name for tool in TEST_TOOLS if not shutil.which(tool) for name in TEST_TOOLS[tool]]
    try:
        if missing:
            apt.install(*missing)
    except HostError as error:
        session.error(str(error))


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and the direction of imports."""
    python(session, "ruff", "check")
    python(session, "ruff", "format", "--check")
    session.run(str(Path(sys.executable).with_name("lint-imports")), "--no-logo")


@nox.session
def types(session: nox.Session) -> None:
    """Check types, strictly."""
    python(session, "mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Run every test but the heavy ones. Arguments go to pytest."""
    install_test_tools(session)
    # One more worker than cores: tests spend much of their time waiting for containers.
    workers = min((os.cpu_count() or 1) + 1, MOST_WORKERS)
    # A file's tests stay together, so that its fixtures build their images once. Files go in
    # their own order, which puts the quick unit tests last, where they keep every worker busy.
    parallel = [f"--numprocesses={workers}", "--dist=loadfile", "--no-loadscope-reorder"]
    python(session, "pytest", *parallel, "--durations=10", *session.posargs)


@nox.session
def lowest(session: nox.Session) -> None:
    """Run the unit tests on the oldest dependencies that we allow. Arguments go to pytest."""
    install_test_tools(session)
    folder = Path(session.create_tmp()).absolute()
    floors, there = str(folder / "floors.txt"), str(folder / "venv/bin/python")
    wanted = f"--python={os.environ.get('LOWEST_PYTHON') or sys.executable}"
    python(session, "uv", "venv", "--quiet", "--clear", wanted, str(folder / "venv"))
    # Only what users install is held down. The tools of the dev extra have no floors.
    oldest = ["--resolution=lowest-direct", "--only-binary=:all:", "--no-deps", "pyproject.toml"]
    oldest += ["--no-annotate", "--no-header", "--upgrade", f"--output-file={floors}"]
    python(session, "uv", "pip", "compile", "-q", f"--python={there}", *oldest)
    install = [f"--python={there}", f"--constraints={floors}", "--editable", ".[dev]"]
    python(session, "uv", "pip", "install", "--quiet", *install)
    session.log(Path(floors).read_text())
    session.run(there, "-m", "pytest", *(session.posargs or ["-n", "auto", "tests/unit"]))


@nox.session
def heavy(session: nox.Session) -> None:
    """Run the tests that build multi-gigabyte images. Arguments go to pytest."""
    install_test_tools(session)
    python(session, "pytest", "-m", "heavy", "--verbose", "--durations=0", *session.posargs)


@nox.session
def benchmarks(session: nox.Session) -> None:
    """Run the benchmarks named, or all of them."""
    install_test_tools(session)
    scripts = sorted(Path("benchmarks").glob("[!_]*.py"))
    failed = []
    for name in session.posargs or [script.stem for script in scripts]:
        try:
            python(session, f"benchmarks.{name}")
        except nox.command.CommandFailed:
            failed.append(name)
    if failed:
        session.error(f"failed: {', '.join(failed)}")


@nox.session
def run(session: nox.Session) -> None:
    """Take dynet-cpu, or the cells named, through every stage."""
    python(session, "scripts.dev_run", *session.posargs)


def add_stage(name: str, summary: str) -> None:
    def stage(session: nox.Session) -> None:
        if name in NEED_AN_ENGINE:
            python(session, "knowngood.engine", "start")
        session.env["KNOWNGOOD_BOOTSTRAP_BASE"] = os.environ.get("KNOWNGOOD_BOOTSTRAP_BASE", "1")
        python(session, "knowngood", "test" if name == "gate" else name, *session.posargs)

    stage.__doc__ = summary
    nox.session(name=name)(stage)


for stage_name, stage_summary in STAGES.items():
    add_stage(stage_name, stage_summary)
