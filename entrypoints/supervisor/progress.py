"""What the workload's lines say about training: the epoch and the losses."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from re import Match

_MOST_LOSSES = 200
_NOT_FINITE = r"(?<![a-z])(?:nan|inf(?:inity)?)(?![a-z])|∞|\d\.#(?:ind|inf|qnan|snan)"
_NOT_FINITE_WORD = re.compile(f"[-+]?(?:{_NOT_FINITE})", re.IGNORECASE)
_NUMBER = re.compile(
    rf"({_NOT_FINITE})|(?<![a-z\d])[-+]?(?:\d{{1,3}}(?:,\d{{3}})+\.\d*|\d+[.,]\d+|\d+\.?|\.\d+)(?:e[-+]?\d+)?",
    re.IGNORECASE,
)
_REST_OF_A_NUMBER = re.compile(r"[\d.eE+-]*")
_DISGUISES = ("1.0", "1", "1.0e+00", *("1." + "0" * digits for digits in range(2, 9)))


@dataclass(frozen=True)
class Training:
    epoch_line: str | None = None
    losses: tuple[float, ...] = ()  # the finite ones, thinned evenly
    bad_loss_line: str | None = None


def parse_loss(text: str) -> float | None:
    """The first number in text such as `0.31,`, `tensor(nan)` or, in some locales, `0,31`."""
    match = _NUMBER.search(text)
    if match is None:
        return None
    if match[1]:
        return math.nan
    return float(match[0].replace(",", "" if "." in match[0] else "."))


class _Series:
    """An even sample of any number of values, which keeps the first and the last."""

    def __init__(self) -> None:
        self.count = 0
        self._stride = 1
        self._kept: list[float] = []
        self._last: list[float] = []

    def add(self, value: float) -> None:
        self._last = [value]
        if self.count % self._stride == 0:
            self._kept.append(self._last.pop())
            if len(self._kept) == _MOST_LOSSES:
                self._kept, self._last = self._kept[::2], [value]
                self._stride *= 2
        self.count += 1

    def values(self) -> tuple[float, ...]:
        return (*self._kept, *self._last)


class Progress:
    def __init__(self, epoch_done: str, loss: str | None) -> None:
        self._epoch_done = re.compile(epoch_done)
        self._loss = re.compile(loss) if loss else None
        self._series: dict[str, _Series] = defaultdict(_Series)  # by source, as `tee` doubles them
        self.epoch_line: str | None = None
        self.bad_loss_line: str | None = None
        self.epoch_at: float | None = None
        self.epochs = 0
        self.reports = 0  # of an epoch or a loss

    def read(self, source: str, lines: Sequence[str]) -> None:
        self.read_epochs(lines)
        if self._loss is None:
            return
        for line in filter(self._loss.search, lines):
            for match in self._loss.finditer(line):
                self._add(source, line, match)
        text = "".join(lines).lower()
        suspect = any(word in text for word in ("nan", "inf", "∞", "#ind"))  # a quick first look
        for line in filter(_NOT_FINITE_WORD.search, lines if suspect else ()):
            if self._hides_bad_loss(line):
                self.bad_loss_line = self.bad_loss_line or line

    def read_epochs(self, lines: Sequence[str]) -> None:
        for line in filter(self._epoch_done.search, lines):
            if self.epoch_line is None:
                self.epoch_line, self.epoch_at = line, time.monotonic()
            self.epochs += 1
            self.reports += 1

    @property
    def losses(self) -> int:
        return max((series.count for series in list(self._series.values())), default=0)

    def training(self) -> Training:
        fullest = max(self._series.values(), key=lambda series: series.count, default=_Series())
        return Training(self.epoch_line, fullest.values(), self.bad_loss_line)

    def _add(self, source: str, line: str, match: Match[str]) -> None:
        start, end = _loss_span(match)
        text = line[start:end]
        if any(map(str.isdigit, text)) and (rest := _REST_OF_A_NUMBER.match(line, end)):
            text += rest[0]  # `([\d.]+)` takes only the 9 of 9e-05
        value = parse_loss(text)
        if value is None:
            return
        self.reports += 1
        if math.isfinite(value):
            self._series[source].add(value)
        else:
            self.bad_loss_line = self.bad_loss_line or line

    def _hides_bad_loss(self, line: str) -> bool:
        """A pattern such as `loss ([\\d.]+)` skips `loss nan`. Would it match a number there?"""
        assert self._loss is not None
        for word in list(_NOT_FINITE_WORD.finditer(line))[:20]:
            for number in _DISGUISES:
                disguised = line[: word.start()] + number + line[word.end() :]
                for start, end in map(_loss_span, self._loss.finditer(disguised)):
                    covers = start <= word.start() < end
                    if covers and parse_loss(line[start : word.start()]) is None:
                        return True
        return False


def _loss_span(match: Match[str]) -> tuple[int, int]:
    """The group named `loss`, or else the first group that took part, or else the whole match."""
    if match.groupdict().get("loss") is not None:
        return match.span("loss")
    return match.span(next((n for n, text in enumerate(match.groups(), 1) if text is not None), 0))
