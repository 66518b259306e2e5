"""The line around a match, and what kind of line it is."""

import re
from dataclasses import dataclass, field

from knowngood.system.text import printable

_REACH = 700  # bytes either side of a match's end that are read from a longer line
_SHOWN = 1000
_ABOVE = 4000  # bytes that are kept from before a line, for its traceback

# What launchers and log collectors put before a program's own text.
_PREFIX = re.compile(
    r"""(?:\ ?(?:
        \d{4}-\d\d-\d\d[T\ ][\d:.,]{5,20}(?:Z|[+-]\d\d:?\d\d)?(?:\ std(?:out|err)\ [FP])?:?
      | [A-Za-z]{3}\ {1,2}\d\d?\ \d\d:\d\d:\d\d(?:\ [\w.-]{1,64})?\ [\w.-]{1,40}
        (?:\[\d{1,8}\])?:    # syslog
      | \d\d:\d\d:\d\d[.,\d]{0,10}                  # a time
      | (?:ERROR|CRITICAL)\ \d\d-\d\d(?=\ )          # vLLM, before its time
      | \[(?!WinError|Errno)[^\]\n]{1,80}\](?:<std(?:out|err)>)?:?    # [rank0]:  [1,0]<stderr>:
      | \([\w\ .:-]{1,60}\ pid=[^)\n]{1,60}\)       # Ray, vLLM
      | \#\d{1,4}\ \d{1,6}\.\d{1,3} | \d{1,6}\.\d{1,3}(?=\ )    # BuildKit
      | [\w.-]{1,60}\ {1,20}\|(?=\ )(?<!\d\ \|)     # Compose
      | [a-z][\w.-]{0,60}[-_]\d{1,3}\ {1,20}\|
      | [\u2600-\u27bf\u2b50-\u2b55\U0001f300-\U0001faff]\ufe0f?    # an emoji
      | \d{1,5}:(?=\ ) | >(?=\ ) | `                # srun --label, a quotation
    )){0,6}""",
    re.VERBOSE,
)
_FRAME = re.compile(r"""File "[^"]{1,400}", line \d|\.py:\d+: in \w""")
_SOURCE = re.compile(
    r"""\s{0,80}(?:
        -{1,6}>\s{0,6}\d | \d{1,6}\s{1,3}\|\s(?!\s{0,9}\#error) | \d{1,6}\s{4}
      | │\s{1,3}[❱>]?\s{0,6}\d{1,6}\s
      | (?:>\s{1,40})?(?:
            raise\ [\w.]{1,80}(?:\(|$) | except\ [\w.(] | assert\ | throw\ (?:new|std::)
          | (?:el)?if\ [^\n]{0,200}(?:\ in\ |==|\()[^\n]{0,200}:$
          | (?:print|printf|fprintf|warnings\.warn|log(?:ger|ging)?\.\w{1,10})\(
          | \#\ {1,3}(?!SIG[A-Z]|EXCEPTION_)[A-Za-z] | //\ | \+{1,3}\ (?:echo|grep)\ | echo\ ["']
        )
      | (?:Step\ \d+/\d+\ :|\#\d+\ \[[^\]]{1,60}\]|>{1,3}|=>)?\s{0,3}RUN\s
    )""",
    re.VERBOSE,
)
# Lines that only speak of a failure: commit subjects, test results, option help, build probes,
# lists of files and searches for them.
_MENTION = re.compile(
    r"""^\s{0,80}(?:
            HEAD\ is\ now\ at\ | commit\ [0-9a-f]{4} | Fix(?:e[sd])?\ (?:an?|the)\b
          | (?:SKIPPED|XFAIL|PASSED)\b | (?:copying|adding|inflating:|extracting:)\ {1,3}\S{0,200}/
          | (?:ls|rm):\ cannot\b
          | (?:-\w,\ )?--[a-z][\w-]{1,60}(?:[\ =][A-Z_]{1,40})?\ {2}
          | --\ (?:Looking\ for|Performing\ Test|Not\ building)\ | checking\ .{1,200}\.\.\.\ )
      | \.\.\.\ (?:skipped\b|ok$) | ::\S{1,200}\ (?:SKIPPED|XFAIL|PASSED)\b
      | \.\.\.\ {1,9}Passed\b""",
    re.VERBOSE,
)
_GOOGLE_TEST = re.compile(r"\[ (?:RUN {6}| {6}OK )\] ")
# Words before an error's name, and after it, which say that it has not happened.
_SUPPOSED = re.compile(
    r"""\b(?: (?:if|when|should)\ you\ (?:\w{1,12}\ )?(?:get|see|hit|encounter|run\ into)\b
              [^.,]{0,40}
            | (?:avoid(?:s|ing)?|prevent(?:s|ing)?|risk\ of|to\ fix|whether)\ (?:\w{1,12}\ ){0,2}
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?:e?s)?(?: errors?)?(?: count| events| detected)? {0,40}[:=] {0,3}(?:0|false|no)(?:,|\s*$)",
    re.IGNORECASE,
)
# The line says how the program gets round the trouble, or that it is none. Doing without the GPU
# is no such way.
_WAY_ROUND = re.compile(
    r"""[,;.]\ (?:so\ )?(?:
        (?:skipping|disabling|ignoring)\ (?!(?:the\ )?(?:gpu|device|registering))
      | (?:building|continuing|proceeding)\ (?:without|anyway|the\ cpu)
      | (?:offloading|streaming|not\ caching|retrying\ in|will\ retry|trying\ (?:the\ )?next)\b
      | falling\ back\ to\ (?:(?!.{0,40}cpu)|.{0,20}\ build\b)
      | using\ (?:[^.,]{1,40}\ instead|(?:the\ )?(?:bundled|built-?in|internal|native|sdpa)\b)
      | (?:this|which|it)\ (?:is|should\ be)\ (?:usually\ )?(?:fine|ok|harmless|not\ an\ error)
      | (?:this\ |you\ )?can\ (?:be\ )?safely\ (?:be\ )?ignore
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_WARNING = re.compile(
    r"Warning\b|\b(?:WARN(?:ING)?|warn(?:ing)?|INFO|DEBUG)\b|\[(?:info|debug)\]|警告"
    r"|(?:^|[\s\[]|>:)[WI](?:\d{4} |:|\] | \w+(?:/|\.cc:))"
)
# A warning whose text starts on the next line.
_WARNING_HEAD = re.compile(r"(?:\wWarning|CMake Warning\b.{0,300}):\s{0,9}$")
# Servers relay their workers' tracebacks at a low level, with the exception at the start.
# TensorFlow logs a failed operation as a warning before it raises.
_RELAYED_ERROR = re.compile(
    r"(?:\]|\||INFO -|INFO:) {1,3}[\w.]{1,80}(?:Error|Exception): |OP_REQUIRES failed"
    r"|\d: [EF] \w{1,30}/|(?:DEBUG|INFO)\b.{0,80} ERROR(?:: | \[)"
)
_RAISED = re.compile(r"\W{0,4}(?:E {1,8})?(?:[\w.]{0,120}(?:Error|Exception) ?:|what\(\):)")


@dataclass(frozen=True)
class Line:
    text: str
    position: int  # of its start in the log
    is_warning: bool
    is_source: bool  # quoted code, or a mere mention, which proves nothing
    above: bytes = field(default=b"", repr=False)

    @property
    def message(self) -> str:
        """The text without timestamps, ranks and other prefixes."""
        return without_prefix(self.text).strip()

    @property
    def is_raised(self) -> bool:
        """Whether it is the last line of a traceback, which names the exception."""
        return bool(_RAISED.match(self.message))

    @property
    def is_handled(self) -> bool:
        """Whether it goes on to say that the program carries on in another way."""
        return bool(_WAY_ROUND.search(self.text)) and not self.is_raised


def line_around(data: bytes, start: int, end: int, offset: int) -> tuple[Line, int]:
    """The line or lines that hold `data[start:end]`, and where in `data` they end."""
    low, high = max(end - _REACH, 0), min(end + _REACH, len(data))
    start = max(start, low)
    first = data.rfind(b"\n", low, start) + 1 or low
    last = data.find(b"\n", end, high)
    last = high if last < 0 else last
    raw = data[first:last].decode(errors="replace")
    text = " ".join(part.strip() for part in printable(raw).split("\n"))
    # In a line too long to be one message, only the nearest words say what kind it is.
    head = data[max(first, start - 300) : start].decode(errors="replace")
    lead = head + data[start:end][:40].decode(errors="replace")
    before = _line_before(data, first)
    is_warning = bool(_WARNING.search(lead) or _WARNING_HEAD.search(before))
    is_warning = is_warning and not _RELAYED_ERROR.search(lead)
    is_source = last - first < _REACH and _is_source(raw, before)
    tail = data[end:last].decode(errors="replace")
    is_unreal = _SUPPOSED.search(head) or _DENIED.match(tail) or _GOOGLE_TEST.search(head)
    is_source = is_source or bool(is_unreal and not _RAISED.match(without_prefix(raw)))
    above = data[max(first - _ABOVE, 0) : first]
    return Line(text[:_SHOWN], offset + first, is_warning, is_source, above), last


def _line_before(data: bytes, start: int) -> str:
    before = data[max(start - _REACH, 0) : max(start - 1, 0)]
    return before.rpartition(b"\n")[2].decode(errors="replace")


def _is_source(line: str, before: str) -> bool:
    message = without_prefix(line)
    if _SOURCE.match(message) or _SOURCE.match(line) or _MENTION.search(message):
        return True
    is_under_a_frame = bool(_FRAME.search(before)) and not _RAISED.match(message.strip())
    return is_under_a_frame and _indent(message) > _indent(without_prefix(before)) + 1


def without_prefix(line: str) -> str:
    prefix = _PREFIX.match(line)
    return line[prefix.end() :] if prefix else line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
