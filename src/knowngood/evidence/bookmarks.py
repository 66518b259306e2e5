"""Listing only the newer bundles, so that the pages of a tag list do not grow with history.

Registries list what follows a given tag: most by name, GHCR by age. A bookmark is a tag to start
from in either order. Bundles' tags begin with the number of the newest bookmark, which puts them
after it by name too.
"""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, takewhile

from knowngood.system.registry.connection import Refusal
from knowngood.system.registry.repository import Repository

PREFIX = "knowngood-evidence-"

# With its zeros, a number sorts before the bare hashes that earlier releases use as tags. So those
# follow every bookmark, and are always listed.
_NUMBERED = re.compile(rf"{PREFIX}(\d{{14}})-[ab]")


def number_of(tag: str) -> int:
    match = _NUMBERED.match(tag)
    return int(match[1]) if match else 0


def bundle_tag(number: int, digest: str) -> str:
    return f"{PREFIX}{number:014}-b{digest[7:39]}"


def is_bundle(tag: str) -> bool:
    return re.fullmatch(rf"{PREFIX}(\d{{14}}-b)?[0-9a-f]{{32}}", tag) is not None


def new_bookmark(number: int) -> list[str]:
    """A bookmark and two tags that follow it, in the order in which they must be made.

    By name the two come one way round, and by age the other. That tells a reader which order the
    registry uses, and that it honours the bookmark at all.
    """
    stem = f"{PREFIX}{number:014}-a{secrets.token_hex(8)}"
    return [f"{stem}0", f"{stem}2", f"{stem}1"]


def list_tags(repository: Repository, bookmark: str | None) -> list[str]:
    """Evidence's tags: at least those after the bookmark, and in any doubt all of them."""
    if bookmark:
        by_name = [f"{bookmark[:-1]}1", f"{bookmark[:-1]}2"]
        with suppress(Refusal):  # ECR takes only its own page tokens
            tags = repository.tags_after(bookmark)
            first = list(islice(tags, 2))
            if first == by_name:
                return [*first, *takewhile(_is_ours, tags)]
            if first == by_name[::-1]:
                return [*first, *filter(_is_ours, tags)]
    return list(filter(_is_ours, repository.tags()))


def newest(tags: Iterable[str]) -> int:
    return max(map(number_of, tags), default=0)


def _is_ours(tag: str) -> bool:
    return tag.startswith(PREFIX)
