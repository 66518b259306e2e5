"""One repository in a registry. Whatever is read is checked against its digest."""

import hashlib
import json
import tempfile
from dataclasses import dataclass
from functools import cache
from typing import IO, Any
from urllib.parse import urljoin

import requests

from knowngood.system.errors import HostError
from knowngood.system.registry.addresses import Address
from knowngood.system.registry.connection import Connection

OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_ACCEPT = {
    "Accept": f"{OCI_MANIFEST}, application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json"
}
_connection = cache(Connection)


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@dataclass(frozen=True)
class Manifest:
    content: bytes
    media_type: str

    @property
    def digest(self) -> str:
        return digest_of(self.content)

    @property
    def config(self) -> str | None:
        """The config's digest; None for an index of several images."""
        digest: str | None = self._document.get("config", {}).get("digest")
        return digest

    @property
    def layers(self) -> list[str]:
        return [layer["digest"] for layer in self._document.get("layers", ())]

    @property
    def _document(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError as error:
            raise HostError("The registry's answer is not a manifest.") from error


def resolve(reference: str) -> str:
    """The digest that a reference such as `debian:bookworm-slim` names."""
    address = Address.parse(reference)
    if found := address.digest or Repository(address).digest(address.tag or "latest"):
        return found
    raise HostError(f"There is no image {reference}.")


class Repository:
    def __init__(self, address: Address | str) -> None:
        self.address = Address.parse(address) if isinstance(address, str) else address
        self.name = self.address.name
        self._path = self.address.path
        self._connection = _connection(self.address.host, plain_http=self.address.plain_http)

    def _read(self, method: str, path: str, **options: Any) -> requests.Response | None:
        scope = f"repository:{self._path}:pull"
        url = path if path.startswith(("/", "http")) else f"{self._path}/{path}"
        response = self._connection.request(method, url, scope, expect=(200, 404), **options)
        return response if response.ok else None

    def _write(self, method: str, url: str, *also: str, **options: Any) -> requests.Response:
        scope = " ".join([f"repository:{self._path}:pull,push", *also])
        return self._connection.request(method, url, scope, expect=(200, 201, 202), **options)

    def tags(self) -> list[str]:
        tags: list[str] = []
        page: str | None = "tags/list"
        while page and (response := self._read("GET", page)):
            try:
                tags += response.json()["tags"] or ()
            except (ValueError, KeyError) as error:
                raise HostError(f"{self.name}: the answer is not a list of tags.") from error
            page = response.links.get("next", {}).get("url")
        return tags

    def digest(self, reference: str) -> str | None:
        """What a tag names, or a digest itself if the repository has it."""
        response = self._read("HEAD", f"manifests/{reference}", headers=_ACCEPT)
        if response is None:
            return None
        if digest := response.headers.get("Docker-Content-Digest"):
            return digest
        manifest = self.manifest(reference)
        return manifest.digest if manifest else None

    def manifest(self, reference: str) -> Manifest | None:
        response = self._read("GET", f"manifests/{reference}", headers=_ACCEPT)
        if response is None:
            return None
        if ":" in reference:
            self._check(reference, digest_of(response.content))
        return Manifest(response.content, response.headers.get("Content-Type", OCI_MANIFEST))

    def put_manifest(self, tag: str, manifest: Manifest) -> None:
        headers = {"Content-Type": manifest.media_type}
        self._write("PUT", f"{self._path}/manifests/{tag}", data=manifest.content, headers=headers)

    def delete(self, reference: str) -> bool:
        """Whether the registry removed the tag or digest. Many allow only one kind, or neither."""
        scope = f"repository:{self._path}:pull,push,delete"
        url = f"{self._path}/manifests/{reference}"
        return self._connection.request("DELETE", url, scope, expect=range(200, 500)).ok

    def blob(self, digest: str) -> bytes:
        content = self._open_blob(digest, stream=False).content
        self._check(digest, digest_of(content))
        return content

    def put_blob(self, digest: str, content: bytes | IO[bytes]) -> None:
        self._finish(self._write("POST", f"{self._path}/blobs/uploads/"), digest, content)

    def copy_blob(self, source: "Repository", digest: str) -> None:
        """Link another repository's blob into this one, or copy it where the registry will not."""
        if self._read("HEAD", f"blobs/{digest}"):
            return
        started = self._write(
            "POST",
            f"{self._path}/blobs/uploads/",
            f"repository:{source._path}:pull",
            params={"mount": digest, "from": source._path},
        )
        if started.status_code == 201:
            return
        with tempfile.TemporaryFile() as file, source._open_blob(digest, stream=True) as response:
            file.writelines(response.iter_content(1 << 20))
            self._finish(started, digest, file)

    def _open_blob(self, digest: str, *, stream: bool) -> requests.Response:
        if response := self._read("GET", f"blobs/{digest}", stream=stream):
            return response
        raise HostError(f"{self.name} has lost the blob {digest}.")

    def _finish(self, started: requests.Response, digest: str, content: bytes | IO[bytes]) -> None:
        self._write(
            "PUT",
            urljoin(started.url, started.headers.get("Location", "")),
            params={"digest": digest},
            data=content,
            headers={"Content-Type": "application/octet-stream"},
        )

    def _check(self, wanted: str, received: str) -> None:
        if wanted != received:
            raise HostError(f"{self.name} answered {wanted} with other content ({received}).")
