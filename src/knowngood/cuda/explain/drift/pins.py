"""The command that moves a package to the releases that have what is missing."""

from knowngood.cuda.explain.drift.dating import Window, new_place
from knowngood.cuda.explain.drift.symptoms import Kind, Symptom
from knowngood.cuda.explain.projects import project

_RENAMED = {
    "evaluation_strategy": "eval_strategy",
    "load_in_4bit": "quantization_config",
    "load_in_8bit": "quantization_config",
    "max_seq_length": "max_length, in SFTConfig",
    "tokenizer": "processing_class",
    "use_auth_token": "token",
}
_TIED_TO = dict.fromkeys(("torchvision", "torchaudio", "torchtext"), "torch") | {
    "keras": "TensorFlow"
}


def advice(window: Window, symptom: Symptom, user: str | None, *, is_stale: bool) -> str:
    """`user` is the other package whose code failed. `is_stale`: the object predates the name."""
    package, first, gone = window
    name = symptom.name or symptom.owner
    other = f"Or upgrade {user}." if user else _change_the_code(symptom)
    if symptom.kind is Kind.NEEDED and first:
        return f"{package} {first} began to require {name}. {_below(package, first)} {other}"
    if symptom.kind is Kind.NEEDED:
        return f"{package} required {name} before {gone}. {_from(package, gone)}"
    if is_stale and first and (not gone or symptom.kind is Kind.ARGUMENT):
        stale = "A subclass" if symptom.owner == "super" else symptom.owner
        return (
            f"{stale} was written or saved before {package} {first} added {name}. "
            f"{_below(package, first)} A later release that the project names is better. {other}"
        )
    if gone and first:
        between = _requirement(package, f">={first},<{gone.removesuffix('.0')}")
        return (
            f"{package} added {name} in {first} and dropped it in {gone}. Downgrade, or upgrade if "
            f"yours is older: pip install {between}. {other}"
        )
    if gone:
        return f"{package} {gone} dropped {name}. {_below(package, gone)} {other}"
    older = f"Or install an older {user or 'release of what uses it'}."
    return f"{name} is new in {package} {first}. {_from(package, first)} {older}"


def _change_the_code(symptom: Symptom) -> str:
    if place := new_place(symptom):
        return f"Or import from {place} instead."
    if symptom.kind is not Kind.ARGUMENT:
        return "Or upgrade the package that uses it, or port the code."
    if successor := _RENAMED.get(symptom.name):
        return f"Or pass {successor} in its place."
    return "Or remove the argument, which may have a new name or have moved to a config."


def _below(package: str, release: str) -> str:
    return f"Downgrade: pip install {_requirement(package, '<' + release.removesuffix('.0'))}."


def _from(package: str, release: str) -> str:
    return f"Upgrade: pip install -U {_requirement(package, '>=' + release)}."


def _requirement(package: str, bound: str) -> str:
    name = "jax[cuda12]" if package == "jax" else project(package)
    return f'"{name}{bound}"' + (f", with its {_TIED_TO[package]}" if package in _TIED_TO else "")
