"""Tell that code is for another CUDA toolkit, from a name or header that one added or dropped."""

import re
from functools import lru_cache

from knowngood.cuda.explain import history
from knowngood.cuda.explain.history import CUDA, HEADERS
from knowngood.cuda.explain.lines import Line

_QUOTED = re.compile(r"""["'‘`](?:(?:const|struct|class) )*(\w+)["'’]""")
_HEADER = re.compile(r"([\w/]+\.h(?:pp)?)\W{0,2}:? (?:No such file|file not found)")
_OWN_HEADER = re.compile(r"__nv_(?:cvt\w*_)?(fp[468])", re.IGNORECASE)
_SWITCH = "point CUDA_HOME and PATH at it"
_INSTEAD = {
    "cudaDeviceProp": "read it with cudaDeviceGetAttribute, or remove that use",
    "nvToolsExt.h": "include <nvtx3/nvToolsExt.h>, or add the toolkit's include/nvtx3 to CPATH",
}


@lru_cache(maxsize=64)
def advice(line: Line) -> str | None:
    name, span = _missing(line.message)
    if span is None or not (span.first or span.gone):
        return None
    if span.gone:
        instead = _INSTEAD.get(span.owner) or _INSTEAD.get(name) or "port that line"
        return (
            f"CUDA {span.gone} dropped {name}. Build with an older toolkit, and {_SWITCH}. Or take "
            f"a newer release of the code, or {instead}."
        )
    own = _OWN_HEADER.match(name)
    include = f"add #include <cuda_{own[1].lower()}.h>" if own else "include its header"
    return (
        f"{name} is new in CUDA {span.first}. Build with that toolkit or a newer one, and "
        f"{_SWITCH}; or take an older release of the code. If yours is that new, "
        + ("install all of it." if span.owner == HEADERS else f"{include}.")
    )


def _missing(message: str) -> tuple[str, history.Span | None]:
    if header := _HEADER.search(message):
        return header[1], history.span(CUDA, HEADERS, header[1])
    words = _QUOTED.findall(message)[:2]
    if "member" in message:  # compilers name the struct and its field in either order
        for struct, field in (words, words[::-1]) if len(words) == 2 else ():
            if span := history.span(CUDA, struct, field):
                return f"{struct}.{field}", span
        return "", None
    return (words[0], history.span(CUDA, CUDA, words[0])) if words else ("", None)
