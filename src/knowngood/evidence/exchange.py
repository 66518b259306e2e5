"""Evidence kept in the registry, beside the candidates, so that it outlives any one machine.

Each upload is a bundle of files under a tag named after its own hash. Nothing is overwritten, so
machines can upload at the same time and in any order.
"""

import gzip
import json
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knowngood.evidence.store import Store, is_evidence, list_files
from knowngood.system.errors import HostError, InputError
from knowngood.system.files import write_atomically
from knowngood.system.registry.repository import OCI_MANIFEST, Manifest, Repository, digest_of

_VERSION = 1
_PREFIX = "knowngood-evidence-"
_MEDIA_TYPE = "application/vnd.knowngood.evidence"
_FILES_PER_BUNDLE = 200


class Exchange:
    def __init__(self, store: Store, repository: Repository, cache: Path) -> None:
        self._store = store
        self._repository = repository
        self._index = cache / f"{digest_of(repository.name.encode())[7:39]}.json"
        self._lock = threading.Lock()
        try:
            self._bundles: dict[str, list[str]] = dict(json.loads(self._index.read_bytes()))
        except (OSError, ValueError, TypeError):
            self._bundles = {}

    def pull(self) -> int:
        """Merge in what the registry has and this folder lacks. Returns the number of files."""
        with self._lock:
            tags = [tag for tag in self._repository.tags() if tag.startswith(_PREFIX)]
            intact = set(list_files(self._store.folder)) - self._store.damaged
            known = {
                tag: self._bundles[tag]
                for tag in tags
                if tag in self._bundles and intact.issuperset(self._bundles[tag])
            }
            wanted = [tag for tag in tags if tag not in known]
            received = 0
            with ThreadPoolExecutor(8) as threads:
                for tag, files in zip(wanted, threads.map(self._download, wanted), strict=True):
                    received += sum(self._store.receive(*file) for file in files.items())
                    known[tag] = list(files)
            if received:
                self._store.reload()
            self._remember(known)
            return received

    def push(self) -> None:
        """Upload what no bundle holds yet. Damaged files go too: their names still count."""
        with self._lock:
            held = {name for names in self._bundles.values() for name in names}
            new = sorted(set(list_files(self._store.folder)) - held)
            for start in range(0, len(new), _FILES_PER_BUNDLE):
                names = new[start : start + _FILES_PER_BUNDLE]
                self._remember({**self._bundles, self._upload(names): names})

    def _remember(self, bundles: dict[str, list[str]]) -> None:
        if bundles != self._bundles:
            self._bundles = bundles
            write_atomically(self._index, json.dumps(bundles))

    def _upload(self, names: list[str]) -> str:
        files = {
            name: (self._store.folder / name).read_bytes().decode(errors="replace")
            for name in names
        }
        bundle = gzip.compress(json.dumps({"version": _VERSION, "files": files}).encode(), mtime=0)
        manifest = {
            "schemaVersion": 2,
            "mediaType": OCI_MANIFEST,
            "config": self._put(b"{}", f"{_MEDIA_TYPE}.config.v1+json"),
            "layers": [self._put(bundle, f"{_MEDIA_TYPE}.v1+gzip")],
        }
        tag = _PREFIX + digest_of(bundle)[7:39]
        self._repository.put_manifest(tag, Manifest(json.dumps(manifest).encode(), OCI_MANIFEST))
        return tag

    def _put(self, content: bytes, media_type: str) -> dict[str, object]:
        self._repository.put_blob(digest_of(content), content)
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

    def _download(self, tag: str) -> dict[str, bytes]:
        where = f"{self._repository.name}:{tag}"
        manifest = self._repository.manifest(tag)
        if manifest is None:
            return {}
        try:
            bundle = json.loads(gzip.decompress(self._repository.blob(manifest.layers[0])))
            if bundle["version"] != _VERSION:
                raise InputError(f"{where} is evidence in a newer format. Upgrade knowngood.")
            return {
                name: text.encode() for name, text in bundle["files"].items() if is_evidence(name)
            }
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
            raise HostError(f"{where} is not readable evidence, and may hide a failure.") from error
