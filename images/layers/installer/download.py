"""Downloads checked against their locked hash, and kept in the build's cache mount."""

from __future__ import annotations

import base64
import hashlib
import http.client
import netrc
import os
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

CACHE = Path("/downloads")
ATTEMPTS = 4


class InstallError(Exception):
    """Ends the build with this message."""


def vanished(package: str) -> InstallError:
    return InstallError(
        f"the locked package {package} has vanished from the package index or mirror. "
        "Run `knowngood lock --upgrade` to move to the versions it has now."
    )


def fetch(url: str, sha256: str | None) -> Path:
    """Without a hash, which only locking lacks, nothing is kept."""
    name = urllib.parse.unquote(urllib.parse.urlsplit(url).path).rpartition("/")[2]
    path = (CACHE / "files" / sha256 if sha256 else Path(tempfile.mkdtemp())) / name
    problem = None
    for attempt in range(ATTEMPTS):
        if path.exists():
            return path
        time.sleep(2 * attempt)
        try:
            _save(url, sha256, path)
            return path
        except urllib.error.HTTPError as error:
            if error.code in (404, 410):
                raise vanished(name) from None
            problem = f"HTTP status {error.code}"
        except (urllib.error.URLError, http.client.HTTPException) as error:
            problem = str(error)
        except (ConnectionError, TimeoutError) as error:
            problem = str(error)
    raise InstallError(f"network error: could not download {name}: {problem}.")


def _save(url: str, sha256: str | None, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, "partial")
        with urllib.request.urlopen(_request(url), timeout=180) as body, partial.open("wb") as file:
            while chunk := body.read(1 << 20):
                digest.update(chunk)
                file.write(chunk)
            if getattr(body, "length", None):
                raise ConnectionError("the connection closed early")
        if sha256 and digest.hexdigest() != sha256:
            raise InstallError(
                f"{path.name} is not the file that was locked: its sha256 is "
                f"{digest.hexdigest()}, not {sha256}. Check the mirror before locking again."
            )
        partial.replace(path)


def _request(url: str) -> urllib.request.Request:
    """With the credentials of the URL or the netrc file, which no redirect passes on."""
    parts = urllib.parse.urlsplit(url)
    request = urllib.request.Request(
        parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
        headers={"User-Agent": "knowngood"},
    )
    login = None
    if parts.username:
        login = urllib.parse.unquote(f"{parts.username}:{parts.password or ''}")
    elif "NETRC" in os.environ:
        found = netrc.netrc(os.environ["NETRC"]).authenticators(parts.hostname or "")
        login = found and f"{found[0]}:{found[2]}"
    if login:
        token = base64.b64encode(login.encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {token}")
    return request
