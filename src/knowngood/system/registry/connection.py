"""HTTP to one registry, signed in with the user's Docker credentials."""

import base64
import re
import threading
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from docker import auth

from knowngood.system.engine import translate_errors
from knowngood.system.errors import HostError
from knowngood.system.registry.addresses import is_loopback

_TIMEOUT = (15, 300)
_HUB = "docker.io"


class Connection:
    def __init__(self, host: str, *, plain_http: bool = False) -> None:
        self.host = host
        self._plain_http = plain_http
        self._authorizations: dict[str, str] = {}
        self._threads = threading.local()

    def request(
        self,
        method: str,
        path: str,
        scope: str,
        *,
        expect: Collection[int] = (200,),
        **options: Any,
    ) -> requests.Response:
        """`path` is relative to `/v2/`, or an address that the registry gave."""
        url = urljoin(self._root, path)
        is_ours = urlsplit(url).netloc == urlsplit(self._root).netloc
        response = self._send(
            method, url, self._authorizations.get(scope) if is_ours else None, options
        )
        if response.status_code == 401 and is_ours:
            self._authorizations[scope] = self._sign_in(response, scope)
            response = self._send(method, url, self._authorizations[scope], options)
        if response.status_code not in expect:
            raise self._refusal(response)
        return response

    @cached_property
    def _root(self) -> str:
        host = "registry-1.docker.io" if self.host == _HUB else self.host
        if self._plain_http:
            return f"http://{host}/v2/"
        if is_loopback(host):
            try:
                self._send("GET", f"https://{host}/v2/", None, {})
            except HostError:
                return f"http://{host}/v2/"
        return f"https://{host}/v2/"

    @cached_property
    def _verify(self) -> bool | str:
        """Trust what Docker trusts for this registry."""
        folders = (Path.home() / ".config/docker/certs.d", Path("/etc/docker/certs.d"))
        certificates = (path for folder in folders for path in (folder / self.host).glob("*.crt"))
        return next(map(str, certificates), True)

    def _send(
        self, method: str, url: str, authorization: str | None, options: dict[str, Any]
    ) -> requests.Response:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if authorization:
                request.headers["Authorization"] = authorization
            return request

        if not hasattr(self._threads, "session"):
            self._threads.session = requests.Session()
            self._threads.session.trust_env = not is_loopback(self.host)
        session: requests.Session = self._threads.session
        if hasattr(options.get("data"), "seek"):
            options["data"].seek(0)
        verify = self._verify if urlsplit(url).netloc == self.host else True
        try:
            return session.request(
                method, url, auth=authorize, timeout=_TIMEOUT, verify=verify, **options
            )
        except requests.RequestException as error:
            raise HostError(
                f"Cannot reach the registry {self.host}: {_root_cause(error)}."
            ) from error

    def _sign_in(self, challenge: requests.Response, scope: str) -> str:
        with translate_errors(f"read the Docker credentials for {self.host}"):
            found = auth.load_config().resolve_authconfig(self.host) or {}
        login = {key.lower(): value for key, value in found.items()}
        pair = f"{login.get('username')}:{login.get('password')}"
        basic = f"Basic {base64.b64encode(pair.encode()).decode()}" if login.get("password") else ""
        scheme, _, details = challenge.headers.get("WWW-Authenticate", "").partition(" ")
        fields = dict(re.findall(r'(\w+)="([^"]*)"', details))
        if scheme.lower() != "bearer" or "realm" not in fields:
            return basic
        asked = {"service": fields.get("service"), "scope": scope.split()}
        if refresh := login.get("identitytoken"):
            grant = {
                "grant_type": "refresh_token",
                "refresh_token": refresh,
                "client_id": "knowngood",
            }
            response = self._send("POST", fields["realm"], None, {"data": asked | grant})
        else:
            response = self._send("GET", fields["realm"], basic, {"params": asked})
        try:
            answer = response.json()
            return f"Bearer {answer.get('token') or answer['access_token']}"
        except (ValueError, KeyError, AttributeError):
            raise self._refusal(response) from None

    def _refusal(self, response: requests.Response) -> HostError:
        try:
            said = f": {response.json()['errors'][0]['message']}"[:300]
        except (ValueError, LookupError, TypeError):
            said = ""
        advice = f" Check `docker login {self.host}`." if response.status_code in (401, 403) else ""
        asked = f"{response.request.method} {urlsplit(response.url).path}"
        return HostError(
            f"The registry {self.host} refused {asked} "
            f"({response.status_code} {response.reason}{said}).{advice}"
        )


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
