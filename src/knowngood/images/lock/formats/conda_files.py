"""conda's environment files, and the lists that it exports."""

import re
from collections.abc import Sequence

import yaml

from knowngood.images.lock.formats.base import File, Format, Found
from knowngood.images.lock.formats.pip_lines import add_lines
from knowngood.images.lock.wanted import Wanted
from knowngood.system.errors import InputError

CHANNEL = "conda-forge"
_SPEC = re.compile(
    r"(?:(?P<channel>\S+)::)?(?P<name>[\w.-]+)\s*"
    r"(?P<version>(?:[<>=!~]*\s*[\w.*+!]+\s*[,|]\s*)*[<>=!~]*\s*[\w.*+!]+)?"
    r"(?:[=\s]\s*(?P<build>[\w.*+]+))?(?:\s+\S+)?"
)
_FILE = re.compile(r"\S+/([\w.-]+)-([^-/]+)-([^-/]+?)\.(?:conda|tar\.bz2)(?:#\S*)?")
_EXPORTED = re.compile(
    r"^@EXPLICIT|^# packages in environment at|^# \$ conda create|^[\w.-]+=[\w.+!]+=\w", re.M
)

Lines = Sequence[tuple[str, str]]  # each with its place


class EnvironmentFile(Format):
    def detect(self, file: File) -> bool:
        is_named = file.path.suffix in (".yml", ".yaml")
        return is_named or bool(re.search(r"^dependencies:", file.text, re.M))

    def read(self, file: File, found: Found) -> None:
        file.check_extras(())
        top = _mapping(_compose(file))
        if not isinstance(top.get("dependencies"), yaml.SequenceNode):
            raise InputError(f'{file.at(1)}: a conda environment has a list of "dependencies".')
        for channel, where in _scalars(file, top.get("channels")):
            if channel not in (CHANNEL, "nodefaults"):
                found.notes.append(f"{where}: the channel {channel} gives way to {CHANNEL}.")
        specs = _scalars(file, top["dependencies"])
        recorded = _add(specs, found)
        for entry in top["dependencies"].value:
            lines = _scalars(file, _mapping(entry).get("pip"))
            add_lines(lines, file.path.parent, found, recorded=recorded)


class CondaList(Format):
    """From `conda list`: plain, with --export or with --explicit."""

    def detect(self, file: File) -> bool:
        return bool(_EXPORTED.search(file.text))

    def read(self, file: File, found: Found) -> None:
        file.check_extras(())
        specs = []
        for number, line in enumerate(file.text.split("\n"), 1):
            if (line := re.sub(r"(^|\s)#.*", "", line).strip()) and line != "@EXPLICIT":
                explicit = _FILE.fullmatch(line)
                specs.append(("=".join(explicit.groups()) if explicit else line, file.at(number)))
        _add(specs, found, recorded=True)


def _add(specs: Lines, found: Found, *, recorded: bool = False) -> bool:
    """Returns whether they are an export."""
    parsed = [(_parse(text, where), where) for text, where in specs]
    built = [(spec, where) for spec, where in parsed if spec["build"]]
    is_system = [spec["name"].startswith(("_", "ld_impl")) for spec, _ in parsed]
    recorded = recorded or len(built) > len(parsed) / 2 or any(is_system)
    if built:
        more = f" and {len(built) - 1} more" * (len(built) > 1)
        found.notes.append(
            f"{built[0][1]}: the build string {built[0][0]['build']}{more} "
            "belong to another machine; keeping only the versions."
        )
    for spec, where in parsed:
        name, version = spec["name"].lower(), (spec["version"] or "").replace(" ", "")
        version = f"={version}" if version[:1].isalnum() or version[:1] == "*" else version
        wanted = Wanted(name + version, where, conda=True, recorded=recorded)
        if spec["channel"] and not spec["channel"].startswith(CHANNEL):
            found.notes.append(f"{where}: the channel {spec['channel']} gives way to {CHANNEL}.")
        if name == "python":
            found.python(str(wanted.specifier), where)
        elif spec["build"] in ("pypi_0", "dev_0", "pip"):
            found.packages.append(Wanted(f"{name}=={version.lstrip('=')}", where, recorded=True))
        else:
            found.conda.append(wanted)
    return recorded


def _parse(text: str, where: str) -> re.Match[str]:
    if spec := _SPEC.fullmatch(re.sub(r"\[.*\]|[<>](?=pip>|$)", "", text).strip()):
        return spec
    raise InputError(f"{where}: `{text:.100}` is not a conda package, such as numpy=1.26.")


def _compose(file: File) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(file.text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        where = file.at(mark.line + 1 if mark else 1)
        raise InputError(f"{where}: not valid YAML: {problem}.") from None
    return node


def _mapping(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {str(key.value): value for key, value in pairs}


def _scalars(file: File, node: yaml.Node | None) -> Lines:
    items = node.value if isinstance(node, yaml.SequenceNode) else ()
    return [
        (item.value.strip(), file.at(item.start_mark.line + 1))
        for item in items
        if isinstance(item, yaml.ScalarNode) and item.value.strip()
    ]
