"""HTTP as a registry needs it: patient with brief refusals, and trusting what Docker trusts."""

import os
import ssl
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from knowngood.system.errors import HostError
from knowngood.system.registry.addresses import is_loopback

_LONGEST_WAIT = 120


class _Patience(Retry):
    def increment(self, *arguments: Any, **options: Any) -> Any:
        """A spent quota asks for hours. That is for the user to hear, not for us to sit out."""
        response = options.get("response")
        if response and (self.get_retry_after(response) or 0) > _LONGEST_WAIT:
            raise MaxRetryError(options["_pool"], "")
        return super().increment(*arguments, **options)


# Every write to a registry names its content, so any request may be repeated.
_PATIENCE = _Patience(
    total=6,
    connect=1,
    read=2,
    other=0,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    raise_on_status=False,
)


class _Adapter(HTTPAdapter):
    """One context serves every host, since blobs redirect to others under the same authority."""

    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._context = context
        super().__init__(max_retries=_PATIENCE)

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options, ssl_context=self._context)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(proxy, **options, ssl_context=self._context)


def session(host: str, context: ssl.SSLContext | None = None) -> requests.Session:
    opened = requests.Session()
    opened.trust_env = not is_loopback(host)
    for scheme in ("http://", "https://"):
        opened.mount(scheme, _Adapter(context))
    return opened


def trust(host: str) -> ssl.SSLContext:
    """The system's authorities, and what Docker's and Podman's `certs.d` hold for this host."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    parents = [
        root / tool for root in (Path("/etc"), settings) for tool in ("docker", "containers")
    ]
    parents.append(Path.home() / ".docker")
    for parent in parents:
        folder = parent / "certs.d" / host
        for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else ():
            _load(context, path)
    return context


def _load(context: ssl.SSLContext, path: Path) -> None:
    try:
        if path.suffix == ".crt":
            context.load_verify_locations(path)
        elif path.suffix == ".cert":  # the client's own
            context.load_cert_chain(path, path.with_suffix(".key"), password="")
    except PermissionError:
        pass  # it is the engine's alone
    except OSError as error:
        raise HostError(f"{path} is not a usable certificate: {error.strerror}.") from error
