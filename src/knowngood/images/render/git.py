"""A workload from a git repository, checked out once for each commit."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from knowngood.system import console
from knowngood.system.errors import HostError, InputError
from knowngood.system.text import printable

_NETWORK = re.compile(r"Could not resolve|Failed to connect|timed out|Connection (refused|reset)")
_TIMEOUT = 1800


def checkout(url: str, revision: str, project: Path, cache: Path, *, refresh: bool) -> Path:
    """A branch or tag stays at the commit first fetched, until `refresh`."""
    if url.startswith("-") or revision.startswith("-"):
        raise InputError("workload.git and workload.revision cannot start with a hyphen.")
    if (project / url).is_dir():
        url = str((project / url).resolve())
    home = cache.resolve() / "git" / hashlib.sha256(url.encode()).hexdigest()[:16]
    mirror = home / "mirror"
    mirror.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        commit = None if refresh else _commit(mirror, revision)
        commit = commit or _fetch(mirror, url, revision)
        if not (home / commit).is_dir():
            _unpack(mirror, url, commit, home / commit)
    return home / commit


def _commit(mirror: Path, revision: str) -> str | None:
    name = "refs/upstream" if revision == "HEAD" else revision
    found = _git(mirror, "--git-dir=.", "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    return found.stdout.strip() if found.returncode == 0 else None


def _fetch(mirror: Path, url: str, revision: str) -> str:
    console.say(f"Fetching {url}")
    _must(mirror, url, "init", "--bare", "--quiet", ".")
    refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
    if revision == "HEAD":
        refs.append("+HEAD:refs/upstream")
    _must(mirror, url, "--git-dir=.", "fetch", "--quiet", "--prune", "--", url, *refs)
    if commit := _commit(mirror, revision):
        return commit
    raise InputError(printable(f'{url} has no branch, tag or commit "{revision}".'))


def _unpack(mirror: Path, url: str, commit: str, target: Path) -> None:
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    _must(mirror, url, "clone", "--quiet", "--shared", "--no-checkout", ".", str(partial))
    _must(partial, url, "remote", "set-url", "origin", url)  # for submodules with relative URLs
    _must(partial, url, "checkout", "--quiet", "--detach", commit)
    if (partial / ".gitmodules").exists():
        _must(partial, url, "submodule", "update", "--quiet", "--init", "--recursive")
    partial.rename(target)


def _must(folder: Path, url: str, *arguments: str) -> None:
    done = _git(folder, *arguments)
    if done.returncode:
        kind = HostError if _NETWORK.search(done.stderr) else InputError
        raise kind(printable(f"git cannot fetch {url}: {done.stderr.strip()}"))


def _git(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
    # A git hook that calls us has these pointing at its own repository.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {name: value for name, value in os.environ.items() if name not in inherited}
    try:
        return subprocess.run(
            ["git", "-c", "core.autocrlf=false", *arguments],
            cwd=folder,
            env={**variables, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT,
        )
    except FileNotFoundError:
        raise HostError("workload.git needs git, which is not installed.") from None
    except subprocess.TimeoutExpired:
        raise HostError(f"git did not finish in {_TIMEOUT // 60} minutes.") from None
