"""Debian packages, from whichever mirror this machine is set up to use."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from knowngood.system import console, folders
from knowngood.system.errors import HostError

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_PATIENT = ("-o", "Acquire::Retries=3", "-o", "DPkg::Lock::Timeout=600")


@dataclass(frozen=True)
class Mirrors:
    main: str
    security: str | None

    def sources(self, suite: str) -> list[str]:
        """Lines of a sources.list."""
        lines = [f"deb {self.main} {suite} main", f"deb {self.main} {suite}-updates main"]
        return [*lines, f"deb {self.security} {suite}-security main"] if self.security else lines


def mirrors() -> Mirrors | None:
    """This machine's Debian mirrors. None on another system, or before `apt-get update`."""
    if not shutil.which("apt-get"):
        return None
    return parse_mirrors(run(["apt-get", "indextargets", "--format", "$(LABEL)|$(REPO_URI)"]))


def parse_mirrors(targets: str) -> Mirrors | None:
    found: dict[str, str] = {}
    for line in targets.splitlines():
        label, _, uri = line.partition("|")
        if uri.startswith("mirror+file:"):  # Debian's cloud images list their mirrors in a file.
            listed = Path(uri.removeprefix("mirror+file:")).read_text().split()
            uri = next((word for word in listed if word.startswith("http")), "")
        if uri.startswith(("http://", "https://")):
            found.setdefault(label, uri.rstrip("/"))
    return Mirrors(found["Debian"], found.get("Debian-Security")) if "Debian" in found else None


def proxies() -> dict[str, str]:
    """Apt's own proxy settings, as the variables that other tools read."""
    if not shutil.which("apt-config"):
        return {}
    settings = {}
    for scheme in ("http", "https"):
        value = run(["apt-config", "dump", "--format", "%v%n", f"Acquire::{scheme}::Proxy"])
        if (proxy := value.partition("\n")[0]).startswith("http"):
            settings[f"{scheme}_proxy"] = proxy
    return settings


def install(*packages: str) -> None:
    """Install those of the packages that are missing, saying so."""
    if not shutil.which("apt-get"):
        raise HostError(f"This is not Debian. Install what it calls {' '.join(packages)}.")
    if not _missing(packages):
        return
    with locked("apt"):
        missing = _missing(packages)
        if not missing:
            return
        command = ["apt-get", "install", "--no-install-recommends", *missing]
        if os.geteuid() != 0:
            raise HostError(f"Some packages are missing. Run:\n    sudo {' '.join(command)}")
        console.say(f"Installing {', '.join(missing)} with apt.")
        _update()
        # Offline, systemd does not start the services that a package brings.
        quiet = {"DEBIAN_FRONTEND": "noninteractive", "SYSTEMD_OFFLINE": "1"}
        run([*command, "--yes", *_PATIENT], env=quiet)


def unpack(suite: str, packages: Sequence[str], folder: Path) -> Path:
    """Unpack packages of any Debian release into a new folder. Nothing is installed."""
    with locked(folder.name):
        if folder.exists():
            return folder
        source = _main_mirror()
        console.say(f"Downloading {', '.join(packages)} from Debian {suite} into {folder}.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".unpack-") as name:
            work = Path(name)
            apt_get = _private_apt(work, f"deb [signed-by={KEYRING}] {source} {suite} main\n")
            run([*apt_get, "update", "--error-on=any"])
            run([*apt_get, "download", *packages], cwd=work)
            for package in work.glob("*.deb"):
                run(["dpkg-deb", "--extract", str(package), str(work / "root")])
            (work / "root").rename(folder)
    return folder


@contextmanager
def locked(name: str) -> Iterator[None]:
    """One process at a time makes the named thing."""
    from filelock import FileLock

    locks = folders.cache() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / name):
        yield


def run(command: Sequence[str], env: Mapping[str, str] = {}, cwd: Path | None = None) -> str:
    """A tool's output; or HostError with the end of it."""
    done = subprocess.run(
        command,
        env={**os.environ, "LC_ALL": "C.UTF-8", **env},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        ending = "\n".join((done.stderr or done.stdout).splitlines()[-12:])
        raise HostError(f"{command[0]} failed with exit code {done.returncode}:\n{ending}")
    return done.stdout


def _missing(packages: Sequence[str]) -> list[str]:
    states = run(["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n"])
    installed = set(states.splitlines())
    return [name for name in packages if f"{name} installed" not in installed]


def _update() -> None:
    try:
        run(["apt-get", "update", *_PATIENT])
    except HostError as error:
        # One broken third-party source must not stop an install from the others.
        console.warn(str(error))


def _main_mirror() -> str:
    """The machine's own Debian mirror; on a relative such as Ubuntu, mmdebstrap's default."""
    if mirrors() is None and os.geteuid() == 0 and shutil.which("apt-get"):
        with locked("apt"):
            _update()
    if found := mirrors():
        return found.main
    install("mmdebstrap", "debian-archive-keyring")
    # The hook fails on purpose, which stops mmdebstrap before it downloads anything.
    hook = '--setup-hook=cat "$1/etc/apt/sources.list"; false'
    shown = subprocess.run(["mmdebstrap", hook, "trixie", os.devnull], capture_output=True)
    if default := re.search(rb"^deb .*?(http\S+) trixie main", shown.stderr, re.MULTILINE):
        return default[1].decode()
    raise HostError("This machine knows no Debian mirror. Run `sudo apt-get update`.")


def _private_apt(work: Path, sources: str) -> list[str]:
    """An apt-get that reads these sources only, and leaves the machine's own lists alone."""
    for folder in ("lists/partial", "cache/archives/partial"):
        (work / folder).mkdir(parents=True)
    (work / "sources.list").write_text(sources)
    settings = {
        "Dir::Etc::sourcelist": work / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": work / "lists",
        "Dir::State::status": os.devnull,
        "Dir::Cache": work / "cache",
        "Acquire::Languages": "none",
    }
    return ["apt-get", *_PATIENT, *(f"-o{key}={value}" for key, value in settings.items())]
