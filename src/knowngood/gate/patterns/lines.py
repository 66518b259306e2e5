"""What one line of a training log says: its epoch, its progress and its losses."""

import re
from dataclasses import dataclass, replace

Span = tuple[int, int]

NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf"
HELD_OUT = r"val|valid\w*|vali|eval\w*|tests?|testing|dev|sanity|holdout|predict\w*"
_TRAINING = r"train|training|trn|tr"
_LOSS_WORDS = r"cost|nll|xent|xe|ce|mse|rmse|elbo|objective|obj|ppl|perplexity|error|err|bpc|bpb"
# A name with one of these is a setting or a record, however much it looks like a loss.
_NOT_A_LOSS = re.compile(
    r"scal(e|er|ing)|weights?|w|coeff?\w*|lambda|ratio|factor|alpha|beta|gamma|type|fn|func\w*|"
    r"freq\w*|interval|every|patience|thresh\w*|best|lowest|min|minimum|max|time|norm|std|grad|"
    r"num|initial|margin|delta|tol\w*|use|prev\w*"
)
_PLAIN = re.compile(rf"{_TRAINING}|total|tot|avg|ave|average|mean|running|batch|step|epoch|main|lm")
_CALENDAR = re.compile(
    r"mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|am|pm", re.I
)
_SPLIT = re.compile(rf"(?<![\w./])(?:({HELD_OUT})|{_TRAINING})(?![\w/]|\.\w)", re.I)
_SPLIT_FIELD = re.compile(rf"\b(?:split|mode|phase|stage|type|event|set)\W+({HELD_OUT})\b", re.I)
_NAME = rf"(?<![\w/@])(?:[a-z][\w/.@-]{{0,40}}?)?(?:loss|(?<![a-z])(?:{_LOSS_WORDS})(?![a-z]))"
_LOSS = re.compile(
    rf"""(?P<name>{_NAME}[\w/@-]{{0,40}}(?:\ ?[(\[][a-z][\w ]*[)\]])?
          (?:\ (?:{_TRAINING}|{HELD_OUT}|value|avg|mean|total|[DG])\b)?)
        (?:\ (?:at|after|for|of|in|on)\ (?:the\ |this\ )?(?:epoch|step|iter\w*|(?:mini-?)?batch)
           (?:\s*\d+(?:/\d+)?\b(?:,?\ (?:step|iter\w*|(?:mini-?)?batch)\s*\d+(?:/\d+)?\b)?)?)?
        (?:\ (?:is|was|of))?(?:[\s:=|>"'\[(]|-[ >])+(?:(?:\w*tensor|\w*array|np\.float\d+)\(\[*)?
        (?P<value>{NUMBER})(?![\w%/]|\.\d|:\d)""",
    re.I | re.X,
)
_EPOCH = re.compile(
    r"""(?<![\w/.-])(?:(?:train|global|cur|current)[_/])?(?:epoch(?P<many>s)?|ep\.?|epo)
        (?:_?(?:num|idx|id|no)\.?|\ number|\ ?\(\w+\))?[\s:=\#"'\[(|]*
        (?P<n>\d+(?:\.\d+)?(?:e-\d+)?)(?![\d%]|\.\d|\ ?(?:s|sec|ms|min)\b)
        (?:\]?\s*(?:/|of)\s*\[?\d+)?""",
    re.I | re.X,
)
_EPOCH_FIRST = re.compile(r"(?<![\w.:])(?P<n>\d+)(?:/\d+\]?|-?(?:st|nd|rd|th))? epoch\b", re.I)
# With no word for it, the outer of two counters: `[3/25][50/1583]` or `[3,  2000]`.
_OUTER = re.compile(r"\[\s*(?P<n>\d+)(?:(?:/\s*\d+)?\](?=\s*[\[(]\s*\d+/)|(?=,\s*\d+\]))")
_NOT_THE_EPOCH = re.compile(
    r"\b(?:per|every|each|max|maximum|total|best|start|num|of(?<!end of)|warmup|last|for(?= \d))"
    r"\s$",
    re.I,
)
_PROGRESS = re.compile(r"(?<![\w./:-])(\d+)\s*(?:/|of)\s*(\d+)(?![\w/]|\.\d)|(?<=:)(\d+)/(\d+)\b")
_STEP = re.compile(
    r"""(?:(?<![\w/])(?:global[_ ]|train[_/])?(?:steps?|iters?|iterations?|itr|it|batch(?:_idx)?|
        minibatch|updates?|up\.)[\s:=\#"'\[(]*|\[\s*\d+,\s*(?=\d+\]))(?P<n>\d+)(?![\d.]\d|\d)
        |(?P<first>\d+)(?:it\ \[|\ (?:steps|batches|iterations)\b)""",
    re.I | re.X,
)
_SETTINGS = re.compile(
    r"Namespace\(|\b(?:args|arguments|config\w*|hyper-?param\w*|hparams|options|settings|flags)"
    r"[\"' ]*[:=({]|\s--[a-z][\w-]+[ =]",
    re.I,
)
_SETTING = re.compile(
    r"\b(batch.?size|\w*workers|seed|optimizer|\w+_epochs|weight_decay|dataset)[\"' ]*[:=]", re.I
)


