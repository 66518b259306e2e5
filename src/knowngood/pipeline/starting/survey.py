"""What a project needs, each guess with the place that it came from."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from knowngood.cuda import catalogue
from knowngood.images.lock import requirements
from knowngood.images.lock.requirements import Requirements, Wanted
from knowngood.pipeline.starting.code import Code, Import
from knowngood.system import git
from knowngood.system.files import read_or_empty
from knowngood.system.text import decode

_T = TypeVar("_T")
_FRAMEWORK_OF = {
    **dict.fromkeys(("torch", "torchvision", "lightning", "pytorch_lightning", "timm"), "torch"),
    **dict.fromkeys(("jax", "jaxlib", "flax", "haiku", "equinox"), "jax"),
    **dict.fromkeys(("tensorflow", "keras"), "tensorflow"),
    **dict.fromkeys(("paddle", "paddlepaddle"), "paddle"),
    **dict.fromkeys(("dynet", "_dynet"), "dynet"),
}
_TENSORFLOW_1 = r"\btf\.(placeholder|contrib|Session|variable_scope|app|flags)\b"
_COMPILES = r"\btorch\.compile\b|\bimport triton\b|cpp_extension(\.| import )load"
_EXTENSION = r"\b(CUDAExtension|CppExtension)\b|\b(cythonize|Extension)\("
_DOWNLOADS = (
    r"from_pretrained\(|load_dataset\(|hub\.load\w*\(|download=True|pretrained=True|load_url\("
    r"|hf_hub_download\(|nltk\.download\(|urlretrieve\(|\.load_data\(\)|tfds\.load\("
)
_NOT_THE_CODE = ("*.md", "*.rst", "LICEN[CS]E*", "CITATION*", ".github", ".gitignore", "docs")


@dataclass(frozen=True)
class Guess(Generic[_T]):
    value: _T
    why: str


class Imported(NamedTuple):
    packages: list[str]
    unknown: list[str]  # modules whose package is not known


@dataclass
class Survey:
    root: Path
    code: Code
    file: str | None  # of dependencies
    files: Requirements
    command: Guess[str] | None

    @cached_property
    def script(self) -> str | None:
        return self.code.script_in(self.command.value) if self.command else None

    @cached_property
    def used(self) -> list[str]:
        return self.code.reached_from(self.script)

    @cached_property
    def imports(self) -> list[Import]:
        return self.code.foreign(self.used)

    @cached_property
    def named(self) -> dict[str, Wanted]:
        return self.files.named()

    @cached_property
    def as_of(self) -> Guess[date] | None:
        """None where the files have changed since, and may ask for newer packages."""
        if self.file and git.ask(self.root, "status", "--porcelain", "--", self.file):
            return None
        for paths in ([".", *(f":!{each}" for each in _NOT_THE_CODE)], []):
            if day := (git.ask(self.root, "log", "-1", "--format=%cs", "--", *paths) or "").strip():
                return Guess(date.fromisoformat(day), "the last commit of the code")
        return None

    @cached_property
    def framework(self) -> Guess[str]:
        """The one that most files import: many a project has a second, only to read data."""
        everywhere = self.code.foreign(self.code.reached_from(None))
        for imports in (self.imports, everywhere):
            found = {
                (i.file, _FRAMEWORK_OF[i.top]): i for i in imports[::-1] if i.top in _FRAMEWORK_OF
            }
            for name, _ in Counter(name for _, name in found).most_common(1):
                first = next(each for each in imports if _FRAMEWORK_OF.get(each.top) == name)
                return Guess(name, f"imported at {first.where}")
        for name, wanted in self.named.items():
            if framework := _FRAMEWORK_OF.get(name.replace("-", "_")):
                return Guess(framework, wanted.where)
        return Guess("python", "no known framework is imported")

    @cached_property
    def releases(self) -> Guess[SpecifierSet]:
        """Those of the framework that the project admits."""
        name = self.framework.value
        if (wanted := self.named.get(name)) and wanted.pin:
            return Guess(wanted.specifier, wanted.where)
        for build in catalogue.builds(name):
            for companion, version in build.companions.items():
                if (pinned := self.named.get(companion)) and pinned.pin == version:
                    why = f"it goes with {pinned.text}, at {pinned.where}"
                    return Guess(SpecifierSet(f"=={build.release}"), why)
        is_open = not wanted or "2.0" in wanted.specifier or not wanted.specifier
        where = name == "tensorflow" and is_open and self.code.find(_TENSORFLOW_1, self.used)
        if where and not self.code.find(r"compat\.v1", self.used):
            return Guess(SpecifierSet("<2"), f"{where} is written for TensorFlow 1")
        return Guess(wanted.specifier, wanted.where) if wanted else Guess(SpecifierSet(), "")

    @cached_property
    def pythons(self) -> Guess[SpecifierSet]:
        """Only the minor version: conda-forge lacks many a patch release."""
        texts = {name: _text(self.root / name) for name in (".python-version", "runtime.txt")}
        for name, text in texts.items():
            if found := re.search(r"3\.\d+", text):
                return Guess(SpecifierSet(f"=={found[0]}.*"), name)
        if wanted := self.files.python:
            pin = re.match(r"\d\.\d+", wanted.pin or "")
            return Guess(SpecifierSet(f"=={pin[0]}.*") if pin else wanted.specifier, wanted.where)
        return Guess(SpecifierSet(), "")

    @cached_property
    def imported(self) -> Imported:
        """What the code imports, and no dependency file names."""
        table = json.loads(Path(__file__).with_name("modules.json").read_bytes())
        known = {name: name for name in table["same"].split()} | table["other"]
        tops = {each.top for each in self.imports if each.is_certain}
        tops |= {"tensorboard" for i in self.imports if "utils.tensorboard" in i.module}
        tops -= {"torch", "jax", "jaxlib", "tensorflow", "paddle", "dynet", "pkg_resources"}
        packages = {canonicalize_name(known[top]) for top in tops & known.keys()}
        if any(name.startswith("opencv") for name in self.named):
            packages.discard(canonicalize_name(known["cv2"]))
        if self.files.computed:
            packages.clear()
        unknown = [] if self.file else sorted(tops - known.keys())
        packages -= {each.name for each in self.files.constraints if each.recorded}
        return Imported(sorted(packages - self.named.keys()), unknown)

    @cached_property
    def builds(self) -> list[Guess[str]]:
        return list(self._builds())

    def _builds(self) -> Iterator[Guess[str]]:
        """A folder's setup.py is left alone unless it compiles something that the script needs."""
        setups = [name for name in self.code.files if re.fullmatch(r"(.*/)?setup\.py", name)]
        needed = {Path(name).parts[0] for name in self.used}
        needed |= {each.top for name in self.used for each in self.code.imports(name)}
        for name in setups[:8]:
            folder = Path(name).parent
            is_needed = name == "setup.py" or needed & set(folder.parts)
            if is_needed and (where := self.code.find(_EXTENSION, [name])):
                yield Guess(f"pip install -e ./{folder}".removesuffix("/."), f"{where} compiles")
                if name == "setup.py":
                    return
        is_package = "setup.py" in setups or "[build-system]" in _text(self.root / "pyproject.toml")
        is_apart = "src/__init__.py" not in self.code.files and self.script not in self._under_src
        if is_package and is_apart and self._under_src:
            yield Guess("pip install -e .", "the project's package is under src")

    @property
    def _under_src(self) -> list[str]:
        return [name for name in self.used if name.startswith("src/")]

    @property
    def needs_path(self) -> bool:
        """Python looks beside a script, and not in the folder that it was started from."""
        tops = {name.removesuffix(".py").split("/")[0] for name in self.code.files}
        is_below = "/" in (self.script or "")
        return is_below and any(i.top in tops for f in self.used for i in self.code.imports(f))

    @property
    def compiles(self) -> str | None:
        return self.code.find(_COMPILES, self.used)

    @property
    def downloads(self) -> str | None:
        return self.code.find(_DOWNLOADS, self.used)

    @property
    def data(self) -> list[str]:
        """Folders of data that git leaves out, as the image should."""
        folders = [name for name in ("data", "datasets", "dataset") if (self.root / name).is_dir()]
        return [name for name in folders if git.ask(self.root, "check-ignore", name)]

    def admits(self, release: str) -> bool:
        return Version(release) in self.releases.value


def survey(root: Path, command: str | None) -> Survey | None:
    """None for a folder with no project in it."""
    code, found = Code(root), requirements.find(root)
    if not (code.files or found or command):
        return None
    likely = (command, "") if command else code.likely_command()
    files = requirements.read(root, found)
    return Survey(root, code, next(iter(found), None), files, Guess(*likely) if likely else None)


def _text(path: Path) -> str:
    return decode(read_or_empty(path))
