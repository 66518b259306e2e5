"""Where this machine gets its packages, and whom it trusts. Locking and building both follow it."""

import configparser
import os
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from knowngood.system.files import read_or_empty

TORCH_INDEX = "https://download.pytorch.org/whl"
TORCH_INDEX_SETTING = "KNOWNGOOD_TORCH_INDEX"
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_PIP_KEYS = ("index-url", "extra-index-url", "trusted-host")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def settings(environ: Mapping[str, str], home: Path) -> dict[str, str]:
    """Where this machine gets packages, as variables. The environment wins over files."""
    named = (*_PROXIES, TORCH_INDEX_SETTING, "KNOWNGOOD_DEBIAN_ARCHIVE")
    found = dict.fromkeys(named, "") | _pip_settings(environ, home)
    found["PIP_INDEX_URL"] = found["PIP_INDEX_URL"] or environ.get("UV_DEFAULT_INDEX", "")
    found["CONDA_CHANNEL_ALIAS"] = _conda_alias(environ, home)
    usable = {}
    for name, value in found.items():
        # A folder on the host is not there inside a build.
        words = (environ.get(name) or value).split()
        if remote := [word for word in words if not word.startswith(("file:", "/"))]:
            usable[name] = " ".join(remote)
    return usable


def torch_index() -> str:
    """PyTorch's own index, or a mirror with its layout."""
    return (os.environ.get(TORCH_INDEX_SETTING) or TORCH_INDEX).rstrip("/")


def _pip_settings(environ: Mapping[str, str], home: Path) -> dict[str, str]:
    user = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    files: list[str | Path] = [
        "/etc/xdg/pip/pip.conf",
        "/etc/pip.conf",
        home / ".pip/pip.conf",
        user / "pip/pip.conf",
    ]
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        parser.read([*files, environ.get("PIP_CONFIG_FILE", "")])
    found = {
        key.replace("_", "-"): value
        for section in ("global", "install")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }
    return {"PIP_" + key.upper().replace("-", "_"): found.get(key, "") for key in _PIP_KEYS}


def _conda_alias(environ: Mapping[str, str], home: Path) -> str:
    import yaml

    for path in (environ.get("CONDARC", ""), home / ".condarc", "/etc/conda/.condarc"):
        with suppress(yaml.YAMLError, KeyError, TypeError):
            return str(yaml.safe_load(read_or_empty(Path(path)))["channel_alias"])
    return ""


def certificates(environ: Mapping[str, str]) -> bytes:
    """Every authority that the host trusts, once each. Private keys in a bundle stay behind."""
    system = ssl.get_default_verify_paths().openssl_cafile
    paths = [*(environ.get(name, "") for name in _BUNDLES), system]
    paths.append("/etc/ssl/certs/ca-certificates.crt")
    found = (pem for path in paths for pem in _CERTIFICATE.findall(read_or_empty(Path(path))))
    return b"".join(pem + b"\n" for pem in dict.fromkeys(found))