@dataclass(frozen=True)
class Loss:
    name: str
    at: int  # where the name starts
    span: Span  # of the number
    held_out: bool
    rank: int  # 0 for the loss itself, 1 for a part of it, 2 for a stand-in such as perplexity
    column: str | None = None  # in a table, the pattern of all that comes before the number


@dataclass(frozen=True)
class Count:
    value: float
    at: int  # where its label starts
    span: Span
    total: int | None = None


@dataclass(frozen=True)
class Line:
    text: str
    shape: tuple[str, ...] = ()  # its words, which are the same each time that it is printed
    is_setting: bool = False
    epoch: Count | None = None
    progress: Count | None = None
    step: Count | None = None
    losses: tuple[Loss, ...] = ()

    @property
    def is_unfinished(self) -> bool:
        return self.progress is not None and self.progress.value != self.progress.total

    @property
    def is_held_out(self) -> bool:
        """Whether it comes from validation, rather than merely quoting a result of it."""
        if self.losses:
            return all(loss.held_out for loss in self.losses)
        return _held_out_before(self.text, len(self.text))


def words(text: str) -> list[str]:
    """In lower case, split also at underscores and inside camelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def lasting_words(text: str) -> tuple[str, ...]:
    """Those that belong neither to a date nor to a number."""
    found = re.findall(r"(?<![\w.])[^\W\d]\w+", text)
    return tuple(w for w in found if not (_CALENDAR.fullmatch(w) or re.search(r"\d\d|^nan$", w)))


def parse(text: str) -> Line:
    line = Line(text, lasting_words(text))
    if _SETTINGS.search(text) or len(set(_SETTING.findall(text))) > 1:
        return replace(line, is_setting=True)
    losses = tuple(filter(None, map(_loss, _LOSS.finditer(text))))
    epoch, whole = _epoch(text, bool(losses))
    step = _STEP.search(text)
    number = "n" if step and step["n"] else "first"
    return replace(
        line,
        epoch=epoch,
        progress=progress_of(text, besides=whole),
        step=step and Count(int(step[number]), step.start(), step.span(number)),
        losses=losses,
    )


def progress_of(text: str, besides: Span) -> Count | None:
    for found in _PROGRESS.finditer(text):
        done, total = (int(number) for number in found.groups() if number)
        is_epoch = besides[0] <= found.start() < besides[1]
        is_score = re.search(r"(?i)(acc\w*|correct|rank|gpu|fold|run)\W*$", text[: found.start()])
        is_date = re.match(r" \d\d:\d\d", text[found.end() :])
        if done <= total and total and not (is_epoch or is_score or is_date):
            return Count(done, found.start(), found.span(), total)
    return None


def rank_of(name: str) -> int | None:
    """None if the name is not that of a loss."""
    parts = words(name)
    if any(map(_NOT_A_LOSS.fullmatch, parts)):
        return None
    if "loss" not in name.lower():
        return 2 if any(re.fullmatch(_LOSS_WORDS, part) for part in parts) else None
    return 0 if [part for part in parts if not _PLAIN.fullmatch(part)] == ["loss"] else 1


def is_held_out(name: str) -> bool:
    return any(re.fullmatch(rf"(?:{HELD_OUT}|v|te)(?:loss)?", part) for part in words(name))


def _loss(found: re.Match[str]) -> Loss | None:
    text, name, at = found.string, found["name"], found.start()
    before = re.search(r"(?<![:=] )\b([A-Za-z]+) $", text[max(0, at - 20) : at])
    label = f"{before[1]} {name}" if before else name
    rank = rank_of(name)
    is_duration = re.match(r" (?:s|ms|sec\w*|min\w*)\b", text[found.end() :]) and rank == 2
    is_whole = rank == 2 and found["value"].isdigit()  # "error 404"
    if rank is None or rank_of(label) is None or is_duration or is_whole:
        return None
    if is_held_out(label) or any(re.fullmatch(_TRAINING, part) for part in words(label)):
        held_out = is_held_out(name) or (is_held_out(label) and "train" not in name.lower())
    else:
        held_out = _held_out_before(text, at)
    return Loss(name, at, found.span("value"), held_out, rank)


def _held_out_before(text: str, end: int) -> bool:
    splits = list(_SPLIT.finditer(text, 0, end))
    return bool(_SPLIT_FIELD.search(text) or (splits and splits[-1][1]))


def _epoch(text: str, has_loss: bool) -> tuple[Count | None, Span]:
    """The epoch, and the whole of the phrase that gives it."""
    for pattern in (_EPOCH, _EPOCH_FIRST, _OUTER):
        for found in pattern.finditer(text):
            is_total = found.groupdict().get("many") and not has_loss
            is_a_list = pattern is _OUTER and text[found.end()] == "," and not has_loss
            if not (is_total or is_a_list) and not _NOT_THE_EPOCH.search(text[: found.start()]):
                return Count(float(found["n"]), found.start(), found.span("n")), found.span()
    return None, (0, 0)
