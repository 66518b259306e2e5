"""A Kubernetes cluster's API, reached with the user's kubeconfig."""

import asyncio
import os
import tempfile
import threading
import warnings
from functools import cache, partial
from typing import Any

import httpx
import kr8s
import kr8s._auth
import kr8s.asyncio

from knowngood.system.errors import HostError

_TIMEOUT = 30


class Refused(HostError):
    """The API server answered, with a status from 400 up."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Cluster:
    """Any thread may call it. Every fault is a HostError."""

    def __init__(self, context: str | None = None) -> None:
        _folder_for_keys()
        self._loop, self._lock = asyncio.new_event_loop(), threading.Lock()
        # Someone who names a kubeconfig does not mean the account of the pod that they are in.
        account = "" if os.environ.get("KUBECONFIG") else None
        try:
            with warnings.catch_warnings():
                # It warns of every version that it was not tested with; we use only stable APIs.
                warnings.simplefilter("ignore")
                opening = kr8s.asyncio.api(serviceaccount=account, context=context)
                self._api = self._loop.run_until_complete(asyncio.wait_for(opening, 300))
        except Exception as error:  # a kubeconfig or its login program can fail in any way
            where = os.environ.get("KUBECONFIG") or "~/.kube/config"
            raise HostError(
                f"Cannot reach Kubernetes with {where}: {_words(error)}. "
                f"Check `kubectl {f'--context {context} ' if context else ''}version`."
            ) from error
        self._api.timeout = _TIMEOUT

    @property
    def namespace(self) -> str:
        """The context's own."""
        auth = self._api.auth
        context = auth.kubeconfig.get_context(auth.active_context) if auth.active_context else {}
        return str(context.get("namespace") or "default")

    def get(self, path: str, **query: str) -> Any:
        return self.request("GET", path, params=query).json()

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        async def call() -> httpx.Response:
            base, _, url = path.rpartition("/")
            async with self._api.call_api(method, "", base, url=url, **options) as response:
                return response

        with self._lock:
            try:
                return self._loop.run_until_complete(call())
            except kr8s.ServerError as error:
                status = error.response.status_code if error.response else 500
                raise Refused(f"Kubernetes refused: {_words(error)}.", status) from error
            except Exception as error:
                raise HostError(f"Cannot reach Kubernetes: {_words(error)}.") from error


@cache
def _folder_for_keys() -> tempfile.TemporaryDirectory[str]:
    """kr8s copies a kubeconfig's private key to a file and leaves it. This folder goes at exit."""
    folder = tempfile.TemporaryDirectory(prefix="knowngood-")
    module = vars(kr8s._auth)
    module["NamedTemporaryFile"] = partial(module["NamedTemporaryFile"], dir=folder.name)
    return folder


def _words(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
