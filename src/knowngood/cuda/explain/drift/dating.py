"""Look a symptom up in the packages' histories: which releases have what is missing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import Version

from knowngood.cuda.explain import history
from knowngood.cuda.explain.drift.symptoms import Kind, Symptom
from knowngood.cuda.explain.history import NEEDED, Span

_FAMILY_NAME = re.compile(r"[a-z\d]For[A-Z]|.Tokenizer|.Rotary|POTrainer")
_TOKENIZERS = r"PreTrainedTokenizer\w*|SpecialTokensMixin|(?:Tokenizers|Python)Backend"
# What a class inherits from, going by its name. Subclasses are too many to record, and are often
# other people's.
_BASES = (
    ("transformers", r"Tokenizer(?:Fast)?$|Backend$", _TOKENIZERS),
    ("transformers", r"GenerationConfig$", r"GenerationConfig"),
    ("transformers", r"Arguments$|(?:SFT|[DGKOP]R?[PT]O)Config$", r"TrainingArguments"),
    ("transformers", r"Config$", r"Pre[Tt]rainedConfig"),
    ("transformers", r"Cache$", r"(?:Dynamic)?Cache"),
    ("transformers", r"Trainer$", r"Trainer"),
    ("trl", r"GRPO\w*Trainer$", r"GRPOTrainer"),
    ("trl", r"DPO\w*Trainer$", r"DPOTrainer"),
    ("transformers", r"Attention\w*$", r"LlamaAttention"),
    ("transformers", r"RotaryEmbedding$", r"LlamaRotaryEmbedding"),
    ("diffusers", r"Pipeline$", r"DiffusionPipeline|\w*LoaderMixin"),
    ("transformers", r"Model$|For[A-Z]|LM$", r"PreTrainedModel|(?:Generation|ModuleUtils)Mixin"),
    ("transformers", r"ForCausalLM$", r"LlamaForCausalLM"),
    ("diffusers", r"Model$|^Autoencoder", r"ModelMixin"),
)
# Names that anyone's class may have.
_COMMON = re.compile(
    r"[A-Z]?[a-z\d]*|__init__|(?:Base|Data|Text|Image|Model|Train|Training|Simple|Custom)[A-Z][a-z]*"
)
# Their top modules list all their names, and their history reaches back to when they were new.
_LISTS_ITS_NAMES = ("diffusers", "peft", "accelerate", "huggingface_hub")
_MOST_USED = ("torch", "transformers")
# Other packages' classes are often data that the user passed, or have namesakes among the user's.
_TRAINING = re.compile(
    r"torch(?:vision|audio)?|transformers|diffusers|huggingface_hub|peft|trl|accelerate|datasets"
    r"|timm|jax|flax|pytorch_lightning"
)


class Window(NamedTuple):
    """The releases of a package that suit the code."""

    package: str
    first: str
    gone: str


def window(symptom: Symptom, involved: set[str]) -> Window | None:
    """`involved` are the installed packages that the traceback passes through."""
    if symptom.kind is Kind.NAME and not symptom.owner:
        return _of_bare_name(symptom.name)
    if symptom.kind in (Kind.MODULE, Kind.NAME):
        return _of_module(symptom)
    if symptom.kind is Kind.MODEL:
        return _of_model(symptom.owner, involved)
    if symptom.kind is Kind.ARITY:
        return None
    return next(filter(None, map(_joined, _of_member(symptom, involved))), None)


def home(owner: str, involved: set[str]) -> str | None:
    """The package that defines a class, or the class of a method."""
    return next(_homes(owner.partition(".")[0], involved), None)


def new_place(symptom: Symptom) -> str | None:
    """The module that has a dropped name today, or that a dropped module has become."""
    package, last = symptom.owner.partition(".")[0], symptom.owner.rpartition(".")[2]
    public = rf"{package}(?:\.[a-z]\w*)*"
    if symptom.kind is Kind.NAME:
        found = history.spans(package, public, symptom.name)
    elif symptom.kind is Kind.MODULE:
        found = history.spans(package, rf"{public}\.{last}", history.ITSELF)
    else:
        return None
    places = [each.owner for each in found if not each.gone and each.owner != symptom.owner]
    return min(places, key=len) if len(places) == 1 or package in places else None


def is_further_in(symptom: Symptom) -> bool:
    """Whether a package's inner module has the name."""
    found = history.spans(symptom.owner, rf"{symptom.owner}\.[a-z]\w*", symptom.name)
    return symptom.owner in _LISTS_ITS_NAMES and any(not each.gone for each in found)


