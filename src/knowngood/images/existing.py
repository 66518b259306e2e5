"""An image that the lab already has: found, pinned and brought into the engine, never changed."""

import json
import posixpath
import tarfile
from collections.abc import Callable
from contextlib import suppress

from knowngood.evidence.records import Identity
from knowngood.system.engine import Engine
from knowngood.system.errors import HostError
from knowngood.system.registry.addresses import Address
from knowngood.system.registry.repository import Repository


def resolve(reference: str, engine: Callable[[], Engine]) -> str:
    """Its digest for linux/amd64; or its ID, if only the engine has it.

    As for `docker run`, a name with no registry in it is looked for in the engine first.
    """
    first = reference.partition("/")[0]
    if "/" not in reference or not (first == "localhost" or {".", ":"} & set(first)):
        with suppress(HostError):
            if local := engine().image(reference):
                return local.id
    address = Address.parse(reference)
    try:
        return Repository(address).image_config(address.tag or "latest")[0].digest
    except HostError:
        with suppress(HostError):
            if local := engine().image(reference):
                return local.id
        raise


def adopt(engine: Engine, pinned: str) -> tuple[Identity, int]:
    """The image in the engine, and its size."""
    name, _, digest = pinned.partition("@")
    image = engine.image(digest)
    if image is None:
        exact = f"{Address.parse(name).name}@{digest}"
        try:
            if engine.image(exact) is None:
                engine.pull(exact)
        except HostError as error:
            advice = f"If {name} is another image now, run `knowngood lock --upgrade`."
            raise HostError(f"{error} {advice}") from error
        if (image := engine.image(exact)) is None:
            raise HostError(f"{pinned} was removed from the engine as soon as it was pulled.")
    config = _config_digest(engine, image.id) if engine.has_containerd_store else image.id
    return Identity("engine", image.id, config), image.size


def _config_digest(engine: Engine, image_id: str) -> str:
    """This store tells it only in a saved image."""
    with engine.saved(image_id) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for member in tar:
            if member.name == "manifest.json" and (file := tar.extractfile(member)):
                return f"sha256:{posixpath.basename(json.load(file)[0]['Config'])}"
    raise HostError(f"The engine's copy of {image_id} holds no image for this platform.")
