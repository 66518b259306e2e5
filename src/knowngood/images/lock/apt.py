"""Apt packages. Only a base image knows its own mirrors, so it is asked in a container."""

import os
import re
from collections.abc import Sequence

from knowngood.matrix.layers import Base
from knowngood.resources import LAYERS
from knowngood.system.errors import HostError, InputError

_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]+(=[\w.+:~-]+)?", re.ASCII)
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")
_TIMEOUT = 600


def solve(
    base: Base, packages: Sequence[str], components: Sequence[str], bootstrap: bool
) -> tuple[str, ...]:
    """NAME=VERSION for each. A version that the user gives is kept."""
    for package in packages:
        if not _PACKAGE.fullmatch(package):
            raise InputError(
                f'"{package}" is not an apt package, such as libgl1 or git=1:2.39.5-0.'
            )
    if base.apt_version:  # its mirrors may be gone
        return tuple(sorted(f"{package}={base.apt_version}" for package in packages))
    pins = {package for package in packages if "=" in package}
    if names := [package for package in packages if package not in pins]:
        answer = _ask(base, " ".join(components), names, bootstrap).split()
        for name in names:
            pin = next((line for line in answer if line.startswith(f"{name}=")), "")
            if not _PACKAGE.fullmatch(pin):
                raise InputError(
                    f'{base.reference} has no apt package "{name}" (or only a virtual one).'
                )
            pins.add(pin)
    return tuple(sorted(pins))


def _ask(base: Base, components: str, names: Sequence[str], bootstrap: bool) -> str:
    from knowngood.images import bootstrap as bootstrapped
    from knowngood.system import engine as engines

    engine = engines.connect()
    image = bootstrapped.ensure(engine, base.suite) if bootstrap and base.suite else base.reference
    if not engine.image(image):
        engine.pull(image)
    script = (LAYERS / "installer" / "apt.sh").read_text()
    with engines.translate_errors():
        container = engine.api.create_container(
            image,
            ["-c", script, "apt.sh", "candidates", components, *names],
            entrypoint=["sh"],
            user="0",
            environment={name: os.environ[name] for name in _PROXIES if name in os.environ},
            labels=engines.owner_labels(),
            host_config=engine.api.create_host_config(network_mode="host"),
        )
        try:
            engine.api.start(container)
            status = engine.api.wait(container, timeout=_TIMEOUT)["StatusCode"]
            output = engine.api.logs(container).decode(errors="replace")
        finally:
            engine.api.remove_container(container, force=True)
    if status:
        raise HostError(f"apt cannot list the packages of {base.reference}:\n{output[-2000:]}")
    return output
