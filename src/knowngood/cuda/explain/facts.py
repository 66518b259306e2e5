"""What the log, or the caller, says of the toolkit, the driver and the GPU."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from knowngood.cuda import compat
from knowngood.cuda.explain.scanning import Sighting
from knowngood.system.errors import InputError


@dataclass(frozen=True)
class Facts:
    cuda: str | None = None  # the toolkit or runtime
    gpu: str | None = None
    driver: str | None = None
    driver_cuda: str | None = None  # the newest CUDA version that the driver knows
    target: str | None = None  # the architecture that a compiler rejected
    ptx: str | None = None  # the PTX version that was too new
    dynet_mem: str | None = None  # in MB


def gather(seen: Mapping[str, Sighting], known: Mapping[str, str | None]) -> Facts:
    """The first usable value of each fact: the caller's, then in the order of `facts.yaml`."""
    values: dict[str, str] = {}
    for name, text in _claims(seen, known):
        with suppress(InputError):
            values.setdefault(name, _PARSERS.get(name, str)(text))
    facts = Facts(**values)
    if facts.driver:
        return replace(facts, driver_cuda=compat.driver_cuda(facts.driver))
    return facts


def _claims(
    seen: Mapping[str, Sighting], known: Mapping[str, str | None]
) -> Iterator[tuple[str, str]]:
    yield from ((name, text) for name, text in known.items() if text)
    for sighting in seen.values():
        if sighting.rule.has_facts:
            yield from sighting.rule.captures(sighting.line.text).items()


def _driver(text: str) -> str:
    compat.parse_driver_branch(text)
    return text.strip().lstrip("rvRV")


def _api_version(text: str) -> str:
    """11.4 from 11.4, or from 11040 as the driver's API gives it."""
    return text if "." in text else f"{int(text) // 1000}.{int(text) % 1000 // 10}"


_PARSERS: dict[str, Callable[[str], str]] = {
    "cuda": compat.parse_cuda,
    "gpu": compat.parse_gpu,
    "target": compat.parse_gpu,
    "driver": _driver,
    "driver_cuda": _api_version,
}
