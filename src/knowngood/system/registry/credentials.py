"""The user's login for a registry, from `docker login` or `podman login`."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docker import auth

from knowngood.system.engine import translate_errors
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty
from knowngood.system.registry.addresses import Address


@dataclass(frozen=True)
class Login:
    username: str
    password: str = field(repr=False)
    identity_token: str = field(repr=False)

    def for_engine(self) -> dict[str, str]:
        """The `auth_config` of the engine's push and pull."""
        if self.identity_token:
            return {"identitytoken": self.identity_token}
        return {"username": self.username, "password": self.password}


def login(address: Address) -> Login | None:
    """Read anew each time: a helper's password, like ECR's, expires while we run."""
    with translate_errors(f"read the credentials for {address.host}"):
        for config in _configs(address):
            found = config.resolve_authconfig(address.host) or {}
            fields = {key.lower(): value for key, value in found.items()}
            if fields.get("password") or fields.get("identitytoken"):
                names = ("username", "password", "identitytoken")
                return Login(*(fields.get(name) or "" for name in names))
    return None


def _configs(address: Address) -> Iterator[auth.AuthConfig]:
    """A file that REGISTRY_AUTH_FILE names, then Docker's, then Podman's."""
    if named := os.environ.get("REGISTRY_AUTH_FILE"):
        yield _podman_config(Path(named), address)
    yield auth.load_config()
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    settings = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    session = Path(runtime, "containers") if runtime else Path(f"/run/containers/{os.getuid()}")
    for folder in (session, Path(settings, "containers")):
        yield _podman_config(folder / "auth.json", address)


def _podman_config(path: Path, address: Address) -> auth.AuthConfig:
    """Docker's format, except that a login may be for one namespace. The longest match wins."""
    try:
        document: dict[str, Any] = json.loads(read_or_empty(path) or b"{}")
        logins = document.get("auths") or {}
        ours = [key for key in logins if f"{address.host}/{address.path}/".startswith(f"{key}/")]
    except (ValueError, AttributeError, TypeError) as error:
        raise HostError(f"{path} is not readable. Remove it, and log in again.") from error
    chosen = {address.host: logins[max(ours, key=len)]} if ours else {}
    helpers = document.get("credHelpers") or {}
    return auth.AuthConfig({"auths": auth.AuthConfig.parse_auth(chosen), "credHelpers": helpers})
