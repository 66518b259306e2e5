"""Evidence kept in the registry, beside the candidates, so that it outlives any one machine.

Each upload is a bundle under a tag of its own that is never overwritten, so machines can upload at
the same time and in any order. One more tag, the summary, holds the bundles joined together. A
reader takes the summary, then any listed bundle that it does not cover. So machines that overwrite
each other's summary lose nothing, and neither does one that deletes it.
"""

import json
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from knowngood.evidence import bookmarks
from knowngood.evidence.bundles import Bundle, Unreadable
from knowngood.evidence.store import Store, is_evidence, list_files
from knowngood.system import console
from knowngood.system.errors import HostError
from knowngood.system.files import read_or_empty, write_atomically
from knowngood.system.registry.manifests import Blob, Manifest, digest_of, empty_config
from knowngood.system.registry.repository import LostBlob, Repository

SUMMARY = f"{bookmarks.PREFIX}summary"

_CONFIG = empty_config("/this-is-knowngood-evidence-and-no-image")
_FILES_PER_BUNDLE = 200
_BUNDLES_PER_BOOKMARK = 30  # those of two bookmarks fit the shortest page, of 100 tags
_SMALL = 200_000  # bytes that any upload may send again
_BOOKMARK, _NEXT = "dev.knowngood.bookmark", "dev.knowngood.next-bookmark"


@dataclass(frozen=True)
class _Contents:
    """What a bundle or a summary's layer was seen to hold."""

    names: Sequence[str]
    covers: Sequence[str]


@dataclass(frozen=True)
class _Survey:
    """The registry at one moment: the summary, and the tags that were listed after reading it."""

    layers: Sequence[Blob] = ()  # the older evidence, if there is much; then the recent
    bookmark: str | None = None
    next_bookmark: str | None = None
    tags: Sequence[str] = ()
    uncovered: Sequence[str] = ()

    @property
    def number(self) -> int:
        return bookmarks.newest([*self.tags, self.next_bookmark or ""])


