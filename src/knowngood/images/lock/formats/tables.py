"""A dependency as Poetry, Pipenv and uv write it in TOML, as a line for pip."""

import re
from collections.abc import Mapping
from typing import Any

_MARKERS = ("sys_platform", "platform_system", "platform_machine", "os_name", "python_version")


def line(name: str, given: str | Mapping[str, Any]) -> str:
    table = {"version": given} if isinstance(given, str) else given
    extras = f"[{','.join(table['extras'])}]" if table.get("extras") else ""
    if "path" in table:
        return f"./{table['path']}{extras}"
    markers = [f"({table[key]})" for key in ("markers", "marker") if table.get(key)]
    markers += [f"{key} {table[key]}" for key in _MARKERS if key in table]
    if "platform" in table:
        markers.append(f'sys_platform == "{table["platform"]}"')
    for clause in filter(None, specifier(table.get("python", "")).split(",")):
        markers.append(re.sub(r"([<>=!~]+)(.*)", r'python_full_version \1 "\2"', clause))
    version = f" @ {url}" if (url := _url(table)) else specifier(table.get("version", ""))
    return name + extras + version + (f" ; {' and '.join(markers)}" if markers else "")


def specifier(text: str) -> str:
    """Poetry's ^1.2 and ~1.2 as ranges. Of alternatives, which pip cannot say, the last."""
    last = re.split(r"\|+", text)[-1]
    clauses = re.findall(r"([\^~<>=!]*)\s*(\d[\w.*+!-]*)", last)
    return ",".join(_clause(operator, version) for operator, version in clauses)


def _clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return ("==" if operator in ("", "=") else operator) + version
    version = version.rstrip(".*")
    parts = [int(part) for part in re.split(r"[^\d.]", version)[0].strip(".").split(".")]
    if operator == "^":
        fixed = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
    else:
        fixed = min(1, len(parts) - 1)
    return f">={version},<{'.'.join(map(str, [*parts[:fixed], parts[fixed] + 1]))}"


def _url(table: Mapping[str, Any]) -> str:
    inner = f"#subdirectory={table['subdirectory']}" if table.get("subdirectory") else ""
    if "git" not in table:
        url: str = table.get("url") or table.get("file") or ""
        return url and url + inner
    revision = next((table[key] for key in ("rev", "ref", "tag", "branch") if key in table), "")
    url = re.sub(r"^git@([^:]+):", r"ssh://git@\1/", table["git"].removeprefix("git+"))
    return f"git+{url}{f'@{revision}' if revision else ''}{inner}"
