"""A host, from whatever nvidia-smi printed and whatever happened to it on the way here."""

import html
import re
from collections.abc import Iterator, Sequence

from knowngood.cuda.compat.spelling import HOW_TO_FIND_SM
from knowngood.cuda.host import smi_csv
from knowngood.cuda.host.machine import Gpu, Host
from knowngood.cuda.host.naming import generations, named_gpu
from knowngood.system.errors import InputError
from knowngood.system.text import printable

SIZE_LIMIT = 4_000_000

_VERSION = r"([1-9][0-9]{2}(?:\.[0-9]{1,3}){0,2})(?![0-9])"
_BANNER = re.compile(rf"NVIDIA-SMI\s[^|]{{0,40}}?(?:Driver|KMD)\sVersion ?:\s*{_VERSION}")
# Without a banner, best first. Under WSL, nvidia-smi's own version is not the driver's.
_DRIVERS = tuple(
    re.compile(pattern + _VERSION, re.IGNORECASE)
    for pattern in (
        r"(?:(?<!guest )driver|kmd)[ _]version ?[:=>] ?",
        r"Kernel Module(?: for \w+)? ",
        r"NVIDIA-SMI (?:version ?: )?",
    )
)
_BUS = r"[0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.[0-9]"
_MODE = r"(?:On|Off|WDDM|TCC|MCDM|WDM|ERR!)"
_ROW = re.compile(
    r"(?<![^ |])(?P<index>[0-9]{1,2}) (?P<name>N/A|[A-Za-z(\[][\w ()\[\].…!-]{0,69}?) ?"
    rf"(?:(?:\b(?:{_MODE}|N/A) ?\|?|\|) ?(?P<bus>{_BUS})"  # a row is known by its bus id,
    rf"|\b{_MODE} ?\|"  # or by the mode that ends its first cell,
    r"|\bN/A ?\| ?N/A)"  # and a Jetson has neither
)
_LISTED = re.compile(
    r"\bGPU ?([0-9]{1,2}) ?: (?!Unknown Error|Unable|Failed)([A-Za-z][^\n]{0,69}?)(?: \(UUID| ?$)",
    re.MULTILINE,
)
_PRODUCT = re.compile(
    r"(?:Product Name ?: ?|<product_name>|GPU models and configuration: (?!GPU|Could))"
    r"([^<\n]{1,100}?)(?=<|$| Product Brand| License Status| Nvidia driver)",
    re.MULTILINE,
)
_LICENCE = re.compile(r"Virtual|vGPU|vWS|vPC|Gaming|AI Enterprise|Unlicensed")
_LOST = re.compile(r"Unable to (?:determine|detect) the device handle[^\n]{0,120}")
_FAULT = re.compile(
    r"NVIDIA-SMI has failed[^.\n]{0,120}|Failed to (?:properly )?initialize NVML[^\n]{0,120}"
    r"|NVIDIA-SMI couldn.t find[^\n]{0,40}library"
)
_NO_GPU = re.compile(
    r"No devices (?:were )?found|not found: nvidia-smi"
    r"|nvidia-smi(?:\.exe)?.{0,40}(?:not found|not recognized|No such file)"
)
_BAD_FIELD = re.compile(r'Field "?([\w.]+)"? is not a valid field')
_LOOKALIKES = str.maketrans({"│": "|", "┃": "|", "｜": "|", "\u200b": None, "\ufeff": None})


def parse(pasted: str, origin: str = "the text") -> Host:
    text, notes = _first_host(_tidy(pasted))
    queries = list(smi_csv.rows(text))
    text = re.sub(r"[ \t]+", " ", text)
    unwrapped = " ".join(text.split())
    stated = (row.driver for row in queries if row.driver)
    driver = next(_drivers(unwrapped), None) or next(stated, None)
    table = _gpus(_table(unwrapped), driver)
    views = (smi_csv.gpus(queries, driver), table, *(_gpus(view, driver) for view in _lists(text)))
    # Where several commands were pasted, the one that tells most is believed.
    gpus = max(
        (view for view in views if _agrees(view, table, driver)),
        key=lambda view: (sum(gpu.sm is not None for gpu in view), len(view)),
    )
    lost = tuple(dict.fromkeys(f"{line.rstrip('. ')}." for line in _LOST.findall(text)))
    if gpus:
        return Host(driver, gpus, None, notes + lost)
    if fault := _FAULT.search(text) or _LOST.search(text):
        return Host(driver, fault=f"nvidia-smi says: {fault[0].rstrip('. ')}.")
    if _NO_GPU.search(text):
        return Host(driver, notes=("nvidia-smi is missing there, or finds no GPU.",))
    if field := _BAD_FIELD.search(text):
        return Host(driver, fault=f"That nvidia-smi has no field {field[1]}. Ask again without it.")
    if driver:
        return Host(driver, fault=f"No GPU is named. Give the output of `{HOW_TO_FIND_SM}`.")
    raise InputError(
        f"{origin}: found no GPU or driver. Give the output of `nvidia-smi` or `{HOW_TO_FIND_SM}`."
    )


def _tidy(text: str) -> str:
    """Undo what terminals, web pages, Markdown and JSON strings do to a table."""
    if text.count("\\n") > text.count("\n"):
        text = re.sub(r"(?:\\{1,2}r)?\\{1,2}n", "\n", text)
    text = html.unescape(re.sub(r"<br ?/?>", "\n", text))
    text = printable(text).translate(_LOOKALIKES).replace("\\|", "|").replace("**", "")
    return re.sub(r"[^\S\n\t]+", " ", text)


def _first_host(text: str) -> tuple[str, tuple[str, ...]]:
    banners = list(_BANNER.finditer(text))
    for banner in banners:
        if banner[1] != banners[0][1]:
            note = f"Only the first table is read; another has driver {banner[1]}."
            return text[: banner.start()], (note,)
    return text, ()


def _drivers(text: str) -> Iterator[str]:
    return (match[1] for pattern in (_BANNER, *_DRIVERS) if (match := pattern.search(text)))


def _table(text: str) -> list[tuple[int, str]]:
    rows = dict.fromkeys(match.group("index", "name", "bus") for match in _ROW.finditer(text))
    return [(int(index), name) for index, name, _ in rows]


def _agrees(view: Sequence[Gpu], table: Sequence[Gpu], driver: str | None) -> bool:
    """Whether it may be the table's GPUs told again, and not prose or a log around the table."""

    def may_be(gpu: Gpu, row: Gpu) -> bool:
        possible = generations(row.name, driver)
        return not possible or gpu.sm in possible or gpu.name.startswith(row.name.rstrip(".… "))

    return len(view) >= len(table) and all(map(may_be, view, table))


def _lists(text: str) -> Iterator[list[tuple[int, str]]]:
    """The GPUs by number and name, as -L gives them, and as -q and -q -x do."""
    yield [(int(index), name) for index, name in dict.fromkeys(_LISTED.findall(text))]
    report = re.split(r"NVSMI LOG|<nvidia_smi_log>", text)[-1]  # the last, where -l repeats it
    yield list(enumerate(name for name in _PRODUCT.findall(report) if not _LICENCE.search(name)))


def _gpus(view: list[tuple[int, str]], driver: str | None) -> tuple[Gpu, ...]:
    return tuple(named_gpu(index, name.strip()[:100], driver) for index, name in view)