class Exchange:
    def __init__(self, store: Store, repository: Repository, cache: Path) -> None:
        self._store = store
        self._repository = repository.as_owner()
        self._index = cache / f"{digest_of(repository.name.encode())[7:39]}.2.json"
        self._lock = threading.Lock()
        self._survey = _Survey()
        self._fetched: dict[str, Bundle] = {}
        self._seen: dict[str, _Contents] = {}  # by a bundle's tag, or a layer's digest
        with suppress(ValueError, TypeError, AttributeError):
            saved = json.loads(read_or_empty(self._index))
            self._seen = {key: _Contents(**each) for key, each in saved.items()}

    def pull(self) -> int:
        """Merge in what the registry has and this folder lacks. Returns the number of files."""
        with self._lock:
            intact = self._intact()
            survey = self._look(intact)
            keys = [*(layer.digest for layer in survey.layers), *survey.uncovered]
            bundles = self._fetch(key for key in keys if not self._is_here(key, intact))
            files = (file for bundle in bundles for file in bundle.evidence.items())
            received = sum(self._store.receive(*file) for file in files)
            if received:
                self._store.reload()
            self._remember(keys)
            return received

    def push(self) -> None:
        """Upload what no bundle holds yet. Damaged files go too: their names still count."""
        with self._lock:
            held = {name for each in self._seen.values() for name in each.names}
            new = sorted(set(list_files(self._store.folder)) - held)
            if not new and not self._survey.uncovered:
                return
            intact = self._intact()
            survey = self._upload(new, intact) if new else None
            try:
                self._summarise(survey or self._look(intact), intact)
            except HostError as error:
                if new:  # with nothing to upload, this machine may well have no right to write
                    console.warn(f"the evidence is uploaded, but its summary is not. {error}")
            self._remember(self._seen)

    # Reading

    def _intact(self) -> set[str]:
        return set(list_files(self._store.folder)) - self._store.damaged

    def _is_here(self, key: str, intact: set[str]) -> bool:
        seen = self._seen.get(key)
        return seen is not None and all(n in intact for n in seen.names if is_evidence(n))

    def _look(self, intact: set[str]) -> _Survey:
        survey = _Survey()
        if summary := self._repository.manifest(SUMMARY):
            with suppress(LostBlob, Unreadable):  # the bundles have all that it had
                self._fetch(key for key in summary.layers if not self._is_here(key, intact))
                notes = summary.annotations
                survey = _Survey(summary.blobs, notes.get(_BOOKMARK), notes.get(_NEXT))
        covered = {tag for layer in survey.layers for tag in self._seen[layer.digest].covers}
        tags = bookmarks.list_tags(self._repository, survey.bookmark)
        uncovered = [tag for tag in tags if bookmarks.is_bundle(tag) and tag not in covered]
        self._survey = replace(survey, tags=tags, uncovered=uncovered)
        return self._survey

    def _fetch(self, keys: Iterable[str]) -> list[Bundle]:
        with ThreadPoolExecutor(8) as threads:
            return list(threads.map(self._download, list(keys)))

    def _download(self, key: str) -> Bundle:
        if key in self._fetched:
            return self._fetched[key]
        where, layers = f"{self._repository.name}:{key}", [key]
        if bookmarks.is_bundle(key):
            manifest = self._repository.manifest(key)
            layers = manifest.layers[:1] if manifest else []
        bundle = Bundle.join(Bundle.unpack(self._repository.blob(each), where) for each in layers)
        self._fetched[key] = bundle
        self._note(key, bundle)
        return bundle

    def _note(self, key: str, bundle: Bundle) -> None:
        self._seen[key] = _Contents(list(bundle.files), sorted(bundle.covers))

    def _remember(self, keys: Iterable[str]) -> None:
        self._seen, self._fetched = {key: self._seen[key] for key in keys}, {}
        index = json.dumps({key: vars(each) for key, each in self._seen.items()}).encode()
        if index != read_or_empty(self._index):
            write_atomically(self._index, index)

    def _from_folder(self, names: Iterable[str], covers: Iterable[str] = ()) -> Bundle:
        files = {name: (self._store.folder / name).read_bytes() for name in names}
        return Bundle(files, frozenset(covers))

    def _gather(self, keys: Sequence[str], intact: set[str]) -> list[Bundle]:
        """From this folder where it has all of one, which spares the registry's quota."""
        seen = {key: self._seen[key] for key in keys if key in self._seen}
        here = {key: each for key, each in seen.items() if intact.issuperset(each.names)}
        local = [self._from_folder(each.names, each.covers) for each in here.values()]
        return local + self._fetch(key for key in keys if key not in here)

    # Writing

    def _put(self, content: bytes) -> Blob:
        blob = Blob.of(content)
        self._repository.put_blob(blob.digest, content)
        return blob

    def _tag(self, tag: str, layers: Sequence[Blob], notes: dict[str, str]) -> None:
        self._repository.put_manifest(tag, Manifest.of(Blob.of(_CONFIG), layers, notes))

    def _upload(self, names: Sequence[str], intact: set[str]) -> _Survey:
        if not self._survey.layers:  # or else the summary has it
            self._put(_CONFIG)
        parts = [names[n : n + _FILES_PER_BUNDLE] for n in range(0, len(names), _FILES_PER_BUNDLE)]
        blobs = {self._put(self._from_folder(part).pack()): part for part in parts}
        while True:
            number = self._survey.number
            tags = {bookmarks.bundle_tag(number, blob.digest): blob for blob in blobs}
            for tag, blob in tags.items():
                self._tag(tag, [blob], {"dev.knowngood.bundle": tag})
            # A bookmark that is not there by now will be passed only by someone who has listed
            # these tags. Behind one that came meanwhile they could be missed, so they go again.
            survey = self._look(intact)
            if survey.number <= number:
                self._seen |= {tag: _Contents(blobs[blob], ()) for tag, blob in tags.items()}
                return replace(survey, uncovered=sorted({*survey.uncovered, *tags}))

    def _summarise(self, survey: _Survey, intact: set[str]) -> None:
        if not survey.uncovered:
            return
        if not survey.layers:
            self._put(_CONFIG)
        layers = list(survey.layers)
        older, recent = layers[:-1], layers[-1:]
        # Only the recent layer is written again, until it is worth joining to the older one.
        is_large = recent and recent[0].size > max(_SMALL, sum(each.size for each in older) // 8)
        if is_large:
            older, recent = [self._put_layer(layers, (), intact) if older else recent[0]], []
        layers = [*older, self._put_layer(recent, survey.uncovered, intact)]
        notes = self._bookmarks(survey)
        self._tag(SUMMARY, layers, notes)
        self._survey = _Survey(layers, notes.get(_BOOKMARK), notes.get(_NEXT), survey.tags)
        self._remember(layer.digest for layer in layers)

    def _put_layer(self, layers: Sequence[Blob], tags: Sequence[str], intact: set[str]) -> Blob:
        parts = self._gather([*(layer.digest for layer in layers), *tags], intact)
        joined = Bundle.join([*parts, Bundle(covers=frozenset(tags))])
        blob = self._put(joined.pack())
        self._note(blob.digest, joined)
        return blob

    def _bookmarks(self, survey: _Survey) -> dict[str, str]:
        """A bookmark comes into use one turn after it is made, once all before it is covered."""
        current, following = survey.bookmark, survey.next_bookmark
        start = bookmarks.number_of(following or "")
        since = [tag for tag in survey.tags if bookmarks.number_of(tag) >= start]
        if sum(map(bookmarks.is_bundle, since)) >= _BUNDLES_PER_BOOKMARK:
            tags, nothing = bookmarks.new_bookmark(survey.number + 1), self._put(Bundle().pack())
            for tag in tags:
                self._tag(tag, [nothing], {_BOOKMARK: tag})
            current, following = following, tags[0]
        return {key: tag for key, tag in ((_BOOKMARK, current), (_NEXT, following)) if tag}
