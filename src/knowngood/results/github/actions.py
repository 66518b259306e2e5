"""What one step of a job leaves for the next."""

import base64
import json
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from knowngood.results.github.event import GITHUB_REGISTRY
from knowngood.system import console
from knowngood.system.errors import HostError, InputError
from knowngood.system.registry.addresses import HUB, Address

_ECR = re.compile(r"\d{12}\.dkr[.-]ecr(-fips)?\.[a-z0-9-]+\.(amazonaws\.com(\.cn)?|on\.aws)")
_ECR_HELPER = "ecr-login"


def export(variable: str, values: Mapping[str, str]) -> None:
    """Add to the file that GITHUB_OUTPUT or GITHUB_ENV names. No value can end its own entry."""
    if path := os.environ.get(variable):
        end = secrets.token_hex(16)
        with open(path, "a", encoding="utf-8") as file:
            file.writelines(f"{name}<<{end}\n{value}\n{end}\n" for name, value in values.items())


def sign_in(registry: str) -> bool:
    """Give the later steps a Docker login that GitHub deletes with the job. False with none."""
    if not (os.environ.get("RUNNER_TEMP") and os.environ.get("GITHUB_ENV")):
        raise InputError("--sign-in is for a GitHub Actions job. Elsewhere, use `docker login`.")
    host = Address.of_registry(registry).host
    login = _login(host, os.environ)
    if login is None:
        console.say(f"No REGISTRY_PASSWORD is set, so {host} sees this runner's own login, if any.")
        return False
    folder = Path(os.environ["RUNNER_TEMP"], "docker")
    folder.mkdir(mode=0o700)
    config = _inherit(Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker"), folder)
    if _ECR.fullmatch(host):
        _give_aws_key(login, folder)
        config["credHelpers"] = {host: _ECR_HELPER}
    else:
        key = "https://index.docker.io/v1/" if host == HUB else host
        auth = base64.b64encode(login).decode()
        config["auths"] = {**config.get("auths", {}), key: {"auth": auth}}
    (folder / "config.json").write_text(json.dumps(config))
    export("GITHUB_ENV", {"DOCKER_CONFIG": str(folder)})
    return True


def _give_aws_key(login: bytes, folder: Path) -> None:
    """ECR's passwords last 12 hours, so its helper makes them as they are needed, from a key."""
    key, _, secret = login.decode().partition(":")
    if key == "AWS":
        raise InputError(
            "An ECR password expires after 12 hours. Put an access key's id in REGISTRY_USERNAME "
            "and its secret in REGISTRY_PASSWORD."
        )
    if not shutil.which(f"docker-credential-{_ECR_HELPER}"):
        raise HostError("ECR needs the package amazon-ecr-credential-helper on this runner.")
    path = folder / "aws-credentials"
    path.write_text(f"[default]\naws_access_key_id = {key}\naws_secret_access_key = {secret}\n")
    # Its cache would keep a password in the runner's home after the job.
    export(
        "GITHUB_ENV", {"AWS_SHARED_CREDENTIALS_FILE": str(path), "AWS_ECR_DISABLE_CACHE": "true"}
    )


def _login(host: str, env: Mapping[str, str]) -> bytes | None:
    """GitHub's token goes to GitHub's registry and to no other."""
    if password := env.get("REGISTRY_PASSWORD", "").strip():
        if not env.get("REGISTRY_USERNAME"):
            raise InputError("REGISTRY_PASSWORD needs the repository variable REGISTRY_USERNAME.")
        return f"{env['REGISTRY_USERNAME'].strip()}:{password}".encode()
    if host == GITHUB_REGISTRY and env.get("GITHUB_TOKEN"):
        return f"{env.get('GITHUB_ACTOR', 'token')}:{env['GITHUB_TOKEN']}".encode()
    return None


def _inherit(theirs: Path, ours: Path) -> dict[str, Any]:
    """The runner's settings, contexts and plug-ins, less the helpers that would outrank a login."""
    for path in theirs.glob("*"):
        if path.name != "config.json":
            (ours / path.name).symlink_to(path.absolute())
    with suppress(OSError, ValueError):
        config = json.loads((theirs / "config.json").read_bytes())
        return {key: config[key] for key in config if key not in ("credsStore", "credHelpers")}
    return {}
