"""The host's certificates, mirrors and passwords: lent to builds, and kept out of their logs."""

import netrc
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from knowngood.system import mirrors
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty
from knowngood.system.text import printable

_LIMIT = 500 * 1024  # BuildKit's, for one secret.
_URL_LOGIN = re.compile(r"://([^/\s:]*)(?::([^/\s]*))?@")
_URL_TOKEN = re.compile(r"/t/([^/\s]{8,})")  # How conda servers take a token.
_SHORTEST = 4  # Hiding anything shorter would garble the log and hide nothing.


@dataclass(frozen=True)
class Secrets:
    contents: Mapping[str, bytes] = field(repr=False)
    hidden: tuple[str, ...] = field(repr=False)

    def write(self, folder: Path) -> list[str]:
        """Put them in a private folder; return the builder's arguments."""
        folder.mkdir(mode=0o700)
        for name, content in self.contents.items():
            (folder / name).write_bytes(content)
        return [f"--secret=id={name},src={folder / name}" for name in self.contents]

    def redact(self, line: str) -> str:
        for value in self.hidden:
            line = line.replace(value, "***")
        return printable(line)


def gather(environ: Mapping[str, str], home: Path) -> Secrets:
    settings = mirrors.settings(environ, home)
    logins = Path(environ.get("NETRC") or home / ".netrc")
    contents = {
        "ca-bundle": mirrors.certificates(environ),
        "mirrors": "".join(f"export {k}={shlex.quote(v)}\n" for k, v in settings.items()).encode(),
        "netrc": read_or_empty(logins),
    }
    for name, content in contents.items():
        if len(content) > _LIMIT:
            raise HostError(f'The build secret "{name}" is over BuildKit\'s limit of 500 kB.')
    hidden = _url_passwords(" ".join(settings.values())) | _netrc_passwords(logins)
    return Secrets(
        {name: content for name, content in contents.items() if content},
        tuple(sorted((word for word in hidden if len(word) >= _SHORTEST), key=len, reverse=True)),
    )


def _url_passwords(text: str) -> set[str]:
    # With no password, the user name is a token.
    found = {password or user for user, password in _URL_LOGIN.findall(text)}
    found.update(_URL_TOKEN.findall(text))
    return {form for word in found for form in (word, unquote(word), quote(unquote(word), ""))}


def _netrc_passwords(path: Path) -> set[str]:
    words = set(re.findall(r"password\s+(\S+)", read_or_empty(path).decode(errors="replace")))
    with suppress(OSError, UnicodeError, netrc.NetrcParseError):
        words.update(password for _, _, password in netrc.netrc(path).hosts.values() if password)
    return words
