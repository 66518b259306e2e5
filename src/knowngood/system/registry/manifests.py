"""Image manifests: those that are read, and the few that we make ourselves. Pure."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from knowngood.system.errors import HostError

OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json"

# A tar file of nothing, compressed. It is spelled out because versions of zlib would differ.
EMPTY_LAYER = bytes.fromhex("1f8b080000096e8800ff621805a360148c5800080000ffff2eafb5ef00040000")


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@dataclass(frozen=True)
class Blob:
    digest: str
    size: int

    @classmethod
    def of(cls, content: bytes) -> "Blob":
        return cls(digest_of(content), len(content))


@dataclass(frozen=True)
class Manifest:
    content: bytes
    media_type: str

    @classmethod
    def of(cls, config: Blob, layers: Sequence[Blob], annotations: Mapping[str, str]) -> "Manifest":
        """It has an ordinary image's media types, since GitLab and Quay refuse unknown ones."""

        def describe(blob: Blob, kind: str) -> dict[str, object]:
            media_type = f"application/vnd.oci.image.{kind}"
            return {"mediaType": media_type, "digest": blob.digest, "size": blob.size}

        document = {
            "schemaVersion": 2,
            "mediaType": OCI_MANIFEST,
            "config": describe(config, "config.v1+json"),
            "layers": [describe(layer, "layer.v1.tar+gzip") for layer in layers],
            "annotations": dict(annotations),
        }
        return cls(json.dumps(document).encode(), OCI_MANIFEST)

    @property
    def digest(self) -> str:
        return digest_of(self.content)

    @property
    def config(self) -> str | None:
        """The config's digest; None for an index of several images."""
        digest: str | None = self._document.get("config", {}).get("digest")
        return digest

    @property
    def for_amd64(self) -> str | None:
        """Of an index, the digest of its image for Linux on x86-64."""
        for each in self._document.get("manifests", ()):
            platform = each.get("platform") or {}
            if (platform.get("os"), platform.get("architecture")) == ("linux", "amd64"):
                return str(each["digest"])
        return None

    @property
    def layers(self) -> list[str]:
        return [layer.digest for layer in self.blobs]

    @property
    def blobs(self) -> list[Blob]:
        """The layers, with their sizes."""
        return [Blob(each["digest"], each["size"]) for each in self._document.get("layers", ())]

    @property
    def annotations(self) -> Mapping[str, str]:
        return self._document.get("annotations") or {}

    @property
    def _document(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError as error:
            raise HostError("The registry's answer is not a manifest.") from error


def empty_config(entry_point: str) -> bytes:
    """Of an image with no files. Starting it fails with `entry_point` in the message."""
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": [entry_point]},
        "rootfs": {"type": "layers", "diff_ids": [digest_of(bytes(1024))]},
    }
    return json.dumps(config).encode()


@dataclass(frozen=True)
class Placeholder:
    """An image with no files. Each tag's has a digest of its own, and can be deleted alone."""

    tag: str
    entry_point: str = "/this-tag-was-removed-by-knowngood"

    @property
    def config(self) -> bytes:
        return empty_config(self.entry_point)

    @property
    def manifest(self) -> Manifest:
        annotations = {"dev.knowngood.placeholder": self.tag}
        return Manifest.of(Blob.of(self.config), [Blob.of(EMPTY_LAYER)], annotations)