def of_a_base_class(name: str) -> Window | None:
    """A name of one word may be anyone's."""
    packages = _likeliest_first(set()) if "_" in name.strip("_") else []
    found = (list(history.spans(package, r"Base\w+|\w+Mixin", name)) for package in packages)
    return _joined(next(filter(None, found), []))


def _of_module(symptom: Symptom) -> Window | None:
    package, owner, name = symptom.owner.partition(".")[0], symptom.owner, symptom.name
    if symptom.kind is Kind.NAME:
        found = history.span(package, owner, name), history.span(package, f"{owner}.{name}")
        return _joined([each for each in found if each])
    while "." in owner:  # a module that is not recorded comes and goes with its parent
        if span := history.span(package, owner):
            return _joined([span])
        owner = owner.rpartition(".")[0]
    return None


def _of_bare_name(name: str) -> Window | None:
    """The line does not say where from, so only a name that few would choose is looked up."""
    packages = () if _COMMON.fullmatch(name) or len(name) < 16 else _likeliest_first(set())
    found = (history.span(package, package, name) for package in packages)
    return _joined([each for each in found if each][:1])


def _of_model(name: str, involved: set[str]) -> Window | None:
    """A KeyError may be about anything, unless transformers raised it or the key is unusual."""
    is_credible = "transformers" in involved if involved else bool(re.search(r"\d", name))
    span = history.span("transformers", f"transformers.models.{name}") if is_credible else None
    return _joined([span]) if span else None


def _homes(name: str, involved: set[str]) -> Iterator[str]:
    for package in _likeliest_first(involved):
        is_credible = package in involved or not _COMMON.fullmatch(name)
        if (
            is_credible
            and _TRAINING.fullmatch(package)
            and name[:1].isupper()
            and history.span(package, name)
        ):
            yield package


def _of_member(symptom: Symptom, involved: set[str]) -> Iterator[list[Span]]:
    """The spans to consider together, the surest first."""
    head, _, method = symptom.owner.partition(".")
    tail = "" if symptom.kind is Kind.ATTRIBUTE else re.escape(f".{method}()" if method else "()")
    name = NEEDED * (symptom.kind is Kind.NEEDED) + symptom.name
    # Names of several words are unlikely to be anyone else's.
    words, is_unusual = symptom.name.strip("_").count("_") + 1, not _COMMON.fullmatch(head)
    for package in _likeliest_first(involved):
        is_layer = package == "torch" and symptom.kind is Kind.ATTRIBUTE
        is_credible = is_unusual and (words > 1 or _TRAINING.fullmatch(package))
        if words > (1 if is_layer else 2) or is_credible or package in involved - {"torch"}:
            yield list(history.spans(package, re.escape(head) + tail, name))
    for package, ending, bases in _BASES:
        is_its = package in involved or home(head, involved) == package or head == bases
        is_its = is_its or bool(_FAMILY_NAME.search(head))
        if re.search(ending, head) and words > (0 if is_its else 2):
            yield list(history.spans(package, f"(?:{bases}){tail}", name))


def _likeliest_first(involved: set[str]) -> list[str]:
    return sorted(
        history.packages(),
        key=lambda each: (
            each not in involved,
            each not in _MOST_USED,
            not _TRAINING.fullmatch(each),
        ),
    )


def _joined(spans: list[Span]) -> Window | None:
    """A name may move between owners. None if every release has it."""
    if not spans:
        return None
    firsts, gones = [each.first for each in spans], [each.gone for each in spans]
    first = min(firsts, key=Version) if all(firsts) else ""
    gone = max(gones, key=Version) if all(gones) else ""
    return Window(spans[0].package, first, gone) if first or gone else None
